from datetime import date, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from readers.loading import EPOCH, json_lines, load, post, seeded, utc
from topictide.errors import TopictideError
from topictide.readers.settings import InputSettings
from topictide.readers.times import TimeRules, parse_times

MOMENT = utc(2021, 3, 4, 17, 6, 7)
DAY = utc(2021, 3, 4)
SPELLINGS = {
    "2021-03-04T17:06:07Z": MOMENT,
    "2021-03-04T22:36:07+05:30": MOMENT,
    "2021-03-04 12:06:07-0500": MOMENT,
    "2021-03-04 18:06:07+01": MOMENT,
    "2021-03-04 17:06:07 +0000 UTC": MOMENT,
    "2021-03-04T18:06:07+01:00[Europe/Paris]": MOMENT,
    "2021-03-04T17:06:07.123456789Z": MOMENT.replace(microsecond=123456),
    " 2021-03-04  17:06:07,5 ": MOMENT.replace(microsecond=500000),
    "2021/3/4 5:06:07 PM": MOMENT,
    "20210304T170607Z": MOMENT,
    "Thu Mar 04 17:06:07 +0000 2021": MOMENT,
    "Thu Mar  4 17:06:07 2021": MOMENT,
    "Thu, 4 Mar 2021 09:06:07 -0800 (PST)": MOMENT,
    "Thu, 04 Mar 2021 12:06:07 EST": MOMENT,
    "Thu Mar 04 2021 18:06:07 GMT+0100 (Central European Standard Time)": MOMENT,
    "March 4, 2021 at 5:06:07\u202fp.m.": MOMENT,
    "Mar 4, 2021 12:00 AM": DAY,
    "Thursday, March 4th, 2021": DAY,
    "4 March 2021": DAY,
    "04-MAR-21": DAY,
    "4 mars 2021": DAY,
    "4. März 2021": DAY,
    "4 de marzo de 2021": DAY,
    "2021年3月4日": DAY,
    "2021-03-04": DAY,
    "2021-03": utc(2021, 3, 1),
    "Sept. 2021": utc(2021, 9, 1),
    "2020-02-29": utc(2020, 2, 29),
    "1790-01-08": utc(1790, 1, 8),
    "January 8, 1790": utc(1790, 1, 8),
    "1500-06-01T00:00:00Z": utc(1500, 6, 1),
    1790: utc(1790, 1, 1),
    19050102: utc(1905, 1, 2),
    20210304170607: MOMENT,
    1614877567: MOMENT,
    1614877567.25: MOMENT.replace(microsecond=250000),
    "1614877567000": MOMENT,
    1614877567000000: MOMENT,
    1614877567000000000: MOMENT,
    -5679590400: utc(1790, 1, 8),
    -5679590400000: utc(1790, 1, 8),
}


@pytest.fixture
def times(write):
    def times(values, **settings):
        rows = [post(number, timestamp=value) for number, value in enumerate(values)]
        return load(write("times.jsonl", json_lines(rows)), **settings)

    return times


@pytest.mark.parametrize(("spelling", "expected"), SPELLINGS.items())
def test_each_spelling_alone(times, spelling, expected):
    assert times([spelling]).column("timestamp") == [expected]


def test_all_spellings_in_one_column(times):
    assert times(SPELLINGS).column("timestamp") == list(SPELLINGS.values())


@pytest.mark.parametrize(
    "pattern",
    ["%Y-%m-%dT%H:%M:%SZ", "%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT", "%d/%m/%Y %I:%M:%S %p"],
)
@seeded(20)
@given(st.lists(st.datetimes(datetime(1000, 1, 1)), min_size=1))
def test_patterns_agree_with_strftime(pattern, moments):
    parsed = parse_times(
        pa.array([moment.strftime(pattern) for moment in moments]), TimeRules("UTC", order="dmy")
    )
    expected = [(moment - EPOCH.replace(tzinfo=None)) // timedelta(seconds=1) * 10**6 for moment in moments]
    assert parsed.micros.tolist() == expected
    assert not parsed.faults.any()


def test_bad_times_are_rejects_and_block_nothing(times):
    bad = ["2999-01-01", None, " ", "2021-02-30", "soon", "2021-03-04 25:00", "2021-03-04 10:00 IST", True]
    loaded = times(["2021-03-04", *bad, "0001-01-01T00:00:00Z", 1e300, "2021-03-04"])
    assert loaded.column("timestamp") == [DAY, DAY]
    assert loaded.reasons == ["time in the future", "no time", "no time", *["unreadable time"] * 7]
    assert loaded.lines == list(range(2, 12))


def test_the_future_begins_a_day_after_ingest(times):
    loaded = times(["2026-12-02T00:00:00Z", "2026-12-02T00:00:01Z"])
    assert (loaded.column("id"), loaded.reasons) == (["0"], ["time in the future"])


def test_the_column_settles_the_unit_of_doubtful_counts(times):
    milliseconds = times([1614877567000, 1614877567000, 86_400_000, -86_400_000, 1614877567000])
    assert milliseconds.column("timestamp")[2:4] == [utc(1970, 1, 2), utc(1969, 12, 31)]
    assert times([1614877567, 32472144000, 1614877567]).reasons == ["time in the future"]
    assert times([202103041706, 202103050000]).column("timestamp")[0] == MOMENT.replace(second=0)


def test_month_numbers_name_the_column_and_the_setting(times):
    with pytest.raises(TopictideError, match=r"'timestamp'.*--time-column.*--time-format"):
        times([1, 2, 12])


@pytest.mark.parametrize(
    ("value", "name", "expected"),
    [
        (60, "seconds", utc(1970, 1, 1, 0, 1)),
        ("44259.5", "excel", DAY.replace(hour=12)),
        ("04032021", "%d%m%Y", DAY),
    ],
)
def test_time_format(times, value, name, expected):
    assert times([value], time_format=name).column("timestamp") == [expected]


@pytest.mark.parametrize("name", ["%m", "yyyy-MM-dd", "%Y-%m-%d %H:%m"])
def test_a_time_format_that_cannot_be_right_is_refused(name):
    with pytest.raises(ValueError, match="time_format"):
        InputSettings(time_format=name)


def test_unsettled_order_names_the_column_and_the_setting(times):
    with pytest.raises(TopictideError, match=r"03/04/2021.*'timestamp'.*--date-order"):
        times(["03/04/2021", "05/05/2021"])
    assert times(["03/04/2021"], date_order="mdy").column("timestamp") == [DAY]
    assert times(["04.03.21"], date_order="dmy").column("timestamp") == [DAY]


@pytest.mark.parametrize("before", [0, 100])
def test_the_last_row_settles_the_order(times, small_pieces, before):
    loaded = times(["2021-03-04"] * before + ["04/03/2021"] * 100 + ["25/03/2021"])
    assert loaded.column("timestamp") == [DAY] * (before + 100) + [utc(2021, 3, 25)]


def test_one_file_of_many_settles_the_order(write, tmp_path):
    for number in range(60):
        write(f"{number:02}.csv", f"date,text\n03/{25 if number == 31 else 4}/2021,post\n")
    assert load(tmp_path).column("timestamp").count(DAY) == 59


def test_a_short_year_first_is_not_taken_for_a_day(times):
    with pytest.raises(TopictideError, match="--time-format"):
        times(["21-03-04", "21-03-25"])
    assert times(["21-03-04"], time_format="%y-%m-%d").column("timestamp") == [DAY]


def test_order_is_never_guessed_row_by_row(times):
    with pytest.raises(TopictideError, match="--date-order"):
        times(["25/03/2021", "03/25/2021", "03/04/2021"])
    assert times(["25/03/2021", "03/25/2021"], date_order="dmy").reasons == [
        "day and month in the other order"
    ]


def test_the_time_zone_covers_only_times_without_an_offset(times):
    skipped, repeated = "2021-03-14 02:30", "2021-11-07 01:30"
    values = [
        "2021-03-04 12:06:07",
        "2021-03-04T17:06:07Z",
        1614877567,
        "4 July 2021",
        20210704,
        skipped,
        repeated,
    ]
    assert times(values, timezone="America/New_York").column("timestamp") == [
        *[MOMENT] * 3,
        *[utc(2021, 7, 4, 4)] * 2,
        utc(2021, 3, 14, 7),
        utc(2021, 11, 7, 5, 30),
    ]


@pytest.mark.parametrize(
    ("content", "given", "expected"),
    [
        ("Date,Time,text\n2021-03-04,17:06:07,a\n", None, MOMENT),
        ("date,time,text\n2021-03-04,morning,a\n", None, DAY),
        ("year,month,day,text\n2021,March,4,a\n", None, DAY),
        ("y,m,d,text\n2021,3,4,a\n", "y+m+d", DAY),
    ],
)
def test_a_time_in_several_columns(write, content, given, expected):
    assert load(write("a.csv", content), time_column=given).column("timestamp") == [expected]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.array([-1], pa.timestamp("ns", "Asia/Tokyo")), utc(1969, 12, 31, 23, 59, 59, 999999)),
        (pa.array([datetime(2021, 3, 4, 18, 6, 7)], pa.timestamp("ms")), MOMENT),
        (pa.array([date(2021, 3, 4)]), utc(2021, 3, 3, 23)),
    ],
)
def test_typed_times(tmp_path, column, expected):
    pq.write_table(pa.table({"timestamp": column, "text": ["a"]}), tmp_path / "a.parquet")
    assert load(tmp_path, timezone="Europe/Paris").column("timestamp") == [expected]


def test_int96_times_are_utc_and_reach_1500(tmp_path):
    table = pa.table({"timestamp": [utc(1500, 6, 1), MOMENT], "text": ["a", "b"]})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert load(tmp_path, timezone="Europe/Paris").column("timestamp") == [utc(1500, 6, 1), MOMENT]
