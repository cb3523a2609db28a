"""Writes `documents` again: in time order for stories that start afresh, or under other windows."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.spark.admission import IN_TIME_ORDER, numbered, window_groups, write_in_order
from topictide.spark.deliveries import times_of
from topictide.spark.ingest import calendar_of
from topictide.spark.job import Job
from topictide.store.census import census
from topictide.store.files import Change, DataFile, Snapshot
from topictide.store.locks import Lock
from topictide.windows import Calendar


def sort_documents(job: Job) -> None:
    """Give all documents new arrival numbers in time order, in one commit that the stories can start from.

    The caller holds the `documents` lock.
    """
    table = job.output.table("documents")
    documents, last = table.snapshot(), table.mark("arrival")
    windows = census(documents)
    starts, window = np.unique([key.start for key in windows], return_inverse=True)
    firsts, sizes = window_groups(starts, np.bincount(window, [each.documents for each in windows.values()]))
    ends = [*firsts[1:], *(starts[-1:] + 1)]
    groups = [
        (documents.overlapping("window_start", first, end - 1), int(first), int(end), int(arrival))
        for first, end, arrival in zip(firsts, ends, last + 1 + np.cumsum(sizes) - sizes, strict=True)
    ]
    added = job.tasks(groups, documents.rows // 10).flat_map(_sorted_group).collect()
    marks = {"arrival": last + documents.rows, "sorted_at": table.version + 1, "unordered": 0, "rewritten": 0}
    with Lock(job.output, "results").held():
        table.commit(Change(added, documents.files), marks)
        if job.output.table("windows").mark("arrival") >= documents.greatest("arrival") > 0:
            job.output.table("windows").commit(Change(), {"arrival": marks["arrival"]})


def move_windows(job: Job) -> None:
    """Set `window_start` by the job's calendar. The caller holds the `documents` lock."""
    table = job.output.table("documents")
    documents = table.snapshot()
    singles = [documents.of([file]) for file in documents.files]
    added = job.tasks(singles, documents.rows // 20, per_task=8).flat_map(
        partial(_moved, calendar_of(job.config))
    )
    # Nothing that the stories read has changed, so they need not read it again.
    table.commit(Change(added.collect(), documents.files), {"rewritten": 1}, data_change=False)


def _sorted_group(group: tuple[Snapshot, int, int, int]) -> list[DataFile]:
    documents, first, end, arrival = group
    start = pc.field("window_start")
    rows = documents.read(None, (start >= pa.scalar(first, TIMESTAMP)) & (start < pa.scalar(end, TIMESTAMP)))
    return write_in_order(
        documents, numbered(rows.sort_by(IN_TIME_ORDER), arrival, pa.nulls(len(rows), pa.int64()))
    )


def _moved(calendar: Calendar, single: Snapshot) -> list[DataFile]:
    rows = single.read()
    starts = pa.array(calendar.bounds(times_of(rows)).starts, TIMESTAMP)
    return single.write(rows.drop_columns("window_start").append_column("window_start", starts))
