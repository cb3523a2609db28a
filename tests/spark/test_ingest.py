import json
import random
from datetime import UTC, datetime

import pandas as pd
import pytest
from chispa import assert_df_equality

import topictide
from benchmarks.jobs.outputs import contents, rows
from benchmarks.jobs.planted import planted, write_lines
from topictide.errors import TopictideError
from topictide.spark.ingest import Tally
from topictide.store.output import Output

ON_EXECUTORS = {"driver_documents": 0}


def post(id, text, timestamp="2024-01-01T10:00:00Z", **columns):
    return {"id": id, "timestamp": timestamp, "text": text, **columns}


def texts(out):
    return sorted(row["text"] for row in rows(out, "documents"))


def test_every_row_is_accounted_for_and_a_second_reading_adds_nothing(backfill, out, tmp_path):
    good = planted(90)
    bad = [post("far", "ahead", "2999-01-01"), {"id": "undated", "text": "when"}, "{broken"]
    rivals = [post("twice", "one content"), post("twice", "another content")]
    assert backfill([*good, *good[:5], *bad, *rivals], only="topics") == Tally(91, 5, 4)
    before = contents(out, ("documents", "rejects", "topics"))
    assert all(reject["source"] and reject["raw"] and reject["reason"] for reject in before["rejects"])

    assert topictide.backfill(tmp_path / "in-0.jsonl", out, only="topics") == Tally()
    (tmp_path / "in-0.jsonl").touch()
    assert topictide.backfill(tmp_path / "in-0.jsonl", out, only="topics") == Tally(0, 96, 4)
    assert contents(out, before) == before


def test_the_first_committed_content_stays_and_row_order_does_not_choose(backfill, out, tmp_path):
    rivals = [post("a", f"content {number}") for number in range(5)]
    backfill(rivals, only="topics")
    backfill(rivals[::-1], tmp_path / "reversed", only="topics")
    kept = texts(out)
    assert texts(tmp_path / "reversed") == kept
    assert backfill([post("a", "a newcomer")], only="topics") == Tally(rejects=1)
    assert texts(out) == kept


def test_an_id_may_recur_in_another_feed_or_window(backfill):
    same_id = [post("a", "x", desk="uk"), post("a", "y", desk="us"), post("a", "z", "2024-01-02", desk="us")]
    assert backfill(same_id, only="topics", feed_column="desk") == Tally(3)


def test_later_inputs_may_bring_new_columns(backfill, out):
    backfill([post("a", "first", likes=3)], only="topics")
    assert backfill([post("a", "first", url="u"), post("b", "second", url="v")], only="topics") == Tally(1, 1)
    kept = {row["id"]: (row["likes"], row["url"]) for row in rows(out, "documents")}
    assert kept == {"a": (3, None), "b": (None, "v")}


def test_an_edit_replaces_its_article_and_an_old_file_does_not_undo_it(backfill, out):
    first, second = post("a", "first draft"), post("a", "second draft")
    backfill([first, post("b", "other")], only="topics", edits="replace")
    assert backfill([second], only="topics") == Tally(1)
    assert backfill([first], only="topics") == Tally(repeats=1)
    assert backfill([post("a", "older draft", "2024-01-01T09:00:00Z")], only="topics") == Tally(rejects=1)
    assert texts(out) == ["other", "second draft"]
    assert sorted(json.loads(row["raw"])["text"] for row in rows(out, "rejects")) == [
        "first draft",
        "older draft",
    ]


def test_when_most_rows_fail_nothing_is_stored_and_the_right_flag_then_works(backfill, out):
    documents = [
        {**row, "timestamp": None if number else row["timestamp"], "sent": row["timestamp"]}
        for number, row in enumerate(planted(30))
    ]
    with pytest.raises(TopictideError, match=r"29 of 30 rows .*no time"):
        backfill(documents, only="topics", window="year")
    assert backfill(documents, only="topics", time_column="sent") == Tally(30)
    assert rows(out, "rejects") == []


def test_posts_without_words_do_not_stop_a_job(backfill):
    wordless = [post(f"photo{number}", " ") for number in range(30)]
    assert backfill([*wordless, *planted(10)], only="topics") == Tally(10, 0, 30)


def test_a_pandas_frame_gives_the_files_documents(backfill, out, tmp_path):
    backfill(planted(30), only="topics")
    topictide.backfill(pd.DataFrame(planted(30)), tmp_path / "frame", window="day", only="topics")
    assert rows(tmp_path / "frame", "documents") == rows(out, "documents")


def test_a_period_reads_only_the_files_that_reach_into_it(tmp_path, out):
    for day in range(3):
        write_lines(tmp_path / "days" / f"{day}.jsonl", planted(144, first=144 * day))
    tallies = [
        topictide.backfill(tmp_path / "days", out, window="day", only="topics", since=since, until=until)
        for since, until in [
            ("2024-01-01", "2024-01-02"),
            ("2024-01-02", "2024-01-03"),
            (None, None),
            (None, None),
        ]
    ]
    assert tallies == [Tally(144, outside=288), Tally(144), Tally(144), Tally()]


def test_a_rebuild_into_another_zone_does_not_make_old_input_new(backfill, out):
    local_times = [post(f"{hour}", "words", f"2024-01-01 {hour:02}:00") for hour in range(24)]
    backfill(local_times, only="topics")
    topictide.rebuild(out, only="topics", timezone="Asia/Tokyo", stop_words=["town"])
    assert backfill(local_times, only="topics") == Tally(repeats=24)


def test_settings_are_stored_when_there_is_no_file_to_read(tmp_path, out):
    file = write_lines(tmp_path / "in.jsonl", planted(10))
    topictide.backfill(file, out, only="topics")
    topictide.backfill(file, out, only="topics", query="storm")
    assert Output.open(out).config.query.terms == "storm"


def test_column_names_are_remembered_but_an_encoding_is_not(tmp_path, out):
    for name, encoding in (("a", "latin-1"), ("b", "utf-8")):
        (tmp_path / f"{name}.csv").write_text(f"id,date,words\n{name},2024-01-01,café {name}\n", encoding)
    topictide.backfill(tmp_path / "a.csv", out, only="topics", text_column="words", encoding="latin-1")
    topictide.backfill(tmp_path / "b.csv", out, only="topics")
    topictide.backfill(write_lines(tmp_path / "c.jsonl", [post("c", "café c")]), out, only="topics")
    assert texts(out) == ["café a", "café b", "café c"]


@pytest.mark.parametrize("table", ["rejects", "documents", "sources"])
def test_a_crash_between_the_commits_of_ingest(table, crash_at, tmp_path, out):
    file = write_lines(
        tmp_path / "in.jsonl", [*planted(20), post("d000001", "rival", "2024-01-01"), "{broken"]
    )
    crash_at(table, lambda: topictide.backfill(file, out, only="topics"))
    for folder in (out, tmp_path / "unbroken"):
        topictide.backfill(file, folder, only="topics")
    assert contents(out, ("documents", "rejects")) == contents(
        tmp_path / "unbroken", ("documents", "rejects")
    )


def test_executors_give_the_drivers_tables_from_shuffled_files(spark, backfill, out, tmp_path):
    documents = planted(600)
    backfill(documents, only="topics")
    random.Random(0).shuffle(documents)
    for part in range(8):
        write_lines(tmp_path / "parts" / f"{part}.jsonl", documents[part::8])
    topictide.backfill(
        tmp_path / "parts", tmp_path / "spread", window="day", only="topics", jobs=ON_EXECUTORS
    )
    assert contents(tmp_path / "spread") == contents(out)


def test_a_fault_found_by_an_executor_is_one_line(spark, tmp_path, out):
    file = write_lines(tmp_path / "in.jsonl", planted(30_000, minutes=1))
    file.write_bytes(file.read_bytes() + b'{"id": "x", "timestamp": "2024-01-01", "text": "caf\xe9"}\n')
    with pytest.raises(TopictideError, match=r"^[^\n]*in\.jsonl[^\n]*--encoding[^\n]*$"):
        topictide.backfill(file, out, only="topics")


@pytest.mark.parametrize("jobs", [{}, ON_EXECUTORS], ids=["driver", "executors"])
def test_dataframes_and_delta_tables_of_any_century_are_read_back_by_spark(spark, tmp_path, out, jobs):
    times = [datetime(year, 2, 3, 4, 5, 6, 7, UTC) for year in (1500, 1790, 2024)]
    frame = spark.createDataFrame(
        [(f"{time.year}", time, "some words", "Ada") for time in times],
        "id string, timestamp timestamp, text string, author string",
    )
    assert topictide.backfill(frame, out, window="year", only="topics", jobs=jobs) == Tally(3)
    assert [row["timestamp"] for row in rows(out, "documents")] == times
    stored = spark.read.format("delta").load(str(out / "documents"))
    assert_df_equality(stored.select(frame.columns), frame, ignore_row_order=True)
    assert stored.where("timestamp <= '1500-02-03 04:05:06.000007'").count() == 1

    frame.write.format("delta").save(str(tmp_path / "table"))
    assert topictide.backfill(tmp_path / "table", out, only="topics", jobs=jobs) == Tally(repeats=3)
