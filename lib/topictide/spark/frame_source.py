"""Input that comes as a frame: Delta tables, Kafka topics and a caller's DataFrames."""

import hashlib
import os
import pickle
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from topictide.config import Config
from topictide.errors import JobFailedError, TopictideError
from topictide.readers.intake import Intake, Layout, plan_table, read_messages, read_table
from topictide.spark.deliveries import Delivery, Period, deliver
from topictide.spark.ingest import BROKER_COLUMNS, Tally, ingest
from topictide.spark.job import Job
from topictide.spark.session import hadoop_uri
from topictide.spark.tasks import OnDriver, OnExecutors, Tasks
from topictide.store import filesystem

if TYPE_CHECKING:
    from pyspark.sql import DataFrame
    from pyspark.sql.streaming import StreamingQuery

Reader = Callable[[pa.Table, tuple[int, ...]], Delivery | TopictideError]

_SAMPLE_ROWS = 1000


def is_kafka(source: str) -> bool:
    return source.startswith("kafka://")


def is_delta(location: str) -> bool:
    return not is_kafka(location) and filesystem.exists(f"{filesystem.absolute(location)}/_delta_log")


def kafka_address(source: str) -> tuple[str, str]:
    servers, _, topic = source.removeprefix("kafka://").partition("/")
    if not servers or not topic or "@" in servers:
        raise TopictideError(
            "write a Kafka source as kafka://HOST:PORT/TOPIC, with any credentials under [kafka]"
        )
    return servers, topic


def check_kafka(source: str) -> None:
    """Kafka's own client would try a mistyped address for minutes."""
    servers, _ = kafka_address(source)
    for server in servers.split(","):
        host, _, port = server.rpartition(":")
        with (
            suppress(OSError, ValueError, OverflowError),
            socket.create_connection((host.strip("[]"), int(port)), 10),
        ):
            return
    raise JobFailedError(f"no Kafka broker answers at {servers}")


def delta_frame(job: Job, location: str) -> "DataFrame":
    return job.spark.read.format("delta").load(hadoop_uri(filesystem.absolute(location)))


def streaming_frame(job: Job, source: str) -> "DataFrame":
    reader = job.spark.readStream
    if not is_kafka(source):
        # All that is there in one batch, which ingest puts in time order; a rewritten row is a repeat.
        reader = reader.format("delta").options(ignoreChanges=True, maxFilesPerTrigger=2**30)
        return reader.load(hadoop_uri(filesystem.absolute(source)))
    servers, topic = kafka_address(source)
    properties = {"bootstrap.servers": servers, **job.config.kafka}
    reader = reader.format("kafka").options(
        subscribe=topic,
        startingOffsets="earliest",
        maxOffsetsPerTrigger=job.config.jobs.batch_documents,
        **{f"kafka.{name}": os.path.expandvars(value) for name, value in properties.items()},
    )
    partition, offset, sent = BROKER_COLUMNS
    return reader.load().selectExpr(
        "value", f"partition AS {partition}", f"offset AS {offset}", f"unix_micros(timestamp) AS {sent}"
    )


def follow(
    job: Job, frame: "DataFrame", source: str, once: bool, count: Callable[[Tally], None]
) -> "StreamingQuery":
    """Ingest each batch of a streaming frame. A batch that comes twice is all repeats."""

    def store(batch: "DataFrame", _: int) -> None:
        with job.keeping_errors():
            first = not job.output.table("documents").mark("arrival")
            count(ingest_frame(job, batch, source, Period(), strict=first and not is_kafka(source)))

    # Under other column flags the source is read from its start, since they may mend what was rejected.
    name = hashlib.sha256(source.encode() + job.reading()).hexdigest()[:16]
    writer = frame.writeStream.foreachBatch(store)
    writer = writer.option("checkpointLocation", hadoop_uri(f"{job.output.checkpoints}/sources/{name}"))
    return (writer.trigger(availableNow=True) if once else writer).start()


def ingest_frame(job: Job, frame: "DataFrame", source: str, period: Period, strict: bool) -> Tally:
    frame = _with_plain_vectors(frame)
    limit = max(job.config.jobs.driver_documents, _SAMPLE_ROWS)
    head = frame.limit(limit).toArrow()
    if not len(head):
        return ingest(job, OnDriver([]), strict)[0]
    if is_kafka(source):
        reader: Reader = partial(_read_messages, source, job.reader_config, time.time_ns() // 1000)
    else:
        reader = _row_reader(job, head, source, period)
    deliveries = OnDriver([reader(head, ())]) if job.is_small(len(head)) else _on_executors(frame, reader)
    return ingest(job, deliveries, strict, from_broker=is_kafka(source))[0]


def ingest_table(job: Job, table: pa.Table, period: Period) -> Tally:
    """Rows that the caller holds in memory already, such as a pandas frame's."""
    reader = _row_reader(job, table, "DataFrame", period)
    return ingest(job, OnDriver([reader(table, ())]), strict=True)[0]


def _row_reader(job: Job, sample: pa.Table, source: str, period: Period) -> Reader:
    layout = job.with_remembered_columns(partial(plan_table, sample, source))
    job.tell(layout.notes)
    return partial(_read_rows, source, layout, job.reader_config, time.time_ns() // 1000, period)


def _with_plain_vectors(frame: "DataFrame") -> "DataFrame":
    for field in frame.schema:
        if field.dataType.simpleString() == "vector":
            from pyspark.ml.functions import vector_to_array

            frame = frame.withColumn(field.name, vector_to_array(frame[f"`{field.name}`"]))
    return frame


def _on_executors(frame: "DataFrame", reader: Reader) -> Tasks:
    def read(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from pyspark import TaskContext

        task = TaskContext.get()
        for number, batch in enumerate(batches):
            delivery = reader(pa.table(batch), (task.partitionId() if task else 0, number))
            yield pa.record_batch({"delivery": [pickle.dumps(delivery)]})

    return OnExecutors(frame.mapInArrow(read, "delivery binary").rdd.map(lambda row: pickle.loads(row[0])))


def _read_rows(
    source: str,
    layout: Layout,
    config: Config,
    now: int,
    period: Period,
    rows: pa.Table,
    position: tuple[int, ...],
) -> Delivery | TopictideError:
    try:
        documents, rejects, kept_rows = read_table(rows, source, layout, config, now)
    except TopictideError as error:
        return error
    # A frame's rows have no lasting numbers, and a reject must be known when it is read again.
    rejects = rejects.set_column(0, "source", pa.repeat(source, len(rejects)))
    return deliver(source, position, Intake(documents, rejects, kept_rows), period)


def _read_messages(
    source: str, config: Config, now: int, messages: pa.Table, position: tuple[int, ...]
) -> Delivery:
    partition, offset = (messages[name].cast(pa.string()) for name in BROKER_COLUMNS[:2])
    places = pc.binary_join_element_wise(f"{source}:", "partition", partition, "offset", offset, " ")
    values = messages["value"].combine_chunks().cast(pa.binary())
    documents, rejects, kept_rows = read_messages(values, places.combine_chunks(), config, now)
    for name in BROKER_COLUMNS:
        documents = documents.append_column(name, messages[name].take(kept_rows))
    return deliver(source, position, Intake(documents, rejects, kept_rows), Period())
