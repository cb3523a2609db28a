"""What the report holds of one feed. Tables travel as columns, and times as wall-clock milliseconds."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from topictide.explore import documents, history, rising, stories, topics, trends
from topictide.explore.report.encoding import columns, milliseconds, volume_content
from topictide.explore.report.excerpts import Excerpts
from topictide.explore.report.story_content import story_content
from topictide.explore.source import Source, microseconds
from topictide.explore.summary import SMALLEST_STORY

SHOWN_TRENDS = 100
SHOWN_RISING = 12  # of each signal
SHOWN_QUERIES = 50
SHOWN_BRIDGES = 8


class Limits(NamedTuple):
    topics: int = 24_000
    stories: int = 1_200
    documents: int = 64_000

    def scaled(self, factor: float) -> "Limits":
        return Limits(*(int(limit * factor) for limit in self))


class FeedSize(NamedTuple):
    name: str
    documents: int


def feed_sizes(source: Source) -> list[FeedSize]:
    counts = source.read("documents", ["feed"]).group_by("feed").aggregate([([], "count_all")])
    sizes = [FeedSize(row["feed"], row["count_all"]) for row in counts.to_pylist()]
    return sorted(sizes, key=lambda feed: (-feed.documents, feed.name))


def feed_content(source: Source, feed: FeedSize, limits: Limits) -> dict[str, Any]:
    all_topics = trends.share_out(source, topics.filter_topics(source))
    top_trends = trends.summarise(all_topics)[: min(SHOWN_TRENDS, limits.topics)]
    shown_topics = _choose_topics(all_topics, top_trends, limits.topics)
    topic_members = documents.topic_members(source, shown_topics)

    merges = stories.survivors(source)
    risen = rising.rising(source, limit=SHOWN_RISING)
    sizable = stories.current(source, ["story_id", "size", "state", "recurring"], SMALLEST_STORY)
    largest = sizable.sort_by(stories.LARGEST_FIRST)[: limits.stories]
    shown_stories = stories.find_stories(
        source, {*largest["story_id"].to_pylist(), *risen.stories["story_id"]}
    )
    story_members = documents.story_members(source, shown_stories["story_id"], merges)
    recent = story_members[
        story_members["story_id"].isin(risen.stories["story_id"])
        & (microseconds(story_members["timestamp"]) > risen.period.end - risen.period.length)
    ]

    shared = documents.shared_documents(topic_members, story_members)
    excerpts = Excerpts(source)
    keywords = dict(zip(shown_stories["story_id"], shown_stories["keywords"], strict=True))
    for_topics = min(len(topic_members), limits.documents - min(limits.documents // 4, len(story_members)))
    of_topics = excerpts.choose(topic_members, "topic_id", for_topics)
    of_stories = excerpts.choose(story_members, "story_id", limits.documents - for_topics, keywords)
    of_rising = excerpts.choose(recent, "story_id", len(risen.stories) * 6, keywords)

    windows = all_topics[["window_start", "window_end"]].drop_duplicates("window_start")
    shown_topics["window"] = pd.Index(windows["window_start"]).get_indexer(shown_topics["window_start"])
    shown_topics["documents"] = [of_topics.get(topic_id, []) for topic_id in shown_topics["topic_id"]]
    shown_stories["documents"] = [of_stories.get(story_id, []) for story_id in shown_stories["story_id"]]
    times = source.wall_clock(source.frame("documents", ["timestamp"])["timestamp"])
    links = trends.links_among(source.read("links", trends.LINK_COLUMNS), shown_topics["topic_id"])
    fields = "topic_id trend_id window label size specificity recurring keywords terms documents"
    return {
        "name": feed.name,
        "totals": {"documents": feed.documents, "topics": len(all_topics), "stories": len(sizable)},
        "span": milliseconds(np.array([times.min(), times.max()])),
        "volume": volume_content(history.volume(times, np.full(len(times), np.nan))),
        "windows": columns(source, windows),
        "topics": columns(source, shown_topics[fields.split()]),
        "links": columns(source, links.drop(columns="similarity")),
        "trends": columns(source, top_trends[["topic_id", "label", "size", "class", "recurring"]]),
        "persistentWindows": trends.PERSISTENT_WINDOWS,
        "stories": story_content(source, shown_stories, story_members, merges),
        "bridges": columns(source, _strongest(shared)),
        "period": {
            "name": risen.period.name,
            "end": milliseconds(np.array([risen.period.local_end(source)], "datetime64[us]"))[0],
        },
        "rising": columns(source, _rising_rows(risen, story_members, of_rising)),
        "queries": columns(source, history.query_history(source).drop(columns="feed")[-SHOWN_QUERIES:]),
        "documents": excerpts.columns(),
    }


def _choose_topics(all_topics: pd.DataFrame, top_trends: pd.DataFrame, limit: int) -> pd.DataFrame:
    """The members of the trends on the first page, then each window's largest, in the order of φ."""
    place = all_topics.groupby("window_start").cumcount()
    is_head = all_topics["topic_id"].isin(top_trends["topic_id"])
    is_member = all_topics["trend_id"].isin(top_trends["topic_id"])
    chosen = all_topics.iloc[np.lexsort((place, ~is_member, ~is_head))[:limit]]
    order = ["window_start", "recurring", "specificity", "size", "topic_id"]
    return chosen.sort_values(order, ascending=[True, True, False, False, True], ignore_index=True)


def _strongest(shared: pd.DataFrame) -> pd.DataFrame:
    shared = shared[shared["documents"] > 1].sort_values("documents", ascending=False, kind="stable")
    return shared[shared.groupby("topic_id").cumcount() < SHOWN_BRIDGES]


def _rising_rows(risen: rising.Rising, members: pd.DataFrame, examples: dict[str, list[int]]) -> pd.DataFrame:
    """With each story's documents in the last dozen periods."""
    rows = risen.stories[["story_id", "signal", "recent", "expected"]]
    age = (risen.period.end - microseconds(members["timestamp"])) // risen.period.length
    ages = pd.Series(age, members["story_id"])[(age >= 0) & (age < 12)]
    counts = [
        np.bincount(ages[ages.index == story_id], minlength=12)[::-1].tolist()
        for story_id in rows["story_id"]
    ]
    return rows.assign(counts=counts, documents=[examples.get(story_id, []) for story_id in rows["story_id"]])
