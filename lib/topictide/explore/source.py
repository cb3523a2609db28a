"""The door from an output's Delta tables to Arrow and pandas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce
from operator import and_
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.store.output import Output
from topictide.windows import parse_time

Time = str | int | date | None


@dataclass(frozen=True)
class Source:
    """An output, or one feed of it. Nothing is cached, so each read sees a running stream's last commit."""

    output: Output
    feed: str | None = None

    def read(self, name: str, columns: Sequence[str] | None, *conditions: pc.Expression) -> pa.Table:
        if self.feed is not None:
            conditions = (*conditions, pc.field("feed") == self.feed)
        where = reduce(and_, conditions) if conditions else None
        return self.output.table(name).read(columns, where)

    def frame(self, name: str, columns: Sequence[str] | None, *conditions: pc.Expression) -> pd.DataFrame:
        return to_frame(self.read(name, columns, *conditions))

    def time(self, value: Time) -> int | None:
        """A user's time in microseconds. A number is a year."""
        if value is None:
            return None
        text = value.isoformat() if isinstance(value, date) else str(value)
        return parse_time(text, self.output.config.timezone)

    def local(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A frame as it is handed out: numbered from zero, with times in the output's zone."""
        frame = frame.reset_index(drop=True)
        for name in frame.select_dtypes("datetimetz"):
            frame[name] = frame[name].dt.tz_convert(self.zone)
        return frame

    def wall_clock(self, times: pd.Series) -> np.ndarray:
        """What a clock in the output's zone showed at each time."""
        return times.dt.tz_convert(self.zone).dt.tz_localize(None).to_numpy()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.output.config.timezone)


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Lists stay lists, and whole numbers with gaps stay whole: 64-bit ids do not survive a float."""
    frame = table.to_pandas(integer_object_nulls=True)
    for field in table.schema:
        if pa.types.is_list(field.type):
            lists: list[list] = [[] if items is None else items.tolist() for items in frame[field.name]]
            frame[field.name] = pd.Series(lists, dtype=object)
    return frame


def at(microseconds: int) -> pa.Scalar:
    return pa.scalar(int(microseconds), TIMESTAMP)


def microseconds(times: pd.Series) -> np.ndarray:
    return times.to_numpy("datetime64[us]").astype(np.int64)


def among(column: str, values: Iterable[str]) -> pc.Expression:
    return pc.field(column).isin(pa.array(list(values), pa.string()))


def up_to(as_of: int | None) -> list[pc.Expression]:
    return [] if as_of is None else [pc.field("timestamp") <= at(as_of)]


def spanning(column: str, first: pd.Series, last: pd.Series) -> pc.Expression:
    """The range that holds some times, which lets Delta skip the files outside it."""
    if first.empty:
        return pc.scalar(False)
    field = pc.field(column)
    return (field >= at(microseconds(first).min())) & (field <= at(microseconds(last).max()))
