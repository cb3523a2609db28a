"""An unbounded run: ingest, topics and stories each go on at their own pace until the job is stopped."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from functools import partial
from typing import TYPE_CHECKING

from topictide.errors import TopictideError
from topictide.spark import frame_source, stories_job, topics_job
from topictide.spark.backfill import update
from topictide.spark.deliveries import Period
from topictide.spark.file_source import FileSource
from topictide.spark.ingest import Tally
from topictide.spark.job import Job, in_background
from topictide.spark.queries import SupervisedQuery
from topictide.store import filesystem
from topictide.store.locks import Lock, sole_stream
from topictide.store.upkeep import tidy

if TYPE_CHECKING:
    from pyspark.sql import DataFrame
    from pyspark.sql.streaming import StreamingQuery

log = logging.getLogger(__name__)

_TIDY_SECONDS = 30
_STOP_SECONDS = 30


def stream(job: Job, source: "str | DataFrame", halves: Sequence[str], once: bool) -> Tally:
    job.check_settings()
    if isinstance(source, str):
        _check_source(source)
    tally = Tally()
    with sole_stream(job.output):
        if (
            isinstance(source, str)
            and not frame_source.is_kafka(source)
            and not frame_source.is_delta(source)
        ):
            keep_ingesting = _from_folder(job, source, halves, once, tally)
        else:
            keep_ingesting = _from_frame(job, source, halves, once, tally)
        if once:
            update(job, halves)
        else:
            log.info("Streaming into %s; Ctrl-C stops", job.output.uri)
            loops = {"topics": _keep_topics, "stories": _keep_stories}
            _run_until_stopped(
                job,
                [keep_ingesting, partial(_keep_tidy, job), *(partial(loops[half], job) for half in halves)],
            )
    return tally


def _check_source(source: str) -> None:
    if frame_source.is_kafka(source):
        frame_source.check_kafka(source)
    elif not any(sign in source for sign in ("://", "*", "?", "[")) and not filesystem.exists(source):
        raise TopictideError(f"there is no folder {source}")


def _open_output(job: Job, halves: Sequence[str]) -> None:
    """Before the first document, so that the stories take documents in the order that they come in."""
    job.store_settings()
    lock = Lock(job.output, "stories")
    if "stories" in halves and lock.acquire():  # otherwise its holder has begun them
        try:
            stories_job.begin(job)
        finally:
            lock.release()


def _from_folder(
    job: Job, folder: str, halves: Sequence[str], once: bool, tally: Tally
) -> Callable[[], None]:
    """Check the flags on the files that are there, ingest them if `once`, and return the polling loop."""
    source = FileSource(job, [folder], Period())
    first = not (job.output.manifest and job.output.table("documents").mark("arrival"))
    files = source.unread(missing_ok=True) if once or first else []
    parts = source.plan(files) if files else []
    if "stories" in halves and (files or not once):
        job.start_spark()
    _open_output(job, halves)
    if files and once:
        tally.add(source.ingest(files, parts, strict=first))

    def keep_polling() -> None:
        while not job.stopping.is_set():
            began = time.monotonic()
            new = source.poll(strict=first and not tally.documents)
            _count(tally, new)
            listing = time.monotonic() - began if new == Tally() else 0
            job.stopping.wait(max(job.config.jobs.poll_seconds, 4 * listing))

    return keep_polling


def _from_frame(
    job: Job, source: "str | DataFrame", halves: Sequence[str], once: bool, tally: Tally
) -> Callable[[], None]:
    name = source if isinstance(source, str) else "DataFrame"
    _open_output(job, halves)

    def start() -> "StreamingQuery":
        frame = frame_source.streaming_frame(job, source) if isinstance(source, str) else source
        return frame_source.follow(job, frame, name, once, partial(_count, tally))

    def keep_following() -> None:
        query = SupervisedQuery(job, "ingest", start)
        try:
            while not job.stopping.is_set() and not query.run_for(0.2):
                pass
        finally:
            query.stop()

    if once:
        keep_following()
        job.raise_if_stopping()
    return keep_following


def _count(total: Tally, new: Tally) -> None:
    total.add(new)
    if new != Tally():
        log.info("Read %s", new)


def _run_until_stopped(job: Job, loops: Sequence[Callable[[], None]]) -> None:
    running = [in_background(loop) for loop in loops]
    try:
        ended, _ = wait(running, return_when=FIRST_COMPLETED)
        if not job.stopping.is_set():
            ended.pop().result()
    except KeyboardInterrupt:
        log.info("Stopping")
    finally:
        job.stopping.set()
        wait(running, _STOP_SECONDS)


def _keep_stories(job: Job) -> None:
    """Run the query, but stand aside while `forget` needs the stories."""
    job.making_stories.set()
    lock, pause = Lock(job.output, "stories"), Lock(job.output, "pause")
    while not job.stopping.wait(job.config.jobs.poll_seconds):
        if pause.is_taken() or not job.output.table("documents").mark("arrival") or not lock.acquire():
            continue
        try:
            stories_job.begin(job)
            with stories_job.running(job, once=False) as query:
                while not (job.stopping.is_set() or pause.is_taken() or query.run_for(0.5)):
                    pass
        finally:
            lock.release()


def _keep_topics(job: Job) -> None:
    """Compute a window as soon as a later one has documents, and the newest on an interval."""
    documents, looked_at = job.output.table("documents"), -1
    complete, due, rest = -1, 0.0, 0.0
    while not job.stopping.wait(max(rest, 1)):
        began, version = time.monotonic(), documents.version
        everything, rest = began >= due, 0
        if version != (complete if everything else looked_at):
            with Lock(job.output, "results").held():
                computed = topics_job.refresh(job, closed_only=not everything)
            looked_at = version
            if everything:
                complete, due = (
                    version,
                    time.monotonic() + job.config.jobs.refresh_seconds if computed else due,
                )
            # A trickle of late documents must not keep the cores from the stories.
            rest = min(3 * (time.monotonic() - began), job.config.jobs.refresh_seconds)


def _keep_tidy(job: Job) -> None:
    while not job.stopping.wait(_TIDY_SECONDS):
        tidy(job.output, job.config.jobs)
