"""A column of times, of any type, to microseconds since 1970."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.readers import time_numbers
from topictide.readers.calendar import Fault, Times, checked, in_zone, localized
from topictide.readers.settings import NUMBER_FORMATS, DateOrder
from topictide.readers.time_spellings import parse_spelled
from topictide.readers.values import as_numbers, as_text, filled, flags, only

# Programs write 0001-01-01 for no date.
_EARLIEST = np.datetime64("0100-01-01", "us").astype(np.int64)
_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
_WALL_CLOCK = pa.timestamp("us")
_ISO_FORMS = ((_ISO + r"(Z|[+-]\d\d:?\d\d))$", TIMESTAMP), (_ISO + ")?$", _WALL_CLOCK))


class TimeRules(NamedTuple):
    timezone: str
    format: str | None = None
    order: DateOrder | None = None
    unit: float | None = None  # microseconds in the usual unit of a column of counts since 1970


def join_time(parts: list[pa.Array]) -> pa.Array:
    """One column from a date and a time of day, or from a year, month and day."""
    if len(parts) == 1:
        return parts[0]
    joined = filled(as_text(parts[0]))
    for part in parts[1:]:
        text = filled(as_text(part))
        is_clock = pc.match_substring_regex(text, r"^\s*\d\d?[:.h]\d\d|^\s*\d\d? ?[aApP][mM]")
        # A spreadsheet's date may come with a midnight that the time of day replaces.
        date = pc.if_else(is_clock, pc.replace_substring_regex(joined, r"[ T]00:00:00(\.0+)?$", ""), joined)
        is_year_or_month = pc.match_substring_regex(date, r"^\s*\d{4}( \S+)?\s*$")
        fits = pc.and_not(pc.or_(is_clock, is_year_or_month), pc.match_substring(date, ":"))
        joined = pc.coalesce(only(pc.binary_join_element_wise(date, text, " "), fits), joined)
    return joined


def parse_times(column: pa.Array, rules: TimeRules) -> Times:
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        times = _from_timestamps(column, rules.timezone)
    else:
        encoded = (as_text(column) if pa.types.is_list(column.type) else column).dictionary_encode()
        distinct = Times.failed(len(encoded.dictionary) + 1, Fault.MISSING)
        text = filled(as_text(encoded.dictionary))
        distinct.put(np.flatnonzero(flags(text.is_valid())), _from_text(text.drop_null(), rules))
        indices = encoded.indices.fill_null(len(encoded.dictionary)).to_numpy()
        times = Times(distinct.micros[indices], distinct.faults[indices])
    times.faults[(times.micros < _EARLIEST) & (times.faults == Fault.NONE)] = Fault.UNREADABLE
    return times


def _from_timestamps(column: pa.Array, timezone: str) -> Times:
    instants = column if column.type == TIMESTAMP else in_zone(column.cast(_WALL_CLOCK, safe=False), timezone)
    faults = np.where(flags(column.is_null()), Fault.MISSING, Fault.NONE).astype(np.int8)
    return Times(instants.cast(pa.int64()).fill_null(0).to_numpy(), faults)


def _from_text(text: pa.Array, rules: TimeRules) -> Times:
    if rules.format and rules.format not in NUMBER_FORMATS:
        return _by_pattern(text, rules.format, rules.timezone)
    times = Times.failed(len(text))
    left = np.arange(len(text))
    for pattern, kind in _ISO_FORMS:
        matched = flags(pc.match_substring_regex(text, pattern))
        try:
            times.put(left[matched], _from_timestamps(text.filter(matched).cast(kind), rules.timezone))
        except pa.ArrowInvalid:
            continue  # such as 30 February; the slower patterns judge each value by itself
        text, left = text.filter(~matched), left[~matched]
        if not len(left):
            return times
    numbers = as_numbers(text)
    is_number = flags(numbers.is_valid())
    times.put(left[is_number], _from_numbers(numbers.drop_null().to_numpy(), rules))
    times.put(left[~is_number], parse_spelled(text.filter(~is_number), rules.order, rules.timezone))
    return times


def _from_numbers(numbers: np.ndarray, rules: TimeRules) -> Times:
    with np.errstate(over="ignore"):
        if rules.format:
            return time_numbers.in_format(numbers, rules.format, rules.timezone)
        return time_numbers.by_size(numbers, rules.unit, rules.timezone)


def _by_pattern(text: pa.Array, pattern: str, timezone: str) -> Times:
    micros, valid, has_zone = np.zeros(len(text), np.int64), np.zeros(len(text), bool), False
    for index, value in enumerate(text.to_pylist()):
        try:
            moment = datetime.strptime(value.strip(), pattern)
        except ValueError:
            continue
        has_zone = moment.tzinfo is not None
        since = moment - datetime(1970, 1, 1, tzinfo=UTC if has_zone else None)
        micros[index], valid[index] = since // timedelta(microseconds=1), True
    times = checked(micros, valid)
    return times if has_zone else localized(times, timezone)
