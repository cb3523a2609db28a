"""A story through time: its volume, sentiment, milestones and genealogy; and the query's revisions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from topictide.explore import stories
from topictide.explore.source import Source, among, to_frame
from topictide.text.sentiment import polarity

RELATIVES = 12
MAX_STEPS = 90
STEPS = {"m": "minute", "10m": "10 minutes", "h": "hour", "6h": "6 hours", "D": "day", "7D": "7 days"}
STEPS |= {"M": "month", "3M": "quarter", "Y": "year", "5Y": "5 years", "25Y": "25 years"}


class Volume(NamedTuple):
    step: str
    edges: np.ndarray  # wall-clock times, one more than there are steps
    documents: np.ndarray
    polarities: np.ndarray | None  # negative, neutral and positive documents, a row for each
    sentiment: np.ndarray | None  # the mean score


def volume(times: np.ndarray, scores: np.ndarray) -> Volume:
    """Count documents by the finest calendar step that keeps a chart legible."""
    ends = np.array([times.min(), times.max()])
    dated = (times == times.astype("datetime64[D]")).all()
    units = list(STEPS)[list(STEPS).index("D") if dated else 0 :]
    fitting = (unit for unit in units if np.ptp(ends.astype(f"datetime64[{unit}]").astype(int)) < MAX_STEPS)
    unit = next(fitting, units[-1])
    steps = times.astype(f"datetime64[{unit}]").astype(int)
    edges = np.arange(steps.min(), steps.max() + 2).astype(f"datetime64[{unit}]").astype("datetime64[us]")
    steps -= steps.min()
    documents = np.bincount(steps)
    scored = ~np.isnan(scores)
    if not scored.any():
        return Volume(STEPS[unit], edges, documents, None, None)
    steps, scores = steps[scored], scores[scored]
    signs = polarity(scores)
    polarities = np.array(
        [np.bincount(steps[signs == sign], minlength=len(documents)) for sign in (-1, 0, 1)]
    )
    counts = polarities.sum(axis=0)
    means = np.bincount(steps, scores, len(documents)) / np.where(counts, counts, np.nan)
    return Volume(STEPS[unit], edges, documents, polarities, means)


def volume_frame(source: Source, members: pd.DataFrame) -> pd.DataFrame:
    if members.empty:
        return pd.DataFrame({"start": [], "end": [], "documents": []})
    counted = volume(source.wall_clock(members["timestamp"]), members["sentiment"].to_numpy(float))
    frame = pd.DataFrame(
        {"start": counted.edges[:-1], "end": counted.edges[1:], "documents": counted.documents}
    )
    if counted.polarities is not None:
        frame[["negative", "neutral", "positive"]] = counted.polarities.T
        frame["sentiment"] = counted.sentiment
    return frame


def events(source: Source, story_ids: Iterable[str], merges: stories.Survivors) -> pd.DataFrame:
    """What happened to these stories and to all that merged into them, and the splits from any of those."""
    family = stories.family(story_ids, merges)
    offspring = (pc.field("kind") == "split") & among("other_story_id", family)
    found = source.frame("story_events", None, among("story_id", family) | offspring)
    found["order"] = found["kind"].map({"born": 0, "split": 1, "milestone": 2}).fillna(3)
    return found.sort_values(["timestamp", "order", "story_id"]).drop(columns="order")


def lineage(found: pd.DataFrame) -> pd.DataFrame:
    """Merges and splits among events, each from the story that gave to the story that received."""
    ties = found[found["kind"].isin(["merged", "split"])]
    is_merge = ties["kind"] == "merged"
    return ties[["kind", "timestamp"]].assign(
        source=ties["story_id"].where(is_merge, ties["other_story_id"]),
        target=ties["other_story_id"].where(is_merge, ties["story_id"]),
    )


def relatives(
    story_id: str, ties: Sequence[tuple[str, str]], sizes: dict[str, int], limit: int = RELATIVES
) -> list[str]:
    """The story, then its largest relatives, each tied to one before it so that a drawing hangs together."""
    pairs = [*ties, *((target, source) for source, target in ties)]
    chosen = [story_id]
    while len(chosen) < limit:
        near = {other for one, other in pairs if one in chosen and other not in chosen and other in sizes}
        if not near:
            break
        chosen.append(max(sorted(near), key=sizes.__getitem__))
    return chosen


def query_history(source: Source) -> pd.DataFrame:
    table = source.read("queries", None).sort_by([("feed", "ascending"), ("timestamp", "ascending")])
    frame = to_frame(table)
    before = [terms if isinstance(terms, list) else [] for terms in frame.groupby("feed")["terms"].shift()]
    pairs = list(zip(before, frame["terms"], strict=True))
    frame["added"] = pd.Series([[t for t in new if t not in old] for old, new in pairs], dtype=object)
    frame["dropped"] = pd.Series([[t for t in old if t not in new] for old, new in pairs], dtype=object)
    return frame
