import json
import os
import threading
from contextlib import contextmanager

import pytest

import topictide
from benchmarks.jobs.broker import PASSWORD, login, running_broker
from benchmarks.jobs.outputs import contents, count, rows, wait_until
from benchmarks.jobs.planted import planted, write_lines
from topictide.errors import BusyError, JobFailedError
from topictide.spark.ingest import Tally
from topictide.spark.job import in_background

DOCUMENTS = planted(600)

pytestmark = pytest.mark.usefixtures("spark")


@contextmanager
def streaming(source, out, **settings):
    """Yields a function that waits for a condition while the stream runs."""
    stop = threading.Event()
    job = in_background(lambda: topictide.stream(source, out, window="day", stop=stop, **settings))

    def until(condition):
        wait_until(lambda: job.done() or condition())
        assert not job.done(), job.exception()

    try:
        yield until
    finally:
        stop.set()
        job.result()


def test_dropped_files_become_stories_and_topics_and_a_restart_carries_on(backfill, tmp_path, out):
    folder = tmp_path / "in"
    folder.mkdir()
    with streaming(folder, out, jobs={"refresh_seconds": 3600}) as until:
        write_lines(folder / "0.jsonl", DOCUMENTS[:100])
        until(lambda: count(out, "story_documents") == 100 and count(out, "topics") == 6)
        os.utime(write_lines(folder / "1.jsonl", DOCUMENTS[100:400]), (0, 0))  # Spark's source would skip it
        until(lambda: count(out, "story_documents") == 400 and count(out, "topics") == 12)
        assert max(topic["window_start"].day for topic in rows(out, "topics")) == 2  # the third day is open
    write_lines(folder / "2.jsonl", DOCUMENTS[400:])
    assert topictide.stream(folder, out, once=True) == Tally(200)
    backfill(DOCUMENTS, tmp_path / "whole")
    assert contents(out) == contents(tmp_path / "whole")


def test_other_jobs_and_bad_files_beside_a_running_stream(backfill, tmp_path, out):
    folder = write_lines(tmp_path / "in" / "0.jsonl", DOCUMENTS[:200]).parent
    with streaming(folder, out) as until:
        until(lambda: count(out, "story_documents") == 200)
        with pytest.raises(BusyError):
            topictide.stream(folder, out, once=True)

        (folder / "wrong.csv").write_text("price,weight\n1,2\n")
        line = json.dumps(DOCUMENTS[200]) + "\n"
        with (folder / "slow.jsonl").open("w", buffering=1) as slow:
            slow.write(line[:30])
            slow.flush()
            write_lines(folder / "1.jsonl", DOCUMENTS[201:210])
            until(lambda: count(out, "documents") == 209)
            slow.write(line[30:])
        until(lambda: count(out, "story_documents") == 210 and count(out, "rejects"))

        backfill([{**row, "author": "Ada"} for row in DOCUMENTS[210:400]])
        assert count(out, "story_documents") == 400
        topictide.maintain(out, jobs={"keep_hours": 0})
        assert topictide.forget(out, ids=["d000003"]) == 1
        write_lines(folder / "2.jsonl", DOCUMENTS[400:])
        until(lambda: count(out, "story_documents") == 599)
    assert [reject["source"] for reject in rows(out, "rejects")] == [str(folder / "wrong.csv")]
    assert {row["doc_id"] for row in rows(out, "story_documents")} == {
        row["id"] for row in rows(out, "documents")
    }


def test_a_delta_table_is_followed_through_appends_and_rewrites(spark, tmp_path, out):
    table = str(tmp_path / "table")

    def append(documents):
        spark.createDataFrame(documents).write.format("delta").mode("append").save(table)

    append(DOCUMENTS[:100])
    assert topictide.stream(table, out, once=True, window="day", only="topics") == Tally(100)
    append(DOCUMENTS[100:200])
    spark.sql(f"DELETE FROM delta.`{table}` WHERE id = 'd000001'")
    assert topictide.stream(table, out, once=True, only="topics").documents == 100
    assert count(out, "documents") == 200


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with running_broker(tmp_path_factory.mktemp("kafka")) as running:
        yield running


def test_kafka_messages_arrive_in_their_order_wherever_batches_are_cut(broker, tmp_path, out):
    disordered = [*DOCUMENTS[100:200], *DOCUMENTS[:100], *DOCUMENTS[200:300]]
    broker.send("news", [*disordered[:150], b"{broken", b"\xff\xfe"])
    with streaming(broker.source("news"), out) as until:
        until(lambda: count(out, "story_documents") == 150)
        broker.send("news", [*disordered[150:], disordered[0]])
        until(lambda: count(out, "story_documents") == 300)
    topictide.stream(broker.source("news"), out, once=True)
    in_order = sorted(rows(out, "documents"), key=lambda row: row["arrival"])
    assert [row["id"] for row in in_order] == [row["id"] for row in disordered]
    assert [reject["source"][-10:] for reject in rows(out, "rejects")] == ["offset 150", "offset 151"]

    topictide.stream(
        broker.source("news"), tmp_path / "whole", once=True, window="day", jobs={"driver_documents": 0}
    )
    assert contents(out) == contents(tmp_path / "whole")


def test_kafka_credentials_are_used_and_never_stored_or_shown(broker, out, monkeypatch):
    broker.send("private", DOCUMENTS[:20])
    source, settings = broker.source("private", secure=True), {"once": True, "only": "topics"}
    with pytest.raises(JobFailedError, match=r"(?i)authentication") as failure:
        topictide.stream(source, out, kafka=login("wrong-secret"), **settings)
    assert "wrong-secret" not in str(failure.value)

    monkeypatch.setenv("KAFKA_SECRET", PASSWORD)
    assert topictide.stream(source, out, kafka=login("${KAFKA_SECRET}"), **settings) == Tally(20)
    stored = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert b"PlainLoginModule" not in stored
    assert PASSWORD.encode() not in stored
