"""A Delta table's log: the one place that commits."""

import json
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from deltalake import CommitProperties, DeltaTable, Schema, Transaction
from deltalake.transaction import AddAction, RemoveAction

from topictide.config import KEEP_HOURS
from topictide.errors import TopictideError
from topictide.store import filesystem
from topictide.store.files import RANGE_COLUMNS, Change, DataFile, Snapshot

_COMMIT_RETRIES = 100  # appends of different jobs never conflict, but may race for a version

_PROPERTIES = {
    "delta.checkpointInterval": "50",
    "delta.deletedFileRetentionDuration": f"interval {KEEP_HOURS} hours",
    # Upkeep trims the log, when it knows that the stories have read it.
    "delta.enableExpiredLogCleanup": "false",
}


class Table:
    """Each call sees the latest version.

    A *mark* is a named number that a commit stores along with its rows, as a Delta transaction
    identifier. Jobs keep their progress in marks, so rows and progress can never disagree.
    """

    def __init__(self, uri: str) -> None:
        self.uri = uri
        self._log: DeltaTable | None = None
        self._guard = threading.RLock()

    def create(self, schema: pa.Schema) -> None:
        DeltaTable.create(self.uri, schema, mode="ignore", configuration=_PROPERTIES)

    @contextmanager
    def _latest(self) -> Iterator[DeltaTable]:
        with self._guard:
            if self._log is None:
                self._log = DeltaTable(self.uri)
            else:
                self._log.update_incremental()
            yield self._log

    @property
    def version(self) -> int:
        with self._latest() as log:
            return log.version()

    @property
    def schema(self) -> pa.Schema:
        with self._latest() as log:
            return pa.schema(log.schema().to_arrow())

    def mark(self, name: str) -> int:
        with self._latest() as log:
            return log.transaction_version(f"topictide.{name}") or 0

    def snapshot(self) -> Snapshot:
        """The current files, oldest first."""
        with self._latest() as log:
            if log.protocol().min_reader_version > 1:
                raise TopictideError(f"{self.uri} has had Delta features enabled that topictide cannot read")
            schema, actions = pa.schema(log.schema().to_arrow()), pa.table(log.get_add_actions(flatten=True))
        return Snapshot(self.uri, schema, sorted(_data_files(actions), key=lambda file: file.written))

    def read(self, columns: Sequence[str] | None = None, filter: pc.Expression | None = None) -> pa.Table:
        return self.snapshot().read(columns, filter)

    def batches(
        self, columns: Sequence[str] | None = None, filter: pc.Expression | None = None
    ) -> Iterator[pa.RecordBatch]:
        return self.snapshot().batches(columns, filter)

    def count(self) -> int:
        return self.snapshot().rows

    def append(self, rows: pa.Table) -> None:
        self.commit(Change(Snapshot(self.uri, self.schema).write(rows)))

    def commit(
        self, change: Change, marks: Mapping[str, int] | None = None, data_change: bool = True
    ) -> None:
        """Apply a change at once. A caller that removes files holds the table's lock."""
        if not (change.added or change.removed or marks):
            return
        now = time.time_ns() // 1_000_000
        transactions = [Transaction(f"topictide.{name}", value) for name, value in (marks or {}).items()]
        properties = CommitProperties(max_commit_retries=_COMMIT_RETRIES, app_transactions=transactions)
        with self._latest() as log:
            schema = pa.schema(log.schema().to_arrow())
            actions: list[AddAction | RemoveAction] = [
                *(RemoveAction(file.path, data_change, now, file.size, {}) for file in change.removed),
                *(
                    AddAction(file.path, file.size, {}, file.written, data_change, _statistics(file, schema))
                    for file in change.added
                ),
            ]
            log.create_write_transaction(actions, "append", log.schema(), commit_properties=properties)

    def widen(self, schema: pa.Schema) -> None:
        """Add the columns of `schema` that the table lacks."""
        with self._latest() as log:
            known = {field.name for field in log.schema().fields}
            if missing := [field for field in Schema.from_arrow(schema).fields if field.name not in known]:
                log.alter.add_columns(missing)

    def vacuum(self, keep_hours: int, dry_run: bool = False, uncommitted: bool = False) -> int:
        """Delete the files replaced more than `keep_hours` ago, and optionally those never committed."""
        with self._latest() as log:
            return len(log.vacuum(keep_hours, dry_run, enforce_retention_duration=False, full=uncommitted))

    def trim_log(self, oldest_needed: int) -> None:
        """Delete the commits before a version. Delta goes by age, but their number is what slows a stream."""
        folder = f"{self.uri}/_delta_log"
        names = [entry.base_name for entry in filesystem.listing(folder) if entry.base_name[:20].isdigit()]
        starts = [name[:20] for name in names if ".checkpoint." in name and int(name[:20]) <= oldest_needed]
        for name in names:
            if starts and name < starts[-1]:
                filesystem.remove(f"{folder}/{name}")


def _statistics(file: DataFile, schema: pa.Schema) -> str:
    least: dict[str, int | str] = {}
    most: dict[str, int | str] = {}
    for column, (low, high) in file.ranges.items():
        if pa.types.is_timestamp(schema.field(column).type):  # the log has milliseconds: round outward
            least[column], most[column] = (
                f"{np.datetime64(ms, 'ms')}Z" for ms in (low // 1000, -(-high // 1000))
            )
        else:
            least[column], most[column] = low, high
    return json.dumps({"numRecords": file.rows, "minValues": least, "maxValues": most, "nullCount": {}})


def _data_files(actions: pa.Table) -> Iterator[DataFile]:
    if not actions.num_rows:
        return
    extremes = {
        column: [actions[f"{end}.{column}"].cast(pa.int64()).to_pylist() for end in ("min", "max")]
        for column in RANGE_COLUMNS
        if f"min.{column}" in actions.column_names
    }
    plain = (actions[name].to_pylist() for name in ("path", "size_bytes", "num_records", "modification_time"))
    for row, (path, size, rows, written) in enumerate(zip(*plain, strict=True)):
        ranges = {key: (low[row], high[row]) for key, (low, high) in extremes.items() if low[row] is not None}
        yield DataFile(unquote(path), size, rows, written, ranges)
