"""The stories query: `documents` in order of arrival, through the stateful operator, to the story tables."""

import json
import logging
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pyarrow.compute as pc

from topictide.columns import DEFAULT_FEED
from topictide.errors import TopictideError
from topictide.readers.kept import stored_name
from topictide.spark import operator
from topictide.spark.admission import FILE_ROWS
from topictide.spark.job import Job, carried_columns
from topictide.spark.queries import SupervisedQuery
from topictide.spark.reorder import sort_documents
from topictide.spark.session import hadoop_uri, streaming_session
from topictide.spark.stopwatch import Stopwatch
from topictide.store import filesystem
from topictide.store.files import Change, DataFile
from topictide.store.locks import Lock
from topictide.store.progress import awaiting_stories, has_checkpoint, stories_checkpoint
from topictide.store.schemas import STORY_TABLES

if TYPE_CHECKING:
    from pyspark.sql import DataFrame
    from pyspark.sql.streaming import StreamingQuery

log = logging.getLogger(__name__)

_BATCH_BYTES = "128m"  # of compressed documents


def catch_up(job: Job) -> None:
    """Return once the stories have every document stored so far, by this job's work or a running stream's."""
    target = job.output.table("documents").snapshot().greatest("arrival")
    lock = Lock(job.output, "stories")
    while job.output.table("story_documents").mark("arrival") < target:
        if lock.acquire():
            try:
                return run_once(job)
            finally:
                lock.release()
        job.tell(["Stories: another job on this output is making them; waiting for it"])
        job.stopping.wait(0.2)
        job.raise_if_stopping()
    return None


def run_once(job: Job) -> None:
    """The caller holds the `stories` lock."""
    begin(job)
    with running(job, once=True) as query:
        query.finish()


def begin(job: Job) -> None:
    """Make sure that the query has a checkpoint to go on from, or a commit of `documents` to start at."""
    with Lock(job.output, "documents").held():
        job.check_settings()
        documents = job.output.table("documents")
        begun = documents.mark("stories_begun")
        if begun and has_checkpoint(job.output):
            return
        first_commit = f"{documents.uri}/_delta_log/{documents.mark('sorted_at'):020}.json"
        replayable = not documents.mark("rewritten") and filesystem.exists(first_commit)
        if not replayable and any(job.output.table(name).mark("arrival") for name in STORY_TABLES):
            raise TopictideError(
                f"the stories' checkpoint is gone from {job.output.checkpoints}; restore it, "
                f"or run `topictide rebuild {job.output.uri} --only stories`"
            )
        if not replayable or (not begun and documents.mark("unordered")):
            sort_documents(job)
        filesystem.remove(stories_checkpoint(job.output))
        documents.commit(Change(), {"stories_begun": 1})


@contextmanager
def running(job: Job, once: bool) -> Iterator[SupervisedQuery]:
    sink = _Sink(job)
    query = SupervisedQuery(job, "stories", lambda: _start(job, sink, once))
    try:
        yield query
    finally:
        sink.close()
        query.stop()


def _start(job: Job, sink: "_Sink", once: bool) -> "StreamingQuery":
    output, settings = job.output, job.config.jobs
    documents, forgotten = output.table("documents"), output.table("forgotten").snapshot()
    carried = [stored_name(name) for name in carried_columns(job.config)]
    if missing := set(carried) - set(documents.schema.names):
        raise TopictideError(f"the documents of {output.uri} have no column {missing.pop()}")
    work = operator.Operator(
        job.config,
        {name: output.table(name).snapshot().of([]) for name in STORY_TABLES},
        {name: output.table(name).mark("arrival") for name in STORY_TABLES},
        forgotten,
        pc.max(forgotten.read(["request"])["request"]).as_py() or 0,
    )
    spark = streaming_session(job.spark, settings.feed_partitions or _feed_partitions(job), FILE_ROWS)
    source = spark.readStream.format("delta").options(
        startingVersion=documents.mark("sorted_at"),
        ignoreChanges=True,  # the operator knows a document that comes again by its arrival number
        maxFilesPerTrigger=max(settings.batch_documents // FILE_ROWS, 1),
        maxBytesPerTrigger=_BATCH_BYTES,
    )
    # As a number, since a timestamp on its way to pandas must fit in nanoseconds. No watermark either:
    # one would drop every document from before 1970.
    columns = ["feed", "id", "unix_micros(timestamp) AS timestamp", "text", "arrival", "replaces"]
    writer = (
        source.load(hadoop_uri(documents.uri))
        .selectExpr(*columns, *(f"`{name}`" for name in carried))
        .mapInArrow(work.prepare, operator.PREPARED)
        .groupBy("feed")
        .applyInPandasWithState(work.update, operator.OUTPUT, operator.STATE, "append", "NoTimeout")
        .mapInArrow(work.write, operator.WRITTEN)
        .writeStream.foreachBatch(sink.commit)
        .option("checkpointLocation", hadoop_uri(stories_checkpoint(output)))
    )
    # Its own pool, so that the one task of a feed does not queue behind all the windows.
    job.context.setLocalProperty("spark.scheduler.pool", "stories")
    try:
        return (writer.trigger(availableNow=True) if once else writer).start()
    finally:
        job.context.setLocalProperty("spark.scheduler.pool", None)  # type: ignore[arg-type]


def _feed_partitions(job: Job) -> int:
    """Every partition costs time in every batch, so a single feed gets a single one."""
    named = job.output.table("documents").batches(["feed"], pc.field("feed") != DEFAULT_FEED)
    several = job.config.input.feed_column or (not has_checkpoint(job.output) and any(map(len, named)))
    return 2 * job.context.defaultParallelism if several else 1


class _Sink:
    """Commits each batch's files, with the batch's last arrival as every table's mark."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._open = True
        self._guard = threading.Lock()

    def commit(self, batch: "DataFrame", number: int) -> None:
        stopwatch = Stopwatch()
        written: dict[str, list[Any]] = defaultdict(list)
        for name, description in batch.collect():
            written[name].append(json.loads(description))
        reports = written.pop(operator.REPORT, [])
        last = max((report.pop("arrival") for report in reports), default=0)
        output = self._job.output
        with self._guard, self._job.keeping_errors(), stopwatch.step("commit"):
            if not self._open:
                raise RuntimeError("the query is stopping")  # so that Spark runs this batch again
            if last <= output.table("story_documents").mark("arrival"):
                return
            for name in STORY_TABLES:
                if written[name] or name == "story_documents":
                    output.table(name).commit(
                        Change([DataFile(*file) for file in written[name]]), {"arrival": last}
                    )
        count = sum(DataFile(*file).rows for file in written["story_documents"])
        totals = {"documents": count, **stopwatch.metrics()}
        output.record_feed_metrics(
            self._job.name, {None: totals} | {report.pop("feed"): report for report in reports}, "stories"
        )
        log.info("Stories: %s documents done, %s to go", f"{count:,}", f"{awaiting_stories(output):,}")

    def close(self) -> None:
        with self._guard:
            self._open = False
