"""What is rising: each story's last period against its own earlier ones, in event time."""

from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topictide.errors import TopictideError
from topictide.explore import stories
from topictide.explore.search import matching
from topictide.explore.source import Source, among, at, to_frame, up_to
from topictide.window_size import DAY, parse_size
from topictide.windows import to_datetime

HOUR = DAY // 24
DAYS_IN_MONTH = 365.25 / 12
NATURAL_PERIODS = ["hour", "day", "week", "month", "year", "10 years"]
ENOUGH_DOCUMENTS = 500  # in a period, for growth to stand out from chance
PAST_PERIODS = 4
MIN_RECENT = 3
MIN_GROWTH = 1.5
MIN_SCORE = 1.5
STRONG_RECENT = 10
STRONG_SHARE = 0.1  # of the busiest story's documents


class Period(NamedTuple):
    name: str
    length: int
    end: int  # included

    def local_end(self, source: Source) -> datetime:
        return to_datetime(self.end).astimezone(source.zone).replace(tzinfo=None)

    def describe(self, source: Source) -> str:
        end = self.local_end(source).isoformat(" ")
        return f"the {self.name} to {end[: 16 if self.length <= DAY else 10].removesuffix(' 00:00')}"


class Rising(NamedTuple):
    stories: pd.DataFrame
    period: Period


def period_length(name: str) -> int:
    try:
        size = parse_size(name)
    except ValueError:
        raise TopictideError(
            f"period must be a span such as hour, 3days, week or year, not {name!r}"
        ) from None
    return round(size.count * DAYS_IN_MONTH) * DAY if size.unit == "month" else size.length


def choose_period(times: np.ndarray, name: str | None, as_of: int | None) -> Period:
    """By default, the shortest natural period that holds enough documents and ends with the latest."""
    end = as_of if as_of is not None else int(times.max()) if len(times) else 0
    if name is None:
        enough = min(ENOUGH_DOCUMENTS, len(times) / 20)
        # Documents that bear only a date would all fall into the day's first hour.
        recent = times[times > end - 7 * DAY]
        dated = len(np.unique(recent % HOUR)) <= 1 and len(np.unique(recent % DAY)) <= 2
        candidates = NATURAL_PERIODS[1:] if dated else NATURAL_PERIODS
        fitting = (name for name in candidates if (times > end - period_length(name)).sum() >= enough)
        name = next(fitting, candidates[-1])
    return Period(name, period_length(name), end)


def growth(members: pa.Table, period: Period) -> pd.DataFrame:
    """Score = (recent − expected) / √(expected + 1), a Poisson z-score that stays finite for a new story.

    The expectation is the story's own rate over the past periods, or over as many as it has had.
    """
    start = period.end - period.length
    times = members["timestamp"].cast(pa.int64())
    counts = (
        pa.table({"story_id": members["story_id"], "time": times, "recent": pc.greater(times, start)})
        .group_by("story_id")
        .aggregate([("recent", "sum"), ("time", "count"), ("time", "min")])
        .filter(pc.field("recent_sum") >= MIN_RECENT)
        .to_pandas()
    )
    recent = counts["recent_sum"].astype("int64")
    periods_lived = np.maximum((start - counts["time_min"]) / period.length, 1)
    expected = (counts["time_count"] - recent) / periods_lived
    strong = recent >= max(STRONG_RECENT, STRONG_SHARE * recent.to_numpy().max(initial=0))
    scored = pd.DataFrame(
        {
            "story_id": counts["story_id"],
            "signal": np.where(strong, "strong", "weak"),
            "recent": recent,
            "expected": expected,
            "growth": recent / np.maximum(expected, 1),
            "score": (recent - expected) / np.sqrt(expected + 1),
        }
    )
    return scored[(scored["growth"] >= MIN_GROWTH) & (scored["score"] >= MIN_SCORE)]


def rising(
    source: Source,
    keywords: tuple[str, ...] = (),
    period: str | None = None,
    as_of: int | None = None,
    limit: int | None = None,
) -> Rising:
    """Strong signals, then weak ones, each by falling score with news first. The limit is for each kind."""
    times = source.read("story_documents", ["timestamp"], *up_to(as_of))["timestamp"]
    chosen = choose_period(times.cast(pa.int64()).to_numpy(), period, as_of)
    horizon = chosen.end - (PAST_PERIODS + 1) * chosen.length
    members = source.read(
        "story_documents",
        ["story_id", "timestamp"],
        stories.ASSIGNED,
        pc.field("timestamp") > at(horizon),
        *up_to(chosen.end),
    )
    scored = growth(stories.resolve(members, stories.survivors(source, as_of)), chosen)
    columns = ["story_id", "label", "keywords", "terms", "born", "recurring", "feed"]
    named = stories.snapshots(source, columns, as_of, among("story_id", scored["story_id"]))
    found = scored.merge(to_frame(matching(source, named, keywords).drop_columns("terms")), on="story_id")
    found = found.sort_values(
        ["signal", "recurring", "score", "story_id"], ascending=[True, True, False, True]
    )
    found.insert(1, "label", found.pop("label"))
    return Rising(found if limit is None else found.groupby("signal").head(limit), chosen)
