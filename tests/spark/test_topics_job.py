from collections import Counter
from datetime import date, timedelta

import pytest

import topictide
from benchmarks.jobs.outputs import contents, rows
from benchmarks.jobs.planted import START, planted, write_lines
from topictide.errors import TopictideError

TABLES = ("clusters", "topics", "topic_documents", "links")
DOCUMENTS = planted(720)  # five days


def windows_computed(out):
    counts = [row for row in rows(out, "metrics") if (row["scope"], row["name"]) == ("topics", "windows")]
    return [row["value"] for row in sorted(counts, key=lambda row: row["timestamp"])]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    topictide.backfill(
        write_lines(folder / "in.jsonl", DOCUMENTS), folder / "out", window="day", only="topics"
    )
    return contents(folder / "out", TABLES)


def test_planted_stories_are_linked_topics_in_each_window(expected):
    assert set(Counter(topic["window_start"] for topic in expected["topics"]).values()) == {6}
    assert len(expected["links"]) == 6 * 4


def test_periods_in_any_order_give_the_same_topics_and_only_new_work(expected, tmp_path, out):
    file = write_lines(tmp_path / "in.jsonl", DOCUMENTS)
    for since, until in [
        ("2024-01-04", None),
        (None, "2024-01-02"),
        ("2024-01-02", "2024-01-04"),
        (None, None),
    ]:
        topictide.backfill(file, out, window="day", only="topics", since=since, until=until)
    assert contents(out, TABLES) == expected
    assert windows_computed(out) == [2, 1, 2]


def test_a_late_document_has_only_its_own_window_clustered_again(expected, backfill, out):
    backfill(DOCUMENTS[:300] + DOCUMENTS[320:], only="topics")
    backfill(DOCUMENTS[300:320], only="topics")
    assert contents(out, TABLES) == expected
    assert windows_computed(out) == [5, 1]


@pytest.mark.parametrize("table", [*TABLES, "windows"])
def test_a_crash_between_two_commits(table, expected, crash_at, backfill, out):
    backfill(DOCUMENTS[:400], only="topics")
    crash_at(table, lambda: backfill(DOCUMENTS[400:], only="topics"))
    backfill(DOCUMENTS[400:], only="topics")
    assert contents(out, TABLES) == expected


def test_matching_split_over_tasks_gives_the_same_topics(spark, backfill, out, tmp_path):
    backfill(DOCUMENTS, only="topics", window="year")
    split = {"driver_documents": 0, "split_window_above": 100}
    backfill(DOCUMENTS, tmp_path / "split", only="topics", window="year", jobs=split)
    assert contents(tmp_path / "split", TABLES) == contents(out, TABLES)


def test_no_link_crosses_an_empty_window(backfill, out):
    backfill(DOCUMENTS[:144] + DOCUMENTS[288:432], only="topics")
    assert (len(rows(out, "topics")), rows(out, "links")) == (12, [])


def test_window_sizes_may_differ_by_period(backfill, out):
    backfill(DOCUMENTS, only="topics", window="week", periods=[{"since": date(2024, 1, 4), "window": "day"}])
    spans = {(topic["window_start"] - START, topic["window_end"] - START) for topic in rows(out, "topics")}
    assert spans == {(timedelta(start), timedelta(end)) for start, end in [(0, 3), (3, 4), (4, 5)]}
    assert len(rows(out, "links")) == 12


def test_a_contradicting_setting_is_refused_by_name_and_rebuild_applies_it(expected, backfill, out):
    backfill(DOCUMENTS, only="topics", window="week")
    with pytest.raises(TopictideError, match=r"window = 'week', not 'day'.*rebuild"):
        backfill(DOCUMENTS, only="topics", window="day")
    topictide.rebuild(out, only="topics", window="day")
    assert contents(out, TABLES) == expected
    assert backfill(DOCUMENTS, only="topics", window=None).repeats == len(DOCUMENTS)


def test_an_interrupted_rebuild_is_finished_by_the_next(expected, crash_at, backfill, out):
    backfill(DOCUMENTS, only="topics", window="week")
    crash_at("topics", lambda: topictide.rebuild(out, only="topics", window="day"))
    with pytest.raises(TopictideError, match=r"rebuild .* unfinished"):
        backfill(DOCUMENTS, only="topics")
    topictide.rebuild(out, only="topics")
    assert contents(out, TABLES) == expected
