"""Calendar windows. Times are microseconds since 1970, and a window includes its start but not its end."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from topictide.errors import TopictideError
from topictide.window_size import DAY, WindowSize, parse_size

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_MONDAY = 4  # days after the epoch
_EARLIEST = np.datetime64("0001-01-01")
_CANDIDATES = ("hour", "day", "week", "month", "quarter", "year", "5years", "10years", "25years", "100years")


def to_microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def to_datetime(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=int(microseconds))


def parse_time(text: str, timezone: str = "UTC") -> int:
    """An ISO date or time, or the start of a year or month, as a user types it."""
    padded = text.strip()
    if re.fullmatch(r"\d{4}(-\d\d)?", padded):
        padded = f"{padded}-01-01"[:10]
    try:
        moment = datetime.fromisoformat(padded)
    except ValueError:
        raise TopictideError(f"{text!r} is not a time; write 2019, 2019-03-31 or 2019-03-31T12:00") from None
    return to_microseconds(moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(timezone)))


class Bounds(NamedTuple):
    starts: np.ndarray
    ends: np.ndarray


class Calendar:
    """The windows of an output: one size, or another from each of some dates on."""

    def __init__(self, size: str, timezone: str = "UTC", changes: Sequence[tuple[str, str]] = ()) -> None:
        periods = sorted((parse_time(since, timezone), size) for since, size in changes)
        limits = np.iinfo(np.int64)
        self._edges = np.array([limits.min, *(since for since, _ in periods), limits.max])
        self._sizes = [parse_size(size), *(parse_size(size) for _, size in periods)]
        self._zone = ZoneInfo(timezone)

    def bounds(self, times: np.ndarray | Sequence[int]) -> Bounds:
        """The window of each time. A window that would cross a change of size stops at it."""
        times = np.asarray(times, np.int64)
        starts, ends = np.empty_like(times), np.empty_like(times)
        for size, since, until in zip(self._sizes, self._edges, self._edges[1:], strict=False):
            inside = (times >= since) & (times < until)
            found = self._bounds_at_size(times[inside], size)
            starts[inside], ends[inside] = np.maximum(found.starts, since), np.minimum(found.ends, until)
        return Bounds(starts, ends)

    def _bounds_at_size(self, times: np.ndarray, size: WindowSize) -> Bounds:
        if size.unit == "minute":
            # Counted from each midnight, so that a clock change leaves no gap and no overlap.
            days = self._bounds_at_size(times, WindowSize("day", 1))
            starts = times - (times - days.starts) % size.length
            return Bounds(starts, np.minimum(starts + size.length, days.ends))
        utc_days = np.unique(times // DAY)
        local_days = np.concatenate([utc_days - 1, utc_days, utc_days + 1])
        first_days = np.unique([_first_day(local_days, size, ahead) for ahead in (0, 1)])
        edges = np.array([self._midnight(day) for day in first_days], np.int64)
        following = np.searchsorted(edges, times, side="right")
        return Bounds(edges[np.maximum(following - 1, 0)], edges[following])

    def _midnight(self, day: np.datetime64) -> int:
        return to_microseconds(datetime.fromisoformat(str(max(day, _EARLIEST))).replace(tzinfo=self._zone))


def _first_day(days: np.ndarray, size: WindowSize, ahead: int) -> np.ndarray:
    """The first day of the window that lies `ahead` windows after each day's own."""
    if size.unit == "day":
        return (days - (days - _FIRST_MONDAY) % size.count + ahead * size.count).astype("M8[D]")
    months = days.astype("M8[D]").astype("M8[M]").astype(np.int64)
    return (months - (months + 1970 * 12) % size.count + ahead * size.count).astype("M8[M]").astype("M8[D]")


def choose_size(times: np.ndarray, counts: np.ndarray, timezone: str, smallest: str = "hour") -> str:
    """The smallest usual size whose windows hold enough documents to find topics in.

    `counts` says how many documents there are at each of `times`.
    """
    total = counts.sum()
    enough = min(np.clip(total / 24, 300, 3000), total)
    for size, larger in pairwise(_CANDIDATES[_CANDIDATES.index(smallest) :]):
        counted = _window_counts(times, counts, Calendar(size, timezone))
        # The count that the average document meets, which a few stray dates do not move.
        suffices = np.square(counted).sum() / total >= enough or parse_size(size).length > np.ptp(times)
        # Documents dated by the day fill an hour as well as a day.
        finer_than_dates = 1 < len(counted) == len(_window_counts(times, counts, Calendar(larger, timezone)))
        if suffices and not finer_than_dates:
            return size
    return _CANDIDATES[-1]


def _window_counts(times: np.ndarray, counts: np.ndarray, calendar: Calendar) -> np.ndarray:
    return np.bincount(np.unique(calendar.bounds(times).starts, return_inverse=True)[1], counts)
