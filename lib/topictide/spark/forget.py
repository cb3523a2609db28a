"""Removes documents, by id or by age, from every table and from the stories' buffers."""

import logging
import re
from collections.abc import Sequence
from functools import partial, reduce

import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.spark import stories_job, topics_job
from topictide.spark.admission import id_digests
from topictide.spark.job import Job
from topictide.store.files import Change, Selector
from topictide.store.locks import Lock
from topictide.store.progress import awaiting_stories, has_checkpoint, is_mid_batch
from topictide.store.schemas import FORGOTTEN, TABLES

log = logging.getLogger(__name__)

_IDS_A_PATTERN = 500


def forget(job: Job, ids: Sequence[str], before: int | None) -> int:
    """Returns the number of documents removed. After a crash, the same request finishes the work."""
    output = job.output
    job.check_settings()
    request = _Request(pa.array(ids, pa.string()), before)
    with Lock(output, "pause").held(), Lock(output, "stories").held(), Lock(output, "documents").held():
        has_stories = has_checkpoint(output)
        # Files that the query has yet to read are about to be deleted.
        if has_stories and (awaiting_stories(output) or is_mid_batch(output)):
            _run_stories(job)
        with Lock(output, "results").held():
            _record(job, request)
            _drop_stories(job, request)
            _drop(job, "story_documents", partial(request.covers, "doc_id"), ["doc_id", "timestamp"])
            _drop_rejects(job, request)
            change = _drop(
                job, "documents", partial(request.covers, "id"), ["id", "timestamp"], {"rewritten": 1}
            )
            if output.table("windows").version:
                topics_job.refresh(job, recount=True)
            if has_stories:  # the files written again reach their feeds' state, which then forgets
                _run_stories(job)
            for name in TABLES.keys() - {"metrics"}:
                output.table(name).vacuum(0, uncommitted=True)
    return sum(file.rows for file in change.removed) - sum(file.rows for file in change.added)


class _Request:
    def __init__(self, ids: pa.Array, before: int | None) -> None:
        self.ids, self.before = ids, before

    def is_old(self, rows: pa.Table) -> pa.ChunkedArray:
        return pc.fill_null(pc.less(rows["timestamp"], pa.scalar(self.before, TIMESTAMP)), False)

    def covers(self, id_column: str, rows: pa.Table) -> pa.ChunkedArray:
        return pc.or_(pc.is_in(rows[id_column], self.ids), self.is_old(rows))

    def covers_reject(self, rows: pa.Table) -> pa.ChunkedArray:
        """A reject has no id column, so any field of its raw text that is one of the ids counts."""
        ids = [re.escape(each) for each in self.ids.to_pylist()]
        patterns = ("|".join(ids[at : at + _IDS_A_PATTERN]) for at in range(0, len(ids), _IDS_A_PATTERN))
        found = (
            pc.match_substring_regex(rows["raw"], rf"""(^|["',;|\t]|: ?)({each})($|["',;|\t\r\n}}])""")
            for each in patterns
        )
        return reduce(pc.or_kleene, found, self.is_old(rows))


def _run_stories(job: Job) -> None:
    with stories_job.running(job, once=True) as query:
        query.finish()


def _record(job: Job, request: _Request) -> None:
    """For the operator, and so that an id that was taken down is not ingested again."""
    table = job.output.table("forgotten")
    number = table.version + 1
    arrivals = job.output.table("documents").read(["arrival"], pc.field("id").isin(request.ids))["arrival"]
    rows = [
        {"before": request.before},
        *({"arrival": arrival} for arrival in arrivals.to_pylist()),
        *({"id_digest": digest} for digest in id_digests(request.ids.to_pylist()).to_pylist()),
    ]
    table.append(pa.Table.from_pylist([{"request": number, **row} for row in rows], FORGOTTEN))


def _drop(
    job: Job, name: str, unwanted: Selector, columns: list[str], marks: dict[str, int] | None = None
) -> Change:
    table = job.output.table(name)
    change = job.without(table.snapshot(), unwanted, columns)
    table.commit(change, marks if change.removed else None)
    return change


def _drop_stories(job: Job, request: _Request) -> None:
    """Drop the stories that lose all their documents, whose labels are those documents' words."""
    members = job.output.table("story_documents").snapshot()
    losing, keeping = [], []
    for batch in members.batches(["doc_id", "timestamp", "story_id"], pc.field("story_id").is_valid()):
        covered = request.covers("doc_id", batch)
        losing.append(batch["story_id"].filter(covered).unique())
        keeping.append(batch["story_id"].filter(pc.invert(covered)).unique())
    emptied, kept = (pa.chunked_array(ids, pa.string()).unique() for ids in (losing, keeping))
    merges = job.output.table("story_events").read(
        ["story_id", "other_story_id"], pc.field("kind") == "merged"
    )
    while len(kept) and len(emptied):  # a story also holds the documents of those merged into it
        emptied = emptied.filter(pc.invert(pc.is_in(emptied, kept)))
        kept = merges["other_story_id"].filter(pc.is_in(merges["story_id"], kept)).unique()
    for name in ("stories", "subtopics", "story_events"):
        _drop(job, name, lambda rows: pc.is_in(rows["story_id"], emptied), ["story_id"])


def _drop_rejects(job: Job, request: _Request) -> None:
    _drop(job, "rejects", request.covers_reject, ["raw", "timestamp"])
    if request.before is not None:  # a reject without a time is as old as its file
        table = job.output.table("rejects")
        table.commit(
            Change([], [file for file in table.snapshot().files if file.written * 1000 < request.before])
        )
