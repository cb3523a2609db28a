"""Starts Spark, on this machine or as the options for spark-submit say."""

import atexit
import hashlib
import os
import shlex
import sys
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from topictide.cache import cache_folder
from topictide.errors import TopictideError
from topictide.spark import jars
from topictide.spark.java import java_home

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

_HERE = Path(__file__).parent

# The JVM only schedules and moves bytes: its optimising compiler would take a core from the kernels.
# It holds little for long, so its heap is kept close to that.
_LOCAL_JAVA_OPTIONS = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m -Xlog:disable "
    "-XX:+UseSerialGC -Xms256m -Xmn96m -XX:MinHeapFreeRatio=20 -XX:MaxHeapFreeRatio=40"
)

_FLAG_SETTINGS = {"--master": "spark.master", "--jars": "spark.jars", "--archives": "spark.archives"}


def get_session(locations: Iterable[str] = ()) -> "SparkSession":
    """The running session, or a new one that can read Delta and reach `locations`."""
    return session_of(get_context(locations))


def session_of(context: "SparkContext") -> "SparkSession":
    from pyspark.sql import SparkSession

    return SparkSession.getActiveSession() or SparkSession(context)


def get_context(locations: Iterable[str] = ()) -> "SparkContext":
    """Enough to run tasks, and ready seconds before a session."""
    from pyspark import SparkConf, SparkContext

    if SparkContext._active_spark_context is not None:
        return SparkContext.getOrCreate()
    if "PYSPARK_GATEWAY_PORT" in os.environ:  # spark-submit has started the JVM, and settled its options
        SparkContext._ensure_initialized()
        settings = SparkConf()
        for key, value in _default_settings().items():
            settings.setIfMissing(key, value)
        return SparkContext.getOrCreate(settings)
    options = shlex.split(os.environ.get("PYSPARK_SUBMIT_ARGS", "").removesuffix("pyspark-shell"))
    prepare_environment(options)
    os.environ["PYSPARK_SUBMIT_ARGS"] = shlex.join([*submit_options(options, locations), "pyspark-shell"])
    context = SparkContext.getOrCreate()
    if not is_local(options):  # a cluster takes a driver that just exits for one that has failed
        atexit.register(context.stop)
    return context


def prepare_environment(options: list[str]) -> None:
    os.environ.setdefault("SPARK_HOME", str(jars.spark_home()))
    if is_local(options):
        os.environ.update(
            SPARK_HOME=str(jars.spark_home()), SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable
        )
    os.environ["JAVA_HOME"] = str(java_home())


def streaming_session(spark: "SparkSession", partitions: int, chunk_rows: int) -> "SparkSession":
    """A session for the stories query alone, so that a caller's own keeps its settings."""
    if "DeltaSparkSessionExtension" not in (spark.conf.get("spark.sql.extensions", "") or ""):
        raise TopictideError(
            "the stories need a Spark session with Delta; topictide.spark.session.get_session makes one"
        )
    session = spark.newSession()
    defaults = _read_settings("spark-defaults.conf").items()
    given = spark.sparkContext.getConf()
    for key, value in defaults:
        if key.startswith("spark.sql.streaming.") and not given.contains(key):
            session.conf.set(key, value)
    session.conf.set("spark.sql.shuffle.partitions", partitions)
    session.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", chunk_rows)
    return session


def is_local(options: list[str]) -> bool:
    return _given(options).get("spark.master", "local").partition("[")[0] == "local"


def submit_options(options: list[str], locations: Iterable[str], remote_driver: bool = False) -> list[str]:
    """A user's options for spark-submit, with the defaults, jars and code that the jobs need."""
    schemes = {location.partition("://")[0] for location in locations}
    needed = jars.fetch(jars.DELTA)
    needed += jars.fetch(jars.KAFKA) if "kafka" in schemes else []
    needed += jars.fetch(jars.S3) if schemes & {"s3", "s3a"} else []
    settings = _default_settings()
    java_options = (
        "" if remote_driver else f"-Dlog4j2.configurationFile={(_HERE / 'log4j2.properties').as_uri()}"
    )
    if is_local(options):
        settings |= _read_settings("spark-local.conf")
        java_options += f" {_LOCAL_JAVA_OPTIONS}"
        if (archive := class_archive(needed)).exists():
            java_options += f' "-XX:SharedArchiveFile={archive}"'
        lists = {"spark.driver.extraClassPath": os.pathsep.join(map(str, needed))}
    else:
        from topictide.spark import shipping

        settings["spark.executorEnv.PYTHONPATH"] = settings["spark.yarn.appMasterEnv.PYTHONPATH"] = (
            shipping.EXECUTOR_PATH
        )
        settings["spark.pyspark.python"] = os.environ.get(
            "PYSPARK_PYTHON", "python{}.{}".format(*sys.version_info)
        )
        lists = {"spark.jars": ",".join(map(str, needed)), "spark.archives": ",".join(shipping.archives())}
    settings["spark.driver.defaultJavaOptions"] = java_options
    given = _given(options)
    for key, ours in lists.items():
        lists[key] = (os.pathsep if "ClassPath" in key else ",").join(filter(None, [ours, given.get(key)]))
    flags = [part for flag, key in _FLAG_SETTINGS.items() if key in lists for part in (flag, lists.pop(key))]
    # Of two values for one option, spark-submit takes the later.
    return [*_as_options(settings), *options, *_as_options(lists), *flags]


def class_archive(class_path: list[Path]) -> Path:
    """Where `topictide prepare` keeps the JVM's classes ready parsed. Java ignores a stale archive."""
    key = repr((java_home(), jars.spark_home(), class_path))
    return cache_folder("classes") / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.jsa"


def hadoop_uri(location: str) -> str:
    """A location as Spark must be given it."""
    return f"s3a{location.removeprefix('s3')}" if location.startswith("s3://") else location


def _given(options: list[str]) -> dict[str, str]:
    words = [
        part for option in options for part in (option.split("=", 1) if option.startswith("--") else [option])
    ]
    given = {}
    for flag, value in pairwise(words):
        if flag in ("--conf", "-c"):
            key, _, setting = value.partition("=")
            given[key] = setting
        elif flag in _FLAG_SETTINGS:
            given[_FLAG_SETTINGS[flag]] = value
    return given


def _as_options(settings: dict[str, str]) -> list[str]:
    return [part for key, value in settings.items() for part in ("--conf", f"{key}={value}")]


def _read_settings(name: str) -> dict[str, str]:
    lines = (line.split(maxsplit=1) for line in (_HERE / name).read_text().splitlines())
    return {words[0]: words[1] for words in lines if words and not words[0].startswith("#")}


def _default_settings() -> dict[str, str]:
    settings = _read_settings("spark-defaults.conf")
    # Point Hadoop at the S3 server that the environment names for Arrow and deltalake.
    if endpoint := os.environ.get("AWS_ENDPOINT_URL"):
        settings["spark.hadoop.fs.s3a.endpoint"] = endpoint
        settings["spark.hadoop.fs.s3a.endpoint.region"] = os.environ.get("AWS_REGION", "us-east-1")
        settings["spark.hadoop.fs.s3a.path.style.access"] = "true"
    return settings
