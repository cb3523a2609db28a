"""Removes documents, by id or by age, from every table and from the stories' buffers."""

import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from topictide.spark import stories_job, topics_job
from topictide.spark.job import Job
from topictide.store.files import Change, Selector
from topictide.store.forgotten import has_field, id_digests, is_older
from topictide.store.locks import Lock
from topictide.store.progress import awaiting_stories, has_checkpoint, is_mid_batch
from topictide.store.remembered import made_halves
from topictide.store.schemas import FORGOTTEN, TABLES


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
            emptied = _emptied_stories(job, request)
            _record(job, request, emptied)
            for name in ("stories", "subtopics", "story_events"):
                _drop(job, name, lambda rows: pc.is_in(rows["story_id"], emptied), ["story_id"])
            _drop(job, "story_documents", partial(request.covers, "doc_id"), ["doc_id", "timestamp"])
            _drop_rejects(job, request)
            change = _drop(
                job, "documents", partial(request.covers, "id"), ["id", "timestamp"], {"rewritten": 1}
            )
            if "topics" in made_halves(output):
                topics_job.refresh(job, recount=True)
            if has_stories:  # the files written again reach their feeds' state, which then forgets
                _run_stories(job)
            for name in TABLES.keys() - {"metrics"}:
                output.table(name).vacuum(0, uncommitted=True)
    return sum(file.rows for file in change.removed) - sum(file.rows for file in change.added)


class _Request(NamedTuple):
    ids: pa.Array
    before: int | None

    def covers(self, id_column: str, rows: pa.Table) -> pa.ChunkedArray:
        return pc.or_(pc.is_in(rows[id_column], self.ids), is_older(rows, self.before))

    def covers_reject(self, rows: pa.Table) -> pa.ChunkedArray:
        named = has_field(rows["raw"], lambda fields: pc.is_in(fields, self.ids))
        return pc.or_(named, is_older(rows, self.before))


def _run_stories(job: Job) -> None:
    with stories_job.running(job, once=True) as query:
        query.finish()


def _record(job: Job, request: _Request, emptied: pa.Array) -> None:
    """For the operator, and so that ingest refuses these documents from now on."""
    table = job.output.table("forgotten")
    number = table.version + 1
    arrivals = job.output.table("documents").read(["arrival"], pc.field("id").isin(request.ids))["arrival"]
    rows = [
        # A time in the future must not shut out all that is still to come.
        {"before": request.before and min(request.before, time.time_ns() // 1000)},
        *({"story_id": story} for story in emptied.to_pylist()),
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


def _emptied_stories(job: Job, request: _Request) -> pa.Array:
    """The stories that lose all their documents, whose labels are those documents' words."""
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
    return emptied


def _drop_rejects(job: Job, request: _Request) -> None:
    _drop(job, "rejects", request.covers_reject, ["raw", "timestamp"])
    if request.before is not None:  # a reject without a time is as old as its file
        table = job.output.table("rejects")
        table.commit(
            Change([], [file for file in table.snapshot().files if file.written * 1000 < request.before])
        )
