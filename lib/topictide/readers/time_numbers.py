"""Times given as numbers: years, 20210304, counts since 1970, and Excel's days."""

import numpy as np

from topictide.readers.calendar import DAY, Fault, Times, checked, from_fields, localized
from topictide.readers.settings import EPOCH_UNITS

_UNITS = np.array(list(EPOCH_UNITS.values()))
# Below 1e11 a count is seconds (to the year 5138), then milliseconds (from 1973), and so on.
_UNIT_BOUNDS = np.array([1e11, 1e14, 1e17])
_SMALLEST_EPOCH = 1e8  # as seconds, anything smaller is within about three years of 1970
_RECENT = (6e14, 4e15)  # microseconds, 1989 to 2096
_EXCEL_1970 = 25_569
_LARGEST = 2.0**62


def usual_unit(numbers: np.ndarray) -> float | None:
    """The microseconds in the unit of a column of counts since 1970, or None if it is not one."""
    typical = np.sort(np.abs(numbers))[len(numbers) // 2]
    if typical < _SMALLEST_EPOCH or not _compact(np.array([typical]), 14).faults[0]:
        return None
    return float(_UNITS[np.searchsorted(_UNIT_BOUNDS, typical, "right")])


def are_compact_minutes(numbers: np.ndarray) -> bool:
    """Whether a column is like 202103041230. One such number alone could be milliseconds in the 1970s."""
    return not _compact(numbers, 12).faults.any()


def in_format(numbers: np.ndarray, name: str, timezone: str) -> Times:
    if name == "excel":
        milliseconds = np.rint((numbers - _EXCEL_1970) * (DAY // 1000))
        return localized(_scaled(milliseconds, 1000.0), timezone)
    return _scaled(numbers, EPOCH_UNITS[name])


def by_size(numbers: np.ndarray, unit: float | None, timezone: str) -> Times:
    """Read each number by its size, helped by the column's usual unit if it has one."""
    own = _UNITS[np.searchsorted(_UNIT_BOUNDS, np.abs(numbers), "right")]
    if unit is None:
        times = _scaled(numbers, own)
        times.faults[np.abs(numbers) < _SMALLEST_EPOCH] = Fault.SMALL_NUMBER
    else:
        # Among milliseconds, a smaller count is a time near 1970, unless it is a recent time in seconds.
        is_recent = (numbers * own > _RECENT[0]) & (numbers * own < _RECENT[1])
        times = _scaled(numbers, np.where(is_recent, own, np.minimum(own, unit)))
    for digits in (4, 14) if unit else (4, 6, 8, 14):
        candidates = np.flatnonzero((numbers >= 10 ** (digits - 1)) & (numbers < 3 * 10 ** (digits - 1)))
        dates = localized(_compact(numbers[candidates], digits), timezone)
        valid = dates.faults == Fault.NONE
        times.put(candidates[valid], Times(dates.micros[valid], dates.faults[valid]))
    return times


def _scaled(numbers: np.ndarray, unit: float | np.ndarray) -> Times:
    valid = np.abs(numbers) < _LARGEST / np.maximum(unit, 1e-3)
    numbers = np.where(valid, numbers, 0)
    # Whole units are multiplied as integers, because a double has too few digits for 1500 in microseconds.
    units = np.where(np.asarray(unit) >= 1, np.floor(numbers), 0)
    micros = units.astype(np.int64) * np.asarray(unit, np.int64)
    return checked(micros + np.rint((numbers - units) * unit).astype(np.int64), valid)


def _compact(numbers: np.ndarray, digits: int) -> Times:
    """Numbers that spell the first `digits` digits of YYYYMMDDhhmmss."""
    fits = (
        (numbers == np.floor(numbers)) & (numbers >= 10 ** (digits - 1)) & (numbers < 3 * 10 ** (digits - 1))
    )
    scale = 10 ** (14 - digits)
    full = np.where(fits, numbers, 0).astype(np.int64) * scale + 101_000_000 % scale
    times = from_fields(full // 10**10, *(full // 10**power % 100 for power in (8, 6, 4, 2, 0)))
    return checked(times.micros, fits & (times.faults == Fault.NONE))
