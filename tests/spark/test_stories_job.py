import random
import shutil
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

import topictide
from benchmarks.jobs.outputs import contents, rows
from benchmarks.jobs.planted import START, planted, write_lines
from topictide.errors import TopictideError
from topictide.store.files import Change
from topictide.store.output import Output

TABLES = ("story_documents", "story_events")
DOCUMENTS = planted(600)

pytestmark = pytest.mark.usefixtures("spark")


@pytest.fixture(scope="module")
def expected(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    topictide.backfill(
        write_lines(folder / "in.jsonl", DOCUMENTS), folder / "out", window="day", only="stories"
    )
    return contents(folder / "out", TABLES)


def test_planted_stories_are_recovered(expected):
    label = {document["id"]: document["labels"][0] for document in DOCUMENTS}
    largest = Counter(
        (row["story_id"], label[row["doc_id"]]) for row in expected["story_documents"]
    ).most_common(6)
    assert len({story for (story, _), _ in largest}) == len({label for (_, label), _ in largest}) == 6
    assert sum(size for _, size in largest) > 0.9 * len(DOCUMENTS)


def test_shuffled_input_arrives_in_time_order_in_bounded_batches(expected, backfill, out, monkeypatch):
    monkeypatch.setattr("topictide.spark.admission.FILE_ROWS", 50)
    monkeypatch.setattr("topictide.spark.stories_job.FILE_ROWS", 50)
    backfill(
        random.Random(0).sample(DOCUMENTS, len(DOCUMENTS)), only="stories", jobs={"batch_documents": 200}
    )
    assert contents(out, TABLES) == expected
    batches = [
        row["value"]
        for row in rows(out, "metrics")
        if (row["scope"], row["name"]) == ("stories", "documents")
    ]
    assert len(batches) >= 3
    assert max(batches) <= 200


def test_stories_begun_after_backfills_in_any_order_are_in_time_order(expected, backfill, out):
    backfill(DOCUMENTS[300:], only="topics")
    backfill(DOCUMENTS[:300])
    assert contents(out, TABLES) == expected


def test_a_crash_before_each_table_and_a_lost_commit_change_nothing(expected, crash_at, backfill, out):
    for end, table in [(100, "stories"), (200, "story_events"), (300, "subtopics"), (400, "story_documents")]:
        crash_at(table, lambda end=end: backfill(DOCUMENTS[:end], only="stories"))
    backfill(DOCUMENTS[:500], only="stories")
    for log in ("commits", "offsets"):
        last = max((out / "_checkpoints/stories" / log).glob("[0-9]*"), key=lambda file: int(file.stem))
        for file in last.parent.glob(f"*{last.stem}*"):
            file.unlink()
    backfill(DOCUMENTS, only="stories")
    assert contents(out, TABLES) == expected
    assert max(Counter((row["story_id"], row["revision"]) for row in rows(out, "stories")).values()) == 1


def test_a_deleted_checkpoint_is_made_again_or_the_job_says_how(expected, backfill, out):
    backfill(DOCUMENTS[:200], only="stories")
    shutil.rmtree(out / "_checkpoints")
    backfill(DOCUMENTS, only="stories")
    assert contents(out, TABLES) == expected

    topictide.maintain(out, jobs={"keep_hours": 0})
    shutil.rmtree(out / "_checkpoints")
    with pytest.raises(TopictideError, match=r"checkpoint is gone.*rebuild"):
        topictide.stream(out.parent / "in-1.jsonl", out, once=True)
    topictide.rebuild(out, only="stories")
    assert contents(out, TABLES) == expected


def test_upkeep_keeps_the_commits_that_the_stories_have_yet_to_read(expected, backfill, out):
    for end in (100, 200, 300):
        backfill(DOCUMENTS[:end], only="stories")
    backfill(DOCUMENTS[:400], only="topics")
    backfill(DOCUMENTS, only="topics")
    for number in range(70):
        Output.open(out).table("documents").commit(Change(), {"idle": number})
    topictide.maintain(out, jobs={"keep_commits": 10, "keep_hours": 0})
    backfill(DOCUMENTS, only="stories")
    assert contents(out, TABLES) == expected


def test_documents_past_the_lateness_limit_are_counted_and_reach_the_next_rebuild(backfill, out):
    old = planted(50, start=START - timedelta(days=400), first=1000)
    backfill(DOCUMENTS, only="stories")
    events = rows(out, "story_events")
    backfill(old, only="stories")
    assert Counter(row["status"] for row in rows(out, "story_documents")) == {"assigned": 600, "late": 50}
    assert rows(out, "story_events") == events
    topictide.rebuild(out, only="stories")
    assert Counter(row["status"] for row in rows(out, "story_documents")) == {"assigned": 650}


def test_feeds_never_mix_and_old_dates_survive(backfill, out):
    documents = planted(200, start=datetime(1500, 1, 1, tzinfo=UTC))
    backfill([{**row, "desk": desk} for row in documents for desk in ("uk", "us")], feed_column="desk")
    assigned = rows(out, "story_documents")
    assert len(assigned) == 400
    assert min(row["timestamp"] for row in assigned) == datetime(1500, 1, 1, tzinfo=UTC)
    for table, column in [("story_documents", "story_id"), ("topics", "topic_id")]:
        uk, us = ({row[column] for row in rows(out, table) if row["feed"] == desk} for desk in ("uk", "us"))
        assert len(uk) == len(us) >= 6
        assert not uk & us


def test_an_edit_keeps_its_place_in_the_stories(expected, backfill, out):
    backfill(DOCUMENTS[:300], only="stories", edits="replace")
    backfill([{**DOCUMENTS[10], "text": "quite other words"}, *DOCUMENTS[300:]], only="stories")
    assert contents(out, TABLES) == expected


def test_vectors_and_brought_sentiment_reach_the_stories(backfill, out):
    generator = random.Random(0)
    points = [
        {
            "id": row["id"],
            "timestamp": row["timestamp"],
            "mood": 0.5,
            "x.y": [generator.gauss(50 * (number % 2), 1) for _ in range(4)],
        }
        for number, row in enumerate(DOCUMENTS)
    ]
    backfill(points, only="stories", vector_column="x.y", sentiment_column="mood")
    late = [row for row in rows(out, "story_documents") if row["doc_id"] > "d000300"]
    even, odd = (
        Counter(row["story_id"] for row in late if int(row["doc_id"][1:]) % 2 == side) for side in (0, 1)
    )
    assert not even.keys() & odd.keys()
    assert min(max(even.values()), max(odd.values())) > 120
    assert {row["sentiment"] for row in late} == {0.5}


def test_a_query_filters_the_stories_only_and_survives_a_restart(backfill, out, tmp_path):
    term = DOCUMENTS[0]["text"].split()[0]
    backfill(DOCUMENTS, tmp_path / "whole", only="stories", query=term)
    backfill(DOCUMENTS[:350], only="stories", query=term)
    with pytest.raises(TopictideError, match=r"query\.terms"):
        backfill(DOCUMENTS, only="stories", query="storm")
    backfill(DOCUMENTS, only="stories")
    assert contents(out, (*TABLES, "queries")) == contents(tmp_path / "whole", (*TABLES, "queries"))
    statuses = Counter(row["status"] for row in rows(out, "story_documents"))
    assert statuses.total() == len(rows(out, "documents")) == 600
    assert 40 < statuses["assigned"] < 150
