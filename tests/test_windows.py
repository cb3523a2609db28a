from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from topictide.errors import TopictideError
from topictide.window_size import DAY, MINUTE, parse_size
from topictide.windows import Calendar, choose_size, parse_time, to_datetime


def window(calendar, time, zone="UTC"):
    bounds = calendar.bounds([parse_time(time, zone)])
    return tuple(f"{to_datetime(edge[0]).astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}" for edge in bounds)


@pytest.mark.parametrize(
    ("size", "time", "start", "end"),
    [
        ("day", "2020-02-29T23:59:59.999999", "2020-02-29 00:00", "2020-03-01 00:00"),
        ("month", "2020-03-01", "2020-03-01 00:00", "2020-04-01 00:00"),
        ("week", "2024-01-07T12:00", "2024-01-01 00:00", "2024-01-08 00:00"),
        ("week", "1500-03-04", "1500-02-26 00:00", "1500-03-05 00:00"),
        ("quarter", "1969-12-31T23:59", "1969-10-01 00:00", "1970-01-01 00:00"),
        ("5years", "1794-11-19", "1790-01-01 00:00", "1795-01-01 00:00"),
        ("15minutes", "1905-01-02T10:44", "1905-01-02 10:30", "1905-01-02 10:45"),
    ],
)
def test_windows_follow_the_calendar(size, time, start, end):
    assert window(Calendar(size), time) == (start, end)


def test_a_day_with_a_clock_change_has_23_hours():
    start, end = Calendar("day", "Europe/Paris").bounds([parse_time("2021-03-28T12:00Z")])
    assert to_datetime(start[0]) == datetime.fromisoformat("2021-03-27T23:00Z")
    assert to_datetime(end[0]) - to_datetime(start[0]) == timedelta(hours=23)


def test_a_window_stops_at_a_change_of_size():
    calendar = Calendar("year", changes=[("2000-03-15", "month")])
    assert window(calendar, "2000-02-01") == ("2000-01-01 00:00", "2000-03-15 00:00")
    assert window(calendar, "2000-03-20") == ("2000-03-15 00:00", "2000-04-01 00:00")


@pytest.mark.parametrize("zone", ["UTC", "America/Sao_Paulo", "Asia/Kolkata", "Pacific/Apia"])
@pytest.mark.parametrize("size", ["7minutes", "hour", "6hours", "3days", "week", "month", "10years"])
def test_windows_tile_time(size, zone):
    generator = np.random.default_rng(0)
    spans = [
        ("1500", "2030"),
        ("2011-12-25", "2012-01-05"),
        ("2017-10-14", "2017-10-17"),
        ("2018-02-17", "2018-02-19"),
    ]
    times = np.concatenate(
        [generator.integers(parse_time(low), parse_time(high), 100) for low, high in spans]
    )
    calendar = Calendar(size, zone)
    starts, ends = calendar.bounds(times)
    assert ((starts <= times) & (times < ends)).all()
    assert (calendar.bounds(ends).starts == ends).all()
    assert (calendar.bounds(ends - 1).starts == starts).all()


@pytest.mark.parametrize("size", ["fortnight", "0days", "36hours", ""])
def test_a_bad_size_is_refused(size):
    with pytest.raises(ValueError, match="window"):
        parse_size(size)


def test_a_bad_time_is_refused():
    with pytest.raises(TopictideError, match="not a time"):
        parse_time("03/04/2021")


@pytest.mark.parametrize(
    ("step", "steps", "each", "expected"),
    [
        (60 * MINUTE, 48, 5000, "hour"),
        (DAY, 30, 5000, "day"),
        (DAY, 1000, 150, "month"),
        (365 * DAY, 230, 110, "10years"),
        (DAY, 3, 10, "week"),
    ],
)
def test_the_chosen_size_holds_enough_documents(step, steps, each, expected):
    times = parse_time("1790-01-04") + step * np.arange(steps)
    assert choose_size(times, np.full(steps, each), "UTC") == expected
