"""Topic filtering (Castano et al., Definition 4), and the views built on it."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topictide.errors import TopictideError
from topictide.explore.search import matching
from topictide.explore.source import Source, among, at, spanning, to_frame

COLUMNS = [
    *("topic_id", "window_start", "label", "size", "specificity", "keywords", "terms"),
    *("share", "mark", "recurring", "hidden", "window_end", "feed"),
]
WINDOW = ["feed", "window_start"]
VISIBLE = pc.field("hidden").is_null() | ~pc.field("hidden")


def filter_topics(
    source: Source,
    keywords: Sequence[str] = (),
    since: int | None = None,
    until: int | None = None,
    hidden: bool = False,
) -> pa.Table:
    """φ(K, [s, e)): the topics that have a keyword of K and whose window overlaps the period."""
    if since is not None and until is not None and since >= until:
        raise TopictideError("since must come before until, which is excluded: 2018 is since 2018 until 2019")
    conditions = [] if hidden else [VISIBLE]
    if since is not None:
        conditions.append(pc.field("window_end") > at(since))
    if until is not None:
        conditions.append(pc.field("window_start") < at(until))
    return matching(source, source.read("topics", COLUMNS, *conditions), keywords)


def ranked(topics: pa.Table, limit: int | None = None, by: str = "specificity") -> pd.DataFrame:
    """Window by window, news before recurring columns, then by falling `by`.

    A limit takes every window's first topic before any window's second, so the whole period stays in view.
    """
    keys = topics.select([*WINDOW, "recurring", "specificity", "size", "topic_id"])
    order = pc.sort_indices(
        keys,
        [
            *((name, "ascending") for name in (*WINDOW, "recurring")),
            *((name, "descending") for name in (by, "size")),
            ("topic_id", "ascending"),
        ],
    ).to_numpy()
    if limit is not None and limit < len(order):
        rows = keys.drop_columns("topic_id").take(order).to_pandas()
        place = rows.groupby(WINDOW).cumcount()
        kept = np.lexsort((-rows["size"], place, rows["recurring"].astype(bool)))[:limit]
        order = order[np.sort(kept)]
    return to_frame(topics.take(order))


def find_topics(source: Source, topic_ids: Iterable[str]) -> pd.DataFrame:
    return source.frame("topics", COLUMNS, among("topic_id", topic_ids))


def unknown_topic(topic_id: str) -> TopictideError:
    return TopictideError(
        f"no topic has the id {topic_id!r}; list the ids with `topictide topics DIR KEYWORD`"
    )


def find_topic(source: Source, topic_id: str) -> pd.DataFrame:
    topic = find_topics(source, [topic_id])
    if topic.empty:
        raise unknown_topic(topic_id)
    return topic


def window_of(source: Source, topic_id: str) -> pd.DataFrame:
    """The topics that share a window with this one, itself included."""
    topic = find_topic(source, topic_id)
    window = spanning("window_start", topic["window_start"], topic["window_start"])
    wanted = VISIBLE | (pc.field("topic_id") == topic_id)
    return ranked(source.read("topics", COLUMNS, window, among("feed", topic["feed"]), wanted))


def coverage(source: Source, topics: pd.DataFrame) -> pd.DataFrame:
    """For each window from the first of these topics to the last, the distinct documents in them."""
    period = spanning("window_start", topics["window_start"], topics["window_start"])
    windows = source.frame("topics", [*WINDOW, "size", "share"], period, among("feed", set(topics["feed"])))
    totals = (windows["size"] / windows["share"]).groupby([windows[name] for name in WINDOW]).median()
    members = source.frame(
        "topic_documents", [*WINDOW, "doc_id"], period, among("topic_id", topics["topic_id"])
    )
    largest = topics.sort_values("size", ascending=False, kind="stable").groupby(WINDOW)
    documents = members.groupby(WINDOW)["doc_id"].nunique().reindex(totals.index, fill_value=0)
    columns = {
        "documents": documents,
        "share": documents / totals,
        "topics": largest.size().reindex(totals.index, fill_value=0),
        "label": largest["label"].first(),
        "topic_id": largest["topic_id"].first(),
    }
    return pd.DataFrame(columns, index=totals.index).reset_index()


def merged(source: Source, found: Iterable[str]) -> pd.DataFrame:
    """Section 6.1's merged topics that hold any of the found ones: keywords united, specificity summed."""
    import networkx as nx

    topics = ranked(filter_topics(source), by="size")
    links = source.frame("links", ["from_topic_id", "to_topic_id"], pc.field("kind") == "merge")
    graph = nx.Graph(list(links.itertuples(index=False)))
    graph.add_nodes_from(topics["topic_id"])
    components = nx.connected_components(graph.subgraph(topics["topic_id"]).copy())
    group = {topic_id: number for number, members in enumerate(components) for topic_id in members}
    topics["group"] = topics["topic_id"].map(group)
    topics = topics[topics["group"].isin({group.get(topic_id) for topic_id in found})]
    view = topics.groupby("group").agg(
        topic_ids=("topic_id", list),
        window_start=("window_start", "min"),
        window_end=("window_end", "max"),
        size=("size", "sum"),
        specificity=("specificity", "sum"),
        keywords=("keywords", lambda lists: list(dict.fromkeys(chain.from_iterable(lists)))),
        recurring=("recurring", "all"),
        feed=("feed", "first"),
    )
    largest = topics.sort_values("size", ascending=False, kind="stable").groupby("group")
    view.insert(0, "label", largest["label"].first())
    return view.sort_values(["recurring", "size", "label"], ascending=[True, False, True])
