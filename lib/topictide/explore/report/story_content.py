"""What the report holds of each story: volume, milestones, genealogy and subtopics."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from topictide.explore import history, stories, subtopics
from topictide.explore.report.encoding import columns, milliseconds, volume_content
from topictide.explore.source import Source

SHOWN_SUBTOPICS = 15
SHOWN_TERMS = 8

Tie = tuple[str, str, str, int]  # source, target, kind, time


def story_content(
    source: Source, shown: pd.DataFrame, members: pd.DataFrame, merges: stories.Survivors
) -> dict[str, list[Any]]:
    ids = shown["story_id"]
    events = history.events(source, ids, merges)
    milestones = events[events["kind"] == "milestone"]
    milestone_times = pd.Series(
        milliseconds(source.wall_clock(milestones["timestamp"])), milestones["story_id"]
    )
    milestones_of = milestone_times.groupby(level=0).agg(list)
    times, scores = source.wall_clock(members["timestamp"]), members["sentiment"].to_numpy(float)
    volumes = {
        story_id: volume_content(history.volume(times[rows], scores[rows]))
        for story_id, rows in members.groupby("story_id").indices.items()
    }
    current = subtopics.current_subtopics(source, ids).groupby("story_id").head(SHOWN_SUBTOPICS)
    subtopics_of = {story_id: _subtopics(rows) for story_id, rows in current.groupby("story_id")}
    return {
        **columns(source, shown.drop(columns=["feed", "density"])),
        "volume": [volumes.get(story_id) for story_id in ids],
        "milestones": [milestones_of.get(story_id, []) for story_id in ids],
        "genealogy": _genealogies(source, list(ids), history.lineage(events), merges),
        "subtopics": [subtopics_of.get(story_id) for story_id in ids],
    }


def _subtopics(rows: pd.DataFrame) -> dict[str, Any]:
    tree = subtopics.agglomerate(rows)
    terms, shares, sentiments = (rows[name].tolist() for name in ("terms", "share", "sentiment"))
    return {
        "leaves": [
            {
                "terms": terms[leaf][:SHOWN_TERMS],
                "share": round(shares[leaf], 3),
                "sentiment": sentiments[leaf],
            }
            for leaf in tree.order
        ],
        "divergence": tree.divergence[np.ix_(tree.order, tree.order)].round(2).tolist(),
        "branches": np.round(tree.branches, 3).tolist(),
        "summary": [
            {"terms": group.terms[:SHOWN_TERMS], "share": round(float(group.share), 3)}
            for group in subtopics.summarise(rows, tree).itertuples()
        ],
    }


def _genealogies(
    source: Source, ids: list[str], lineage: pd.DataFrame, merges: stories.Survivors
) -> list[dict[str, Any]]:
    ties_of: dict[str, list[Tie]] = defaultdict(list)
    for tie in zip(
        *columns(source, lineage[["source", "target", "kind", "timestamp"]]).values(), strict=True
    ):
        for survivor in {merges.get(story_id, story_id) for story_id in tie[:2]}:
            ties_of[survivor].append(tie)
    known = stories.find_stories(source, {*ids, *lineage["source"], *lineage["target"]})
    fields = columns(source, known[["story_id", "label", "size", "born", "last_seen"]])
    lives = {row[0]: dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)}
    sizes = dict(zip(fields["story_id"], fields["size"], strict=True))

    def genealogy(story_id: str) -> dict[str, Any]:
        ties = ties_of[story_id]
        lanes = history.relatives(story_id, [tie[:2] for tie in ties], sizes)
        drawn = [(lanes.index(a), lanes.index(b), *rest) for a, b, *rest in ties if a in lanes and b in lanes]
        return {"lanes": [lives[lane] for lane in lanes], "ties": drawn, "total": len(ties)}

    return [genealogy(story_id) for story_id in ids]
