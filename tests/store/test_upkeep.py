from datetime import timedelta

import pytest
from deltalake import DeltaTable

import topictide
from benchmarks.jobs.outputs import contents, rows
from benchmarks.jobs.planted import START, planted, write_lines
from topictide.store.output import Output
from topictide.store.status import status

TABLES = ("documents", "clusters", "topics", "topic_documents", "links")


def backfill(tmp_path, name, documents):
    topictide.backfill(write_lines(tmp_path / name, documents), tmp_path / "out", window="day", only="topics")
    return tmp_path / "out"


def files_on_disk(out, name):
    return len(list((out / name).glob("*.parquet")))


def test_compaction_and_vacuum_keep_every_row(tmp_path):
    for part in range(4):
        out = backfill(tmp_path, f"{part}.jsonl", planted(150, part, first=150 * part))
    before = contents(out, ("documents", "clusters", "topic_documents", "links"))
    planned = topictide.maintain(out, dry_run=True, jobs={"keep_hours": 0})
    assert planned.merged_files["documents"] == 3
    assert files_on_disk(out, "documents") == 4

    topictide.maintain(out)
    assert (len(DeltaTable(out / "documents").file_uris()), files_on_disk(out, "documents")) == (1, 5)
    topictide.maintain(out, jobs={"keep_hours": 0})
    assert files_on_disk(out, "documents") == 1
    assert contents(out, before) == before


def test_jobs_keep_files_few_by_themselves(tmp_path):
    for part in range(36):
        out = backfill(tmp_path, f"{part}.jsonl", planted(2, part, first=2 * part))
    assert len(rows(out, "documents")) == 72
    assert all(len(DeltaTable(out / name).file_uris()) < 34 for name in (*TABLES, "metrics"))

    topictide.maintain(out, jobs={"keep_commits": 10})
    assert (
        len(list((out / "metrics/_delta_log").glob("*.json"))) <= 60 < DeltaTable(out / "metrics").version()
    )
    assert len(rows(out, "metrics")) > 400


def test_collected_topics_are_hidden_until_late_data_brings_them_back(tmp_path):
    out = backfill(tmp_path, "days.jsonl", planted(144 * 6))
    strict = {"topics": {"garbage": {"min_specificity": 1e9, "short_trend": 10, "old_days": 2}}}
    everything = len(rows(out, "topics"))
    assert topictide.maintain(out, dry_run=True, **strict).hidden_topics > 0
    assert not any(topic["hidden"] for topic in rows(out, "topics"))

    hidden_count = topictide.maintain(out, **strict).hidden_topics
    hidden = [topic for topic in rows(out, "topics") if topic["hidden"]]
    assert (len(hidden), len(rows(out, "topics"))) == (hidden_count, everything)
    assert hidden_count < everything
    assert topictide.maintain(out, **strict).hidden_topics == 0

    day = hidden[0]["window_start"]
    backfill(tmp_path, "late.jsonl", planted(60, seed=1, stories=1, start=day, first=5000, minutes=0))
    assert not any(topic["hidden"] for topic in rows(out, "topics") if topic["window_start"] == day)


def test_status_shows_lag_and_rejects(tmp_path):
    documents = planted(100)
    found = status(
        Output.open(backfill(tmp_path, "in.jsonl", [*documents, documents[0], {"text": "undated"}]))
    )
    assert (found.documents, found.lag_documents, found.stale_windows, found.repeats) == (100, 100, 0, 1)
    assert found.rejects == {"no time": 1}
    assert found.newest_document == START + timedelta(minutes=990)
    assert found.documents_per_second == pytest.approx(100 / 600, abs=0.01)
    assert not found.streaming
