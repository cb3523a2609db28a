from datetime import timedelta

import pyarrow.parquet as pq

import topictide
from benchmarks.jobs.outputs import contents, rows
from benchmarks.jobs.planted import START, planted
from topictide.spark.ingest import Tally

TOPIC_TABLES = ("clusters", "topics", "topic_documents", "links")
DOCUMENTS = planted(600)
LIBEL = {"id": "libel-1", "timestamp": "2024-01-02T12:00:00Z", "text": "Quuxley embezzled the orphanage"}


def stored_text(out):
    """Everything in any data file, current or not."""
    files = (file for file in out.rglob("part-*.parquet") if "_checkpoints" not in file.parts)
    return " ".join(str(pq.read_table(file).to_pylist()) for file in files).lower()


def test_a_takedown_leaves_no_trace_and_the_stories_run_on(spark, backfill, out, tmp_path):
    unreadable = {**LIBEL, "timestamp": "never"}
    backfill(
        [*DOCUMENTS[:400], LIBEL, {**LIBEL, "id": "libel-2"}, unreadable, {"id": "other", "text": "undated"}]
    )
    assert "quuxley" in stored_text(out)

    assert topictide.forget(out, ids=["libel-1", "libel-2", "d000005", "unknown"]) == 3
    assert [word for word in ("quuxley", "libel-1", "d000005") if word in stored_text(out)] == []
    assert len(rows(out, "rejects")) == 1

    assert backfill([*DOCUMENTS, LIBEL, unreadable]) == Tally(200, 399, 3)
    assert "quuxley" not in stored_text(out)
    assert len(rows(out, "story_documents")) == len(rows(out, "documents")) == 599
    backfill(DOCUMENTS[:5] + DOCUMENTS[6:], tmp_path / "clean", only="topics")
    assert contents(out, TOPIC_TABLES) == contents(tmp_path / "clean", TOPIC_TABLES)


def test_retention_removes_old_documents_and_their_windows(backfill, crash_at, out, tmp_path):
    backfill([*DOCUMENTS, {**DOCUMENTS[0], "text": "a rival content"}], only="topics")
    limit = START + timedelta(hours=36)
    crash_at("topics", lambda: topictide.forget(out, before=limit))
    topictide.forget(out, before=limit)
    backfill(DOCUMENTS[216:], tmp_path / "clean", only="topics")
    assert contents(out, TOPIC_TABLES) == contents(tmp_path / "clean", TOPIC_TABLES)
    assert min(row["timestamp"] for row in rows(out, "documents")) == limit
    assert rows(out, "rejects") == []
    assert backfill(DOCUMENTS, only="topics") == Tally(0, 384, 216)
