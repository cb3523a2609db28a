"""Times given as text. Each spelling is one pattern, applied to a whole column at once."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.readers.calendar import SECOND, Fault, Times, from_fields, localized
from topictide.readers.settings import DateOrder
from topictide.readers.values import each_distinct, flags

# English, French, German, Spanish, Portuguese, Italian, Dutch and Russian. Three letters of a name will do.
_MONTHS = (
    "january janvier januar jänner enero janeiro gennaio januari январь января",
    "february février fevrier februar febrero fevereiro febbraio februari февраль февраля",
    "march mars märz mrz marzo março maart mrt марта",
    "april avril abril aprile апрель апреля",
    "may mai mayo maio maggio mei май мая",
    "june juin juni junio junho giugno июнь июня",
    "july juillet juli julio julho luglio июль июля",
    "august août aout agosto augustus августа",
    "september septembre septiembre setembro settembre сентябрь сентября",
    "october octobre oktober octubre outubro ottobre октябрь октября",
    "november novembre noviembre novembro ноябрь ноября",
    "december décembre decembre dezember diciembre dezembro dicembre декабрь декабря",
)
# The names that e-mail allows, and others with one meaning. IST and the like have several, so are refused.
_ZONE_HOURS = {
    **{"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2},
    **{"eest": 3, "msk": 3, "sgt": 8, "hkt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12},
    **{"nzdt": 13, "edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8},
}
_OFFSET = re.compile(
    r"(?:gmt|utc)? ?([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?(?::(\d\d))?(?: [a-z]+| ?[(\[].*)?"
)
_NO_ZONE, _UNKNOWN_ZONE = 10**6, 10**6 + 1  # beyond any offset in seconds

_WEEKDAY = r"(?:[\pL-]+\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_MONTH_NAME = r"(?P<month>\pL{3,})\.?"
_YEAR = r"(?P<year>\d{4})"
_ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})\d*)?)?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?"
)
_TIME = rf"(?:(?:[t_:]|,? (?:at |à |um |a las |às |в |- )?){_CLOCK}(?P<zone>[^\d:.].*)?)?"
_DAY_OR_MONTH_FIRST = (
    rf"{_WEEKDAY}(?P<day>\d\d?)(?:(?P<dash>-)|[/.]) ?(?P<month>\d\d?)[-/.] ?{_ANY_YEAR}{_TIME}"
)
_SPELLINGS = (
    rf"{_YEAR}[-/. 年년] ?(?P<month>\d\d?|[a-z]{{3,}})(?:[-/. 月월] ?(?P<day>\d\d?)[日일.]?|月)?{_TIME}",
    rf"{_WEEKDAY}{_MONTH_NAME} {_DAY} {_CLOCK}(?P<zone>[^\d:.].*)? {_YEAR}",  # Twitter, and C's ctime
    rf"{_WEEKDAY}{_DAY}[-/ ]?(?:de |of )?{_MONTH_NAME},?[-/ ]?(?:de )?{_ANY_YEAR}{_TIME}",  # e-mail
    rf"{_WEEKDAY}{_MONTH_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_ANY_YEAR}{_TIME}",
    rf"(?P<month>\d\d?|\pL{{3,}})(?:[-/.]|[.,]? ){_YEAR}",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)[t _-](?P<hour>\d\d):?(?P<minute>\d\d):?(?P<second>\d\d)?"
    r"(?:[.,](?P<fraction>\d{1,6})\d*)?(?P<zone>\D.*)?",
    _DAY_OR_MONTH_FIRST,
)
_RESPELLINGS = (
    (r"日 ?(?:[(（].[)）]|星期.)?", "日 "),
    (r"(\d)[时時点](\d\d)分(\d\d)秒", r"\1:\2:\3"),
    (r"(\d)[时時点](\d\d)分", r"\1:\2"),
    (r"(?:上午|午前) ?([\d:]+)", r" \1 am"),
    (r"(?:下午|午後) ?([\d:]+)", r" \1 pm"),
    (r"(\d{4}) ?г(?:ода|\.)", r"\1"),
)


def parse_spelled(text: pa.Array, order: DateOrder | None, timezone: str) -> Times:
    text = _tidied(text)
    times = Times.failed(len(text))
    left = np.arange(len(text))
    for spelling in _SPELLINGS:
        if not len(left):
            break
        fields = pc.extract_regex(text.take(left), f"^{spelling}$")
        matched = flags(fields.is_valid())
        if matched.any():
            times.put(
                left[matched], _read(fields.drop_null(), spelling == _DAY_OR_MONTH_FIRST, order, timezone)
            )
            left = left[~matched]
    return times


def order_evidence(text: pa.Array) -> tuple[dict[DateOrder, str], str | None]:
    """An example of each order that some date can only be in, and of a date that could be in either."""
    text = text.filter(pc.match_substring_regex(text, r"(^|\s)\d\d?[-/.]\s?\d\d?[-/.]")).unique()
    if not len(text):
        return {}, None
    fields = pc.extract_regex(_tidied(text), f"^{_DAY_OR_MONTH_FIRST}$")
    text, fields = text.filter(fields.is_valid()), fields.drop_null()
    first, second, year = (_numbers(fields, name) for name in ("day", "month", "year"))
    day_first = from_fields(year, second, first).faults == Fault.NONE
    month_first = from_fields(year, first, second).faults == Fault.NONE
    in_doubt = _may_be_year_first(fields)
    either = day_first & (in_doubt | (month_first & (first != second)))
    proofs: dict[DateOrder, np.ndarray] = {
        "dmy": day_first & ~month_first & ~in_doubt,
        "mdy": month_first & ~day_first,
    }
    examples = {order: text[proof.argmax()].as_py() for order, proof in proofs.items() if proof.any()}
    return examples, text[either.argmax()].as_py() if either.any() else None


def _may_be_year_first(fields: pa.StructArray) -> np.ndarray:
    """21-03-04 may well be 4 March 2021."""
    return (_lengths(fields, "dash") > 0) & (_lengths(fields, "year") == 2) & (_lengths(fields, "day") == 2)


def _tidied(text: pa.Array) -> pa.Array:
    text = pc.utf8_lower(text)
    if not pc.all(pc.string_is_ascii(text)).as_py():
        for pattern, replacement in _RESPELLINGS:
            text = pc.replace_substring_regex(text, pattern, replacement)
    return pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(text)), " ")


def _read(fields: pa.StructArray, needs_order: bool, order: DateOrder | None, timezone: str) -> Times:
    year, day = _numbers(fields, "year"), _numbers(fields, "day", missing=1)
    month = _looked_up(fields, "month", _month_number)
    # As in POSIX, 69 is 1969 and 68 is 2068.
    year = np.where(_lengths(fields, "year") == 2, year + np.where(year < 69, 2000, 1900), year)
    doubt = np.zeros(len(fields), np.int8)
    if needs_order:
        swap = month > 12 if order is None else np.full(len(fields), order == "mdy")
        day, month = np.where(swap, month, day), np.where(swap, day, month)
        if order is None:
            doubt[((day <= 12) & (day != month)) | (_may_be_year_first(fields) & ~swap)] = Fault.AMBIGUOUS
        doubt[(month > 12) & (day <= 12)] = Fault.OTHER_ORDER
    hour, half = _numbers(fields, "hour"), _looked_up(fields, "half", ["", "a", "p"].index)
    hour = np.where((half > 0) & (hour <= 12), hour % 12 + 12 * (half - 1), hour)
    wall = from_fields(year, month, day, hour, _numbers(fields, "minute"), _numbers(fields, "second"))
    offset = _looked_up(fields, "zone", _zone_seconds)
    micros = np.where(offset == _NO_ZONE, localized(wall, timezone).micros, wall.micros - offset * SECOND)
    micros += _numbers(fields, "fraction") * 10 ** (6 - _lengths(fields, "fraction"))
    faults = np.where(offset == _UNKNOWN_ZONE, Fault.UNREADABLE, wall.faults)
    return Times(micros, np.where(doubt, doubt, faults))


def _field(fields: pa.StructArray, name: str) -> pa.Array:
    return fields.field(name) if name in fields.type.names else pa.repeat("", len(fields))


def _lengths(fields: pa.StructArray, name: str) -> np.ndarray:
    return pc.binary_length(_field(fields, name)).to_numpy()


def _numbers(fields: pa.StructArray, name: str, missing: int = 0) -> np.ndarray:
    return pc.ascii_lpad(_field(fields, name), 1, str(missing)).cast(pa.int64()).to_numpy()


def _looked_up(fields: pa.StructArray, name: str, look_up: Callable[[str], int]) -> np.ndarray:
    return each_distinct(_field(fields, name), look_up, pa.int64()).to_numpy()


@cache
def _month_number(name: str) -> int:
    if name.isdecimal():
        return int(name)
    months = [n for n, names in enumerate(_MONTHS, 1) if f" {name}" in f" {names}"]
    return months[0] if len(months) == 1 else 0


def _zone_seconds(zone: str) -> int:
    zone = zone.strip()
    if zone in ("", "uhr"):
        return _NO_ZONE
    if offset := _OFFSET.fullmatch(zone):
        hours, minutes, seconds = (int(part or 0) for part in offset.groups()[1:])
        return ((hours * 60 + minutes) * 60 + seconds) * (-1 if offset[1] == "-" else 1)
    name = zone.strip("()").partition(" (")[0]
    return _ZONE_HOURS[name] * 3600 if name in _ZONE_HOURS else _UNKNOWN_ZONE
