"""Arrays of calendar fields to microseconds since 1970, and what can go wrong with a time."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP

SECOND = 1_000_000
DAY = 86_400 * SECOND


class Fault(IntEnum):
    NONE = 0
    MISSING = 1
    UNREADABLE = 2
    AMBIGUOUS = 3  # day or month first
    SMALL_NUMBER = 4  # neither a year nor a plausible time since 1970
    OTHER_ORDER = 5  # has day and month the other way round from its column


class Times(NamedTuple):
    micros: np.ndarray
    faults: np.ndarray

    @classmethod
    def failed(cls, count: int, fault: Fault = Fault.UNREADABLE) -> "Times":
        return cls(np.zeros(count, np.int64), np.full(count, fault, np.int8))

    def put(self, where: np.ndarray, times: "Times") -> None:
        self.micros[where] = times.micros
        self.faults[where] = times.faults


def checked(micros: np.ndarray, valid: np.ndarray) -> Times:
    return Times(np.where(valid, micros, 0), np.where(valid, Fault.NONE, Fault.UNREADABLE).astype(np.int8))


def from_fields(year: np.ndarray, month: np.ndarray, day: np.ndarray, *clock: np.ndarray) -> Times:
    """Wall-clock times in the proleptic Gregorian calendar. `clock` is the hour, minute and second."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, following = ((months + step).astype("datetime64[D]").astype(np.int64) for step in (0, 1))
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    micros = (first + day - 1) * DAY
    if clock:
        hour, minute, second = clock
        seconds = (hour * 60 + minute) * 60 + second
        valid &= (minute < 60) & (second <= 60) & (seconds <= 86_400)
        micros += seconds * SECOND
    return checked(micros, valid)


def in_zone(wall: pa.Array, timezone: str) -> pa.Array:
    """Wall-clock timestamps as instants. An hour that repeats is its first pass; a skipped one, its end."""
    if timezone != "UTC":
        wall = pc.assume_timezone(wall, timezone, ambiguous="earliest", nonexistent="latest")
    return wall.cast(TIMESTAMP)


def localized(times: Times, timezone: str) -> Times:
    instants = in_zone(pa.array(times.micros, pa.timestamp("us")), timezone)
    return Times(instants.cast(pa.int64()).to_numpy(), times.faults)
