"""The jobs as Python functions, which the command line also calls.

Each takes `config`, a TOML file, and settings as keywords: by the name of a flag (`window="day"`,
`text_column="title"`) or by table (`stories={"lateness": ...}`).
"""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from topictide.config import amend, read_changes
from topictide.errors import TopictideError
from topictide.spark import backfill as backfill_job
from topictide.spark import forget as forget_job
from topictide.spark import rebuild as rebuild_job
from topictide.spark import stream as stream_job
from topictide.spark.deliveries import Period
from topictide.spark.failures import explained
from topictide.spark.ingest import Tally
from topictide.spark.job import Job
from topictide.store import upkeep
from topictide.store.filesystem import Location
from topictide.store.output import Output
from topictide.store.remembered import HALVES
from topictide.windows import parse_time

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession

Time = str | date | None


def backfill(
    inputs: "Location | Sequence[Location] | DataFrame | pd.DataFrame | pa.Table",
    out: Location,
    *,
    only: str | None = None,
    since: Time = None,
    until: Time = None,
    spark: "SparkSession | None" = None,
    **settings: Any,
) -> Tally:
    """Ingest files, folders, Delta tables or a DataFrame, and bring the tables of `out` up to date."""
    halves = _halves(only)
    source = _input(inputs)
    with _job("backfill", Output(out), source, spark, settings) as job:
        limits = {"since": _moment(since, job), "until": _moment(until, job)}
        period = Period(**{name: moment for name, moment in limits.items() if moment is not None})
        if period.since >= period.until:
            raise TopictideError(f"--since {since} is not before --until {until}")
        return backfill_job.backfill(job, source, halves, period)


def stream(
    source: "Location | DataFrame",
    out: Location,
    *,
    only: str | None = None,
    once: bool = False,
    stop: threading.Event | None = None,
    spark: "SparkSession | None" = None,
    **settings: Any,
) -> Tally:
    """Follow a folder, a Delta table, a Kafka topic or a streaming DataFrame.

    Returns when `stop` is set or on an interrupt, or with `once` when the tables have all that was there.
    """
    halves = _halves(only)
    if isinstance(source, os.PathLike):
        source = os.fspath(source)
    with _job("stream", Output(out), [source] if isinstance(source, str) else source, spark, settings) as job:
        job.stopping = stop or job.stopping
        return stream_job.stream(job, source, halves, once)


def rebuild(
    out: Location, *, only: str | None = None, spark: "SparkSession | None" = None, **settings: Any
) -> None:
    """Make topics, stories or both again from the stored documents."""
    with _job("rebuild", Output.open(out), [], spark, settings) as job:
        rebuild_job.rebuild(job, _halves(only))


def forget(
    out: Location,
    *,
    ids: Sequence[str] = (),
    before: Time = None,
    spark: "SparkSession | None" = None,
    **settings: Any,
) -> int:
    """Remove the documents with these ids, and those dated before a time. Returns how many there were."""
    with _job("forget", Output.open(out), [], spark, settings) as job:
        return forget_job.forget(
            job, [ids] if isinstance(ids, str) else list(map(str, ids)), _moment(before, job)
        )


def maintain(
    out: Location, *, dry_run: bool = False, config: Location | None = None, **settings: Any
) -> upkeep.Upkeep:
    """Hide garbage topics, merge small files and delete old ones."""
    output = Output.open(out)
    return upkeep.maintain(output, amend(output.config, read_changes(config, settings)), dry_run)


@contextmanager
def _job(
    name: str,
    output: Output,
    source: Any,
    spark: "SparkSession | None",
    settings: dict[str, Any],
) -> Iterator[Job]:
    changes = read_changes(settings.pop("config", None), settings)
    spark = source.sparkSession if _is_spark(source) else spark
    job = Job(name, output, changes, spark, source if isinstance(source, list) else ())
    with explained(job.config):
        yield job
    output.record_metrics(name, job.stopwatch.metrics(), "job")


def _is_spark(source: object) -> bool:
    return hasattr(type(source), "sparkSession")


def _input(inputs: Any) -> "list[str] | pa.Table | DataFrame":
    if isinstance(inputs, str | os.PathLike):
        return [os.fspath(inputs)]
    try:
        if isinstance(inputs, Sequence):
            return [os.fspath(each) for each in inputs]
        return inputs if _is_spark(inputs) else pa.table(inputs)
    except (TypeError, ValueError) as error:
        raise TopictideError(f"the input must be paths, or a Spark, pandas or Arrow table: {error}") from None


def _halves(only: str | None) -> Sequence[str]:
    if only not in (None, *HALVES):
        raise TopictideError(f"only must be topics or stories, not {only!r}")
    return HALVES if only is None else [only]


def _moment(time: Time, job: Job) -> int | None:
    return None if time is None else parse_time(str(time), job.config.timezone)
