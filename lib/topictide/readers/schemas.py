"""What a reader returns."""

import pyarrow as pa

from topictide.columns import STRINGS, TIMESTAMP

# The input's other plain columns follow these.
DOCUMENTS = pa.schema(
    [
        ("feed", pa.string()),
        ("id", pa.string()),
        ("timestamp", TIMESTAMP),
        ("text", pa.string()),
        ("labels", STRINGS),
    ]
)

# Ingest adds these, so an input column of the same name is kept under another.
INGEST_COLUMNS = pa.schema([("window_start", TIMESTAMP), ("arrival", pa.int64()), ("replaces", pa.int64())])

REJECTS = pa.schema([("source", pa.string()), ("raw", pa.string()), ("reason", pa.string())])
