"""A bounded run: ingest some input, bring the tables up to date, and return."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from topictide.cache import cache_folder
from topictide.errors import TopictideError
from topictide.spark import stories_job, topics_job
from topictide.spark.deliveries import Period
from topictide.spark.file_source import FileSource
from topictide.spark.frame_source import delta_frame, ingest_frame, ingest_table, is_delta, is_kafka
from topictide.spark.ingest import Tally
from topictide.spark.job import Job, in_background
from topictide.store.locks import Lock
from topictide.store.upkeep import tidy

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

log = logging.getLogger(__name__)


def backfill(
    job: Job, inputs: "Sequence[str] | pa.Table | DataFrame", halves: Sequence[str], period: Period
) -> Tally:
    job.check_settings()
    if isinstance(inputs, Sequence):
        tally = _ingest_locations(job, inputs, halves, period)
    elif isinstance(inputs, pa.Table):
        tally = ingest_table(job, inputs, period)
    else:
        tally = ingest_frame(job, inputs, "DataFrame", period, strict=True)
    update(job, halves)
    return tally


def update(job: Job, halves: Sequence[str]) -> None:
    """Run the halves side by side: one feed's stories leave all the other cores free."""
    job.store_settings()
    if not any(cache_folder("kernels").iterdir()):
        log.info("Compiling the kernels, once for this machine; this takes about a minute")
    stories = None
    if "stories" in halves:
        job.making_stories.set()
        stories = in_background(lambda: _timed_stories(job))
        stories.add_done_callback(lambda _: job.making_stories.clear())
    try:
        if "topics" in halves:
            with job.stopwatch.step("topics"), Lock(job.output, "results").held():
                topics_job.refresh(job)
        if stories:
            stories.result()
    except BaseException:
        job.stopping.set()
        if stories:
            stories.exception(timeout=30)
        raise
    tidy(job.output, job.config.jobs)


def _timed_stories(job: Job) -> None:
    with job.stopwatch.step("stories"):
        stories_job.catch_up(job)


def _ingest_locations(job: Job, inputs: Sequence[str], halves: Sequence[str], period: Period) -> Tally:
    if any(map(is_kafka, inputs)):
        raise TopictideError("a Kafka topic is read with `topictide stream --once`")
    tables = [location for location in inputs if is_delta(location)]
    tally = Tally()
    if locations := [location for location in inputs if location not in tables]:
        source = FileSource(job, locations, period)
        if files := source.unread():
            parts = source.plan(files)
            if "stories" in halves:
                job.start_spark()
            log.info("Reading %s", files[0].uri if len(files) == 1 else f"{len(files):,} files")
            tally.add(source.ingest(files, parts, strict=True))
        else:
            log.info("These files have been read before")
    for table in tables:
        log.info("Reading %s", table)
        tally.add(ingest_frame(job, delta_frame(job, table), table, period, strict=True))
    if job.output.manifest is None:
        raise TopictideError("the output folder holds all of the input; give another")
    return tally
