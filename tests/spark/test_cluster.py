"""Separate executors that have only Python, and an output in an S3-compatible store."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import boto3
import pytest
from moto.server import ThreadedMotoServer

import topictide
from benchmarks.jobs.outputs import contents, rows
from benchmarks.jobs.planted import planted, write_lines
from topictide.spark import jars
from topictide.spark.java import java_home
from topictide.store.output import Output

DOCUMENTS = [{**row, "desk": ("uk", "us")[number % 2]} for number, row in enumerate(planted(600))]
FLAGS = ["--window", "day", "--feed-column", "desk", "--set", "jobs.driver_documents=0"]


@pytest.fixture(scope="module")
def local_run(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    file = write_lines(folder / "in.jsonl", DOCUMENTS)
    topictide.backfill(file, folder / "out", window="day", feed_column="desk")
    return file, contents(folder / "out")


def run(*command, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYSPARK_")}
    done = subprocess.run(
        list(map(str, command)), env=inherited | environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_executors_get_the_code_and_give_local_modes_tables(local_run, tmp_path, out):
    file, expected = local_run
    venv.create(tmp_path / "bare")
    home = tmp_path / "spark"  # executors write under it
    home.mkdir()
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(jars.spark_home() / part)
    run(
        *(sys.executable, "-m", "topictide.spark.submit", "--master", "local-cluster[2,1,1024]"),
        *(
            "--conf",
            "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
            "--conf",
            "spark.ui.enabled=false",
        ),
        *("--", "backfill", file, "--out", out, *FLAGS, "--set", "jobs.feed_partitions=2"),
        PYSPARK_PYTHON=str(tmp_path / "bare/bin/python"),
        PYTHONHASHSEED="7",
        SPARK_HOME=str(home),
        SPARK_LOCAL_IP="127.0.0.1",
    )
    assert len(list(home.glob("work/*/*/topictide-code"))) == 2
    assert contents(out) == expected


def test_a_job_file_runs_under_plain_spark_submit(local_run, out):
    file, expected = local_run
    run(
        *(jars.spark_home() / "bin/spark-submit", "--jars", ",".join(map(str, jars.fetch(jars.DELTA)))),
        *("--driver-java-options", "-XX:TieredStopAtLevel=1", "--conf", "spark.ui.enabled=false"),
        *(Path(__file__).parents[2] / "jobs/backfill.py", file, "--out", out, *FLAGS, "--only", "topics"),
        JAVA_HOME=str(java_home()),
        PYSPARK_PYTHON=sys.executable,
        SPARK_HOME=str(jars.spark_home()),
        SPARK_LOCAL_IP="127.0.0.1",
    )
    assert rows(out, "topics") == expected["topics"]


@pytest.fixture
def bucket(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings = {
        "AWS_ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()),
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_REGION": "us-east-1",
        "AWS_ALLOW_HTTP": "true",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    client = boto3.client("s3")
    client.create_bucket(Bucket="news")
    yield client
    server.stop()


def test_input_and_output_in_an_object_store(local_run, bucket):
    file, expected = local_run
    bucket.upload_file(str(file), "news", "in/0.jsonl")
    command = (sys.executable, "-m", "topictide")
    run(
        *command,
        "stream",
        "s3://news/in",
        "--once",
        "--out",
        "s3a://news/out",
        *FLAGS[:4],
        "--set",
        "jobs.feed_partitions=1",
    )
    assert contents("s3://news/out") == expected
    topictide.maintain("s3://news/out", dry_run=True)
    assert topictide.open("s3://news/out").report() == "s3://news/out/report.html"
    assert Output.open("s3://news/out").config.window == "day"
