"""Parquet, split by row group."""

from collections.abc import Iterator
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from topictide.columns import TIMESTAMP
from topictide.config import Config
from topictide.readers import limits
from topictide.readers.chunks import Chunk, Span
from topictide.readers.flatten import Flattener
from topictide.readers.streams import open_seekable

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def group_spans(uri: str) -> list[tuple[Span, int]]:
    """Runs of row groups of about one part's size, each with its uncompressed bytes."""
    with open_seekable(uri) as file:
        metadata = pq.read_metadata(file)
    spans, start, size = [], 0, 0
    for group in range(metadata.num_row_groups):
        size += metadata.row_group(group).total_byte_size
        if size >= limits.PART_BYTES or group + 1 == metadata.num_row_groups:
            spans.append((Span(uri, "parquet", start, group + 1), size))
            start, size = group + 1, 0
    return spans


def read_chunks(span: Span, config: Config) -> Iterator[Chunk]:
    flattener = Flattener(config)
    with open_seekable(span.uri) as file:
        # Read as nanoseconds, Spark's INT96 times would wrap around before 1677.
        parquet = pq.ParquetFile(
            file, coerce_int96_timestamp_unit="us", buffer_size=limits.MB, pre_buffer=False
        )
        groups = [parquet.metadata.row_group(group) for group in range(parquet.num_row_groups)]
        row = 1 + sum(group.num_rows for group in groups[: span.start])
        row_bytes = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
        rows = min(limits.CHUNK_ROWS, 1 + limits.PART_BYTES // (row_bytes + 1))
        instants = {column.path for column in parquet.schema if column.physical_type == "INT96"}
        for batch in parquet.iter_batches(rows, range(len(groups))[span.start : span.end], use_threads=False):
            batch.validate(full=True)
            table = _with_partitions(_in_utc(flattener.from_arrow(batch), instants), span.uri)
            yield Chunk(table, np.arange(row, row + len(table)), lambda row: f"{span.uri}: row {row}")
            row += len(table)


def _in_utc(table: pa.Table, instants: set[str]) -> pa.Table:
    """INT96 times are in UTC, though Arrow gives them no zone."""
    fields = [field.with_type(TIMESTAMP) if field.name in instants else field for field in table.schema]
    return table.cast(pa.schema(fields))


def _with_partitions(table: pa.Table, uri: str) -> pa.Table:
    """Add the columns that a partitioned data set keeps in folder names, such as `day=2021-03-04`."""
    for folder in reversed(uri.split("/")[:-1]):
        name, equals, value = map(unquote, folder.partition("="))
        if not equals:
            break
        if name not in table.column_names and value != _NULL_PARTITION:
            table = table.append_column(name, pa.repeat(value, len(table)))
    return table
