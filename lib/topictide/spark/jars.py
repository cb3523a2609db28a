"""Fetches jars from Maven once, with the Ivy that comes with Spark."""

import hashlib
import logging
import os
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from topictide.cache import cache_folder
from topictide.errors import TopictideError
from topictide.spark.java import java_home

log = logging.getLogger(__name__)

# Each list is complete: what else these depend on is among Spark's own jars.
DELTA = (
    "io.delta:delta-spark_4.2_2.13:4.4.1",
    "io.delta:delta-storage:4.4.1",
    "io.delta:delta-kernel-api:4.4.1",
    "io.delta:delta-kernel-defaults:4.4.1",
    "io.delta:delta-kernel-unitycatalog:4.4.1",
)
KAFKA = (
    "org.apache.spark:spark-sql-kafka-0-10_2.13:4.2.0",
    "org.apache.spark:spark-token-provider-kafka-0-10_2.13:4.2.0",
    "org.apache.kafka:kafka-clients:3.9.2",
    "org.apache.commons:commons-pool2:2.13.1",
)
S3 = (
    "org.apache.hadoop:hadoop-aws:3.5.0",
    "software.amazon.awssdk:bundle:2.35.4",
    "software.amazon.s3.analyticsaccelerator:analyticsaccelerator-s3:1.3.1",
)


def spark_home() -> Path:
    """The Spark inside the pyspark package, which the jars above are chosen for."""
    package = find_spec("pyspark")
    assert package and package.origin
    return Path(package.origin).parent


def fetch(coordinates: Sequence[str], transitive: bool = False) -> list[Path]:
    folder = cache_folder("jars") / hashlib.sha256(repr((coordinates, transitive)).encode()).hexdigest()[:16]
    if not folder.exists():
        log.info("Fetching %s from Maven, once", coordinates[0])
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _retrieve(coordinates, transitive, Path(scratch))
            with suppress(OSError):  # another job got there first
                Path(scratch, "jars").rename(folder)
    return sorted(folder.glob("*.jar"))


def _retrieve(coordinates: Sequence[str], transitive: bool, scratch: Path) -> None:
    dependency = '<dependency org="{}" name="{}" rev="{}" conf="default->default" transitive="{}"/>'
    dependencies = "".join(
        dependency.format(*each.split(":"), str(transitive).lower()) for each in coordinates
    )
    module = scratch / "ivy.xml"
    module.write_text(
        '<ivy-module version="2.0"><info organisation="topictide" module="jars"/>'
        f"<dependencies>{dependencies}</dependencies></ivy-module>"
    )
    command: list[str | Path] = [
        java_home() / "bin" / "java",
        "-jar",
        next((spark_home() / "jars").glob("ivy-*.jar")),
    ]
    command += [
        "-ivy",
        module,
        "-cache",
        scratch / "cache",
        "-retrieve",
        scratch / "jars/[artifact]-[revision].[ext]",
    ]
    if settings := os.environ.get("TOPICTIDE_IVY_SETTINGS"):
        command += ["-settings", settings]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = next(
            (line.strip(" \t:") for line in done.stdout.splitlines() if "not found" in line), "Ivy failed"
        )
        raise TopictideError(
            f"cannot fetch jars from Maven ({cause}); TOPICTIDE_IVY_SETTINGS can name a mirror"
        )
