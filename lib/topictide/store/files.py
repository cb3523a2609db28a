"""A Delta table's Parquet files. Tasks read and write them; only the driver touches the log."""

import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from topictide.store.filesystem import resolve

# The log keeps each file's range of these and of nothing else, so it never holds a user's text.
RANGE_COLUMNS = ("timestamp", "window_start", "arrival")
_ROW_GROUP = 65_536

Selector = Callable[[pa.Table], pa.Array | pa.ChunkedArray]


class DataFile(NamedTuple):
    path: str  # relative to the table
    size: int
    rows: int
    written: int  # milliseconds
    ranges: dict[str, tuple[int, int]]

    def overlaps(self, column: str, low: float, high: float) -> bool:
        least, most = self.ranges.get(column, (low, high))
        return least <= high and most >= low


class Change(NamedTuple):
    """What one commit does to a table."""

    added: Sequence[DataFile] = ()
    removed: Sequence[DataFile] = ()

    @staticmethod
    def joined(changes: Sequence["Change"]) -> "Change":
        return Change(
            [file for change in changes for file in change.added],
            [file for change in changes for file in change.removed],
        )


@dataclass(frozen=True)
class Snapshot:
    """Some files of a table at one moment."""

    uri: str
    schema: pa.Schema
    files: Sequence[DataFile] = ()

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    def of(self, files: Sequence[DataFile]) -> "Snapshot":
        return replace(self, files=files)

    def after(self, change: Change) -> "Snapshot":
        removed = {file.path for file in change.removed}
        return self.of([*(file for file in self.files if file.path not in removed), *change.added])

    def overlapping(self, column: str, low: float = -float("inf"), high: float = float("inf")) -> "Snapshot":
        """The files that may hold a value from `low` to `high`, both included."""
        return self.of([file for file in self.files if file.overlaps(column, low, high)])

    def greatest(self, column: str) -> int:
        return max((file.ranges[column][1] for file in self.files if column in file.ranges), default=0)

    def dataset(self) -> ds.Dataset:
        filesystem, root = resolve(self.uri)
        paths = [f"{root}/{file.path}" for file in self.files]
        return ds.FileSystemDataset.from_paths(paths, self.schema, ds.ParquetFileFormat(), filesystem)

    def read(self, columns: Sequence[str] | None = None, filter: pc.Expression | None = None) -> pa.Table:
        return self.dataset().to_table(None if columns is None else list(columns), filter)

    def batches(
        self, columns: Sequence[str] | None = None, filter: pc.Expression | None = None
    ) -> Iterator[pa.RecordBatch]:
        return self.dataset().to_batches(None if columns is None else list(columns), filter)

    def write(self, rows: pa.Table) -> list[DataFile]:
        """Store rows as a file, if there are any. Nothing reads it until it is committed."""
        if not rows.num_rows:
            return []
        rows = rows.select(self.schema.names).cast(self.schema)
        filesystem, root = resolve(self.uri)
        name = f"part-{uuid.uuid4().hex}.parquet"
        with filesystem.open_output_stream(f"{root}/{name}") as sink:
            pq.write_table(rows, sink, _ROW_GROUP, compression="snappy", store_schema=False)
            size = sink.tell()
        extremes = {
            column: pc.min_max(rows[column].cast(pa.int64())).as_py()
            for column in RANGE_COLUMNS
            if column in rows.column_names
        }
        ranges = {
            key: (value["min"], value["max"]) for key, value in extremes.items() if value["min"] is not None
        }
        return [DataFile(name, size, rows.num_rows, time.time_ns() // 1_000_000, ranges)]

    def without(self, unwanted: Selector, columns: Sequence[str]) -> Change:
        """Write the files again that hold rows which `unwanted`, given `columns`, marks true."""
        changes = []
        for file in self.files:
            single = self.of([file])
            keep = pc.invert(pc.fill_null(unwanted(single.read(columns)), False))
            kept = pc.sum(keep, min_count=0).as_py()
            if kept < file.rows:
                rest = self.write(single.read().filter(keep)) if kept else []
                changes.append(Change([new._replace(written=file.written) for new in rest], [file]))
        return Change.joined(changes)
