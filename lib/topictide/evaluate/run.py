"""Score the tables of an output, feed by feed."""

import time
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.evaluate import subjects
from topictide.evaluate.periods import period_scores, stories_by_period
from topictide.evaluate.scores import after_merges, average, first_stories, link_scores
from topictide.evaluate.subjects import Scores
from topictide.explore.results import Results
from topictide.explore.source import Source, at
from topictide.store.output import Output
from topictide.store.schemas import METRICS

WINDOWS = 12  # of a feed, evenly spread, whose topics are scored
SCHEMA = pa.schema([METRICS.field(name) for name in ("feed", "scope", "name", "value")])


def evaluate(results: Results) -> pa.Table:
    """Every score that is defined, as rows of feed, scope, name and value.

    A scope is topics, clusters, links, stories or subtopics. One with a slash is a part of that: a window
    or a tenth of the stream.
    """
    output, only = results.source.output, results.source.feed
    rows = [
        {"feed": feed, "scope": scope, "name": name, "value": float(value)}
        for feed in (results.feeds() if only is None else [only])
        for scope, scores in _score_feed(Source(output, feed))
        for name, value in scores.items()
        if np.isfinite(value)
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


def record(output: Output, scores: pa.Table) -> None:
    """Add the scores to `metrics`, in one commit."""
    now = at(time.time_ns() // 1000)
    scores = scores.append_column("job", pa.repeat("evaluate", len(scores)))
    output.table("metrics").append(scores.append_column("timestamp", pa.repeat(now, len(scores))))


def _score_feed(source: Source) -> Iterator[tuple[str, Scores]]:
    vector = source.output.config.stories.vector_column
    columns = ["id", "timestamp", "window_start", "arrival", "text", "labels"]
    documents = source.read("documents", [*columns, vector] if vector else columns)
    documents = documents.rename_columns([*columns, "vector"] if vector else columns).sort_by("arrival")
    yield from _score_topics(source, documents)
    yield from _score_stories(source, documents)


def _score_topics(source: Source, documents: pa.Table) -> Iterator[tuple[str, Scores]]:
    analysed = source.read("windows", ["window_start"])["window_start"]
    starts = pc.unique(analysed.filter(pc.is_in(analysed, pc.unique(documents["window_start"])))).sort()
    if not len(starts):
        return
    topics = source.read("topics", ["window_start", "topic_id", "keywords", "specificity"])
    members = source.read("topic_documents", ["window_start", "topic_id", "doc_id"])
    windows: dict[str, list[Scores]] = {"topics": [], "clusters": []}
    for start in starts.take(np.unique(np.linspace(0, len(starts) - 1, WINDOWS).round().astype(int))):
        inside = pc.field("window_start") == start
        window = documents.filter(inside).sort_by("id")
        own = members.filter(inside).sort_by("topic_id")
        scores = subjects.score_topics(window, topics.filter(inside), own, source.output.config)
        windows["topics"].append(scores)
        windows["clusters"].append(
            subjects.score_clusters(window, source.read("clusters", ["doc_ids"], inside))
        )
        yield f"topics/{start.as_py().astimezone(source.zone).isoformat()}", scores

    counts = {"windows": len(starts), "windows_scored": len(windows["topics"])}
    yield "topics", counts | average(windows["topics"])
    yield "clusters", average(windows["clusters"])
    if len(starts) > 1:
        labelled = pa.table({"id": _keys(documents, "id", "window_start"), "labels": documents["labels"]})
        members = pa.table(
            {"doc_id": _keys(members, "doc_id", "window_start"), "topic_id": members["topic_id"]}
        )
        yield (
            "links",
            link_scores(labelled, members, source.read("links", ["from_topic_id", "to_topic_id"]))._asdict(),
        )


def _score_stories(source: Source, documents: pa.Table) -> Iterator[tuple[str, Scores]]:
    assigned = source.read("story_documents", ["doc_id", "timestamp", "story_id"])
    if not len(assigned) or not len(documents):
        return
    assigned = assigned.set_column(0, "doc_id", _keys(assigned, "doc_id", "timestamp"))
    merges = source.read(
        "story_events", ["story_id", "timestamp", "kind", "other_story_id"], pc.field("kind") == "merged"
    )
    arrived = first_stories(_keys(documents, "id", "timestamp"), assigned)
    story_ids = after_merges(arrived, merges)
    documents = documents.append_column("story_id", story_ids)

    config, largest = source.output.config, subjects.largest_stories(story_ids, subjects.KEYWORD_LISTS)
    wanted = pc.field("story_id").isin(largest)
    corpus = subjects.reference(documents, config)
    stories = source.read("stories", ["story_id", "revision", "keywords"], wanted)
    tenths = period_scores(stories_by_period(arrived, documents["timestamp"], merges), documents["labels"])
    yield "stories", subjects.score_stories(documents, stories, corpus, config) | average(tenths)
    for tenth, scores in enumerate(tenths, 1):
        yield f"stories/{tenth}", scores
    subtopics = source.read("subtopics", ["story_id", "revision", "terms", "share"], wanted)
    if leading := subjects.leading_subtopics(story_ids, subtopics):
        yield "subtopics", subjects.score_subtopics(leading, corpus)


def _keys(table: pa.Table, id_column: str, time_column: str) -> pa.ChunkedArray:
    """An id may recur in another window, so a document is known by its time as well."""
    return pc.binary_join_element_wise(
        table[time_column].cast(pa.int64()).cast(pa.string()), table[id_column], " "
    )
