"""Does ahead of time what the first job on a machine would wait for, and makes the JVM start sooner."""

import os
import shlex
import tempfile

import pyarrow as pa

import topictide
from topictide.spark import jars
from topictide.spark.java import can_archive_classes
from topictide.spark.session import class_archive

_TEXTS = [
    "Dockers strike over wages at the harbour",
    "Storm surge floods the coast road",
    "Council votes on the budget",
]


def prepare() -> None:
    """Run a small job, which fetches jars and compiles kernels, and keep the classes that Java loaded."""
    from pyspark import SparkContext

    archive = class_archive(jars.fetch(jars.DELTA))
    archive.unlink(missing_ok=True)
    draft = archive.with_suffix(f".{os.getpid()}")
    options = ["--driver-java-options", f"-XX:ArchiveClassesAtExit={draft}"] if can_archive_classes() else []
    os.environ["PYSPARK_SUBMIT_ARGS"] = shlex.join([*options, "pyspark-shell"])
    rows = [
        {
            "id": number,
            "timestamp": 1_700_000_000 + 600 * number,
            "text": f"{_TEXTS[number % 3]} {number % 7}th",
        }
        for number in range(300)
    ]
    with tempfile.TemporaryDirectory() as out:
        topictide.backfill(pa.Table.from_pylist(rows), out, window="day", jobs={"driver_documents": 0})
    # The archive is written as the JVM exits, which it does when its input closes.
    jvm = SparkContext._gateway.proc  # type: ignore[union-attr]
    SparkContext.getOrCreate().stop()
    jvm.stdin.close()
    if jvm.wait() == 0 and draft.exists():
        draft.replace(archive)
