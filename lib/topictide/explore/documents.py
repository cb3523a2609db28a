"""From topics and stories to their documents and back, and so from either half to the other.

An id is unique only within a feed and a window, so a match always checks the time too.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topictide.errors import TopictideError
from topictide.explore import stories
from topictide.explore.source import Source, among, spanning, to_frame
from topictide.explore.topics import VISIBLE, find_topics
from topictide.readers.schemas import INGEST_COLUMNS

KEY = ["feed", "doc_id"]
COPY_SIMILARITY = 0.7
OPENING = 300  # characters
_WRAPPING = re.compile(r"https?://\S+|@\w+|^RT\b")  # what differs between copies of one post
_WORD = re.compile(r"\w+")


class Located(NamedTuple):
    """Row i of `documents` is the document of row i of `members`."""

    members: pd.DataFrame
    documents: pa.Table


def topic_members(source: Source, topics: pd.DataFrame) -> pd.DataFrame:
    period = spanning("window_start", topics["window_start"], topics["window_start"])
    members = source.frame("topic_documents", None, period, among("topic_id", topics["topic_id"]))
    return members.merge(topics[["topic_id", "window_end"]], on="topic_id")


def story_members(source: Source, story_ids: Iterable[str], merges: stories.Survivors) -> pd.DataFrame:
    columns = [*KEY, "timestamp", "story_id", "weight", "sentiment"]
    table = source.read("story_documents", columns, among("story_id", stories.family(story_ids, merges)))
    return to_frame(stories.resolve(table, merges))


def _candidates(members: pd.DataFrame, id_column: str) -> pc.Expression:
    first, last = ("timestamp", "timestamp") if "timestamp" in members else ("window_start", "window_end")
    return spanning("timestamp", members[first], members[last]) & among(id_column, members["doc_id"].unique())


def _same_document(members: pd.DataFrame, dated: pd.DataFrame) -> pd.DataFrame:
    """Join the members of topics or stories to rows that have a document's feed, id and time."""
    if "timestamp" in members:
        return members.merge(dated, on=[*KEY, "timestamp"])
    pairs = members.merge(dated, on=KEY)
    return pairs[(pairs["timestamp"] >= pairs["window_start"]) & (pairs["timestamp"] < pairs["window_end"])]


def locate(source: Source, members: pd.DataFrame, columns: list[str] | None = None) -> Located:
    """Fetch the members' documents, by falling weight."""
    table = source.read("documents", columns, _candidates(members, "id"))
    keys = to_frame(table.select(["feed", "id", "timestamp"])).rename(columns={"id": "doc_id"})
    found = _same_document(members, keys.assign(row=np.arange(len(keys))))
    found = found.sort_values(["weight", "timestamp", "doc_id"], ascending=[False, True, True])
    return Located(found.reset_index(drop=True), table.take(found["row"].to_numpy()))


def _presentable(documents: pa.Table) -> pd.DataFrame:
    first = ["id", "timestamp", "text"]
    rest = [name for name in documents.column_names if name not in (*first, *INGEST_COLUMNS.names, "feed")]
    return to_frame(documents.select([*first, *rest, "feed"]))


def by_keywords(texts: Sequence[str | None], keywords: Sequence[str]) -> np.ndarray:
    """Positions of texts, by how many of the strongest keywords they open with.

    A weight in a story only says how well a document fitted when it came, which the first always did.
    """
    worth = {keyword.casefold(): 1 / (place + 3) for place, keyword in enumerate(keywords)}
    openings = ((text or "")[:OPENING].casefold() for text in texts)
    scores = [sum(value for keyword, value in worth.items() if keyword in opening) for opening in openings]
    return np.argsort(np.negative(scores), kind="stable")


def _locate_story(source: Source, some_id: str) -> Located:
    merges = stories.survivors(source)
    story = stories.find_stories(source, [merges.get(some_id, some_id)])
    if story.empty:
        raise TopictideError(
            f"no topic or story has the id {some_id!r}; "
            "list the ids with `topictide topics DIR KEYWORD` or `topictide stories DIR`"
        )
    members, documents = locate(source, story_members(source, story["story_id"], merges))
    order = by_keywords(documents["text"].to_pylist(), story["keywords"][0])
    return Located(members.iloc[order].reset_index(drop=True), documents.take(order))


def documents_of(source: Source, some_id: str) -> pd.DataFrame:
    """The documents of a topic or story. A kept column keeps its name where one of ours has the same."""
    topic = find_topics(source, [some_id])
    if topic.empty:
        members, documents = _locate_story(source, some_id)
    else:
        members, documents = locate(source, topic_members(source, topic))
    ours = members.filter(["weight", "sentiment"]).dropna(axis=1, how="all" if len(members) else "any")
    return _presentable(documents).join(ours, rsuffix="_score")


def distinct(texts: Iterable[str | None], count: int) -> list[int]:
    """The positions of the first texts that are not copies of each other, give or take a few words."""
    chosen: dict[frozenset[str], int] = {}
    for position, text in enumerate(texts):
        if len(chosen) >= count:
            break
        words = frozenset(_WORD.findall(_WRAPPING.sub(" ", text or "").casefold()))
        if words not in chosen and not any(_are_copies(words, other) for other in chosen):
            chosen[words] = position
    return list(chosen.values())


def _are_copies(first: frozenset[str], second: frozenset[str]) -> bool:
    shared = len(first & second)
    return shared >= COPY_SIMILARITY * (len(first) + len(second) - shared)


def _in_topics(source: Source, dated: pd.DataFrame) -> pd.DataFrame:
    """One row for each visible topic that holds one of these documents."""
    holding = source.frame("topic_documents", [*KEY, "topic_id"], among("doc_id", dated["doc_id"].unique()))
    columns = ["topic_id", "window_start", "window_end", "label", "size"]
    topics = source.frame("topics", columns, VISIBLE, among("topic_id", holding["topic_id"].unique()))
    return _same_document(holding.merge(topics, on="topic_id"), dated)


def _in_stories(source: Source, members: pd.DataFrame) -> pd.DataFrame:
    """The members that have a story, with its id after merges, its label and its size."""
    table = source.read(
        "story_documents", [*KEY, "timestamp", "story_id"], stories.ASSIGNED, _candidates(members, "doc_id")
    )
    found = _same_document(members, to_frame(stories.resolve(table, stories.survivors(source))))
    named = stories.snapshots(
        source, ["story_id", "label", "size"], None, among("story_id", found["story_id"])
    )
    return found.merge(to_frame(named), on="story_id")


def _count_shared(pairs: pd.DataFrame, columns: list[str], total: int) -> pd.DataFrame:
    shared = pairs.groupby(columns, dropna=False).size().rename("documents").reset_index()
    shared["share"] = shared["documents"] / total
    return shared.sort_values(["documents", columns[0]], ascending=[False, True])


def topics_of_story(source: Source, members: pd.DataFrame) -> pd.DataFrame:
    pairs = _in_topics(source, members[[*KEY, "timestamp"]])
    return _count_shared(pairs, ["topic_id", "window_start", "label", "size"], len(members))


def stories_of_topic(source: Source, members: pd.DataFrame) -> pd.DataFrame:
    return _count_shared(_in_stories(source, members), ["story_id", "label", "size"], len(members))


def shared_documents(topic_rows: pd.DataFrame, story_rows: pd.DataFrame) -> pd.DataFrame:
    """How many documents each topic and story have in common, given the members of many of both."""
    pairs = _same_document(topic_rows, story_rows[[*KEY, "timestamp", "story_id"]])
    return pairs.groupby(["topic_id", "story_id"]).size().rename("documents").reset_index()


def describe_document(source: Source, doc_id: str) -> pd.DataFrame:
    """Every document with this id, with its topics and its story."""
    documents = _presentable(source.read("documents", None, pc.field("id") == doc_id))
    if documents.empty:
        raise TopictideError(f"no document has the id {doc_id!r}; ids are text, as `documents` lists them")
    dated = documents[["feed", "timestamp"]].assign(doc_id=doc_id, row=documents.index)
    topics, story = _in_topics(source, dated), _in_stories(source, dated).set_index("row")
    per_row = [topics[topics["row"] == row] for row in documents.index]
    ours = {
        "topic_ids": [list(rows["topic_id"]) for rows in per_row],
        "topic_labels": [list(rows["label"]) for rows in per_row],
        "story_id": [story["story_id"].get(row) for row in documents.index],
        "story_label": [story["label"].get(row) for row in documents.index],
    }
    return documents.join(pd.DataFrame(ours), rsuffix="_found")
