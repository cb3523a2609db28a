"""The tables that the topics half writes."""

import pyarrow as pa

from topictide.columns import FLOATS, STRINGS, TIMESTAMP

_WINDOW = [("feed", pa.string()), ("window_start", TIMESTAMP)]

CLUSTERS = pa.schema([*_WINDOW, ("cluster_id", pa.string()), ("keywords", STRINGS), ("doc_ids", STRINGS)])

TOPICS = pa.schema(
    [
        *_WINDOW,
        ("window_end", TIMESTAMP),
        ("topic_id", pa.string()),
        ("label", pa.string()),
        ("keywords", STRINGS),  # as people write them, strongest first
        ("terms", STRINGS),  # the same keywords, normalised for search
        ("weights", FLOATS),
        ("size", pa.int64()),
        ("share", pa.float64()),  # of the window's documents
        ("specificity", pa.float64()),
        ("mark", pa.string()),  # "high", "discard" or null
        ("recurring", pa.bool_()),  # a column or template rather than news
        ("hidden", pa.bool_()),  # by garbage collection
    ]
)

TOPIC_DOCUMENTS = pa.schema(
    [*_WINDOW, ("topic_id", pa.string()), ("doc_id", pa.string()), ("weight", pa.float64())]
)

LINKS = pa.schema(
    [
        *_WINDOW,  # of the later topic
        ("from_topic_id", pa.string()),
        ("to_topic_id", pa.string()),
        ("kind", pa.string()),
        ("similarity", pa.float64()),
    ]
)
