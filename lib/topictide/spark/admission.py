"""The task that turns some whole windows of incoming rows into files of `documents` and `rejects`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.runs import runs
from topictide.spark.repeats import Rule, as_json, sift
from topictide.store.files import DataFile, Snapshot
from topictide.store.forgotten import Forgotten
from topictide.store.schemas import REJECTS

FILE_ROWS = 25_000  # a micro-batch of the stories is a whole number of files
_FILE_BYTES = 32 << 20

IN_TIME_ORDER = [("timestamp", "ascending"), ("id", "ascending"), ("feed", "ascending")]

CONFLICT = "another content has this id"
REPLACED = "replaced by a later version"
FORGOTTEN = "forgotten by id or age"


class Admitted(NamedTuple):
    documents: list[DataFile]  # in order of arrival
    rejects: list[DataFile]
    rejected: int = 0  # incoming rows, whether or not `rejects` had them already
    replaced: tuple[int, ...] = ()  # arrival numbers


def numbered(rows: pa.Table, first_arrival: int, replaces: pa.Array) -> pa.Table:
    rows = rows.drop_columns(["arrival", "replaces"]).append_column("replaces", replaces)
    return rows.append_column("arrival", pa.array(first_arrival + np.arange(len(rows))))


def write_in_order(documents: Snapshot, rows: pa.Table) -> list[DataFile]:
    step = max(1, min(FILE_ROWS, _FILE_BYTES * len(rows) // max(rows.nbytes, 1)))
    return [file for start in range(0, len(rows), step) for file in documents.write(rows.slice(start, step))]


def window_groups(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Consecutive windows in groups of a size for one task: each group's first window and its rows."""
    groups = runs(counts, 4 * FILE_ROWS)
    return starts[[group.start for group in groups]], np.array([counts[group].sum() for group in groups], int)


@dataclass(frozen=True)
class Admission:
    documents: Snapshot
    rejects: Snapshot
    forgotten: Snapshot
    rule: Rule

    def admit(self, rows: pa.Table, sources: pa.Array, first_arrival: int) -> Admitted:
        """`rows` have the columns of `documents` and are in order of arrival."""
        rejects = []
        if self.forgotten.files:
            is_banned = Forgotten(self.forgotten).documents(rows)
            rejects.append(_rejects(sources.filter(is_banned), None, FORGOTTEN))
            rows, sources = rows.filter(pc.invert(is_banned)), sources.filter(pc.invert(is_banned))
        stored = self._sharing_an_id(rows)
        verdict = sift(rows, stored, self.rule, self._is_outdated)
        reason = REPLACED if self.rule == "last" else CONFLICT
        rejects.append(_rejects(sources.take(verdict.refused), rows.take(verdict.refused), reason))
        rejected = sum(map(len, rejects))

        replaced = stored.take(verdict.replaces[verdict.replaces >= 0])
        rejects.append(_rejects(pa.repeat("documents", len(replaced)), replaced, REPLACED))
        accepted = rows if len(verdict.accepted) == len(rows) else rows.take(verdict.accepted)
        replaces = stored["arrival"].take(pa.array(verdict.replaces, mask=verdict.replaces < 0))
        return Admitted(
            write_in_order(self.documents, numbered(accepted, first_arrival, replaces)),
            self.write_new_rejects(pa.concat_tables(rejects)),
            rejected,
            tuple(replaced["arrival"].to_pylist()),
        )

    def censored(self, rejects: pa.Table) -> pa.Table:
        """Unreadable rows, without the text of those that have been taken down."""
        if not self.forgotten.files:
            return rejects
        is_banned = Forgotten(self.forgotten).rejects(rejects)
        blanked = _rejects(rejects["source"].filter(is_banned), None, FORGOTTEN)
        return pa.concat_tables([rejects.filter(pc.invert(is_banned)), blanked])

    def write_new_rejects(self, rejects: pa.Table) -> list[DataFile]:
        """Leaves out those that an earlier reading of the same input has stored."""
        if len(rejects) and self.rejects.files:
            known = self.rejects.read(filter=pc.field("source").isin(rejects["source"].unique()))
            rejects = rejects.filter(pc.invert(pc.is_in(_identity(rejects), _identity(known))))
        return self.rejects.write(rejects)

    def _sharing_an_id(self, rows: pa.Table) -> pa.Table:
        if not len(rows):
            return rows
        first, last = pc.min_max(rows["window_start"]).values()
        nearby = self.documents.overlapping("window_start", first.value, last.value)
        in_windows = (pc.field("window_start") >= first) & (pc.field("window_start") <= last)
        # Ids alone first: most batches repeat nothing, and the other columns are far larger.
        ids = nearby.read(["id"], in_windows)["id"]
        shared = ids.filter(pc.is_in(ids, rows["id"]))
        return nearby.read(None, in_windows & pc.field("id").isin(shared)) if len(shared) else rows[:0]

    def _is_outdated(self, rows: pa.Table) -> np.ndarray:
        """Whether a later version has replaced each row before, so that reading it again changes nothing."""
        outdated = self.rejects.read(["raw"], pc.field("reason") == REPLACED)["raw"]
        return pc.is_in(pa.array(as_json(rows), pa.string()), outdated).to_numpy(zero_copy_only=False)


def _rejects(sources: pa.Array, rows: pa.Table | None, reason: str) -> pa.Table:
    count = len(sources)
    raw, times = ([""] * count, [None] * count) if rows is None else (as_json(rows), rows["timestamp"])
    return pa.table(
        {"source": sources.cast(pa.string()), "raw": raw, "reason": [reason] * count, "timestamp": times},
        REJECTS,
    )


def _identity(rejects: pa.Table) -> pa.ChunkedArray:
    parts = (rejects[name] for name in ("source", "raw", "reason"))
    return pc.binary_join_element_wise(*parts, "\x1f", null_handling="replace")
