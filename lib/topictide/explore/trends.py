"""Temporal analysis (Castano et al., section 7.2): a topic's trend, and all trends of an output."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topictide.explore.source import Source, among, to_frame
from topictide.explore.topics import filter_topics, ranked, unknown_topic

LINK_COLUMNS = ["from_topic_id", "to_topic_id", "kind", "similarity"]
PERSISTENT_WINDOWS = 3

Neighbours = Mapping[str, Sequence[str]]


class Trend(NamedTuple):
    topics: pd.DataFrame
    links: pd.DataFrame


def neighbours(links: pd.DataFrame) -> tuple[Neighbours, Neighbours]:
    """For each topic, the earlier and the later topics linked to it."""
    earlier, later = defaultdict(list), defaultdict(list)
    for source, target in zip(links["from_topic_id"], links["to_topic_id"], strict=True):
        earlier[target].append(source)
        later[source].append(target)
    return earlier, later


def walk(start: str, steps: Neighbours, terms: Callable[[str], Sequence[str]]) -> dict[str, set[str]]:
    """Definitions 8 and 9: the topics in reach, each with the terms that last all the way to it."""
    reached: dict[str, set[str]] = {}
    frontier = {start: set(terms(start))}
    while frontier:
        following: dict[str, set[str]] = {}
        for topic, carried in frontier.items():
            for other in steps.get(topic, ()):
                if new := carried.intersection(terms(other)).difference(reached.get(other, ())):
                    reached.setdefault(other, set()).update(new)
                    following.setdefault(other, set()).update(new)
        frontier = following
    return reached


def trend_class(windows: int) -> str:
    """Section 7.3."""
    return "persistent" if windows >= PERSISTENT_WINDOWS else "spot"


def links_among(links: pa.Table, topic_ids: Collection[str]) -> pd.DataFrame:
    inside = among("from_topic_id", topic_ids) & among("to_topic_id", topic_ids)
    return to_frame(links.filter(inside).sort_by([(name, "ascending") for name in LINK_COLUMNS[:2]]))


def trend(source: Source, topic_id: str) -> Trend:
    """Definition 7: the backward path, the topic and the forward path."""
    table = filter_topics(source, hidden=True)
    own = table.filter(pc.field("topic_id") == topic_id)
    if not len(own):
        raise unknown_topic(topic_id)
    # Only a topic that shares a term with this one can be on a path.
    terms = table["terms"].combine_chunks()
    sharing = pc.list_parent_indices(terms).filter(pc.is_in(pc.list_flatten(terms), own["terms"][0].values))
    others = table.take(pc.unique(sharing)).filter(~pc.field("hidden") & (pc.field("topic_id") != topic_id))
    table = pa.concat_tables([own, others])
    ids = table["topic_id"].to_pylist()
    links = source.read("links", LINK_COLUMNS)
    terms_of = dict(zip(ids, table["terms"].to_pylist(), strict=True)).__getitem__
    backward, forward = (walk(topic_id, steps, terms_of) for steps in neighbours(links_among(links, ids)))
    carried = {**backward, **forward}
    carried[topic_id] = set().union(*carried.values())
    topics = ranked(table.filter(among("topic_id", carried)), by="size")
    inner = links_among(links, carried)
    return Trend(_describe(topics, inner, carried, backward, forward), inner)


def _describe(
    topics: pd.DataFrame,
    links: pd.DataFrame,
    carried: dict[str, set[str]],
    backward: Mapping[str, object],
    forward: Mapping[str, object],
) -> pd.DataFrame:
    ids = topics["topic_id"]
    pairs = [list(zip(*row, strict=True)) for row in zip(topics["keywords"], topics["terms"], strict=True)]
    strongest = links.sort_values("similarity", kind="stable").groupby("to_topic_id").last()
    added = {
        "path": ["backward" if id_ in backward else "forward" if id_ in forward else "self" for id_ in ids],
        "link": ids.map(strongest["kind"]),
        "invariant": [[k for k, t in row if t in carried[id_]] for id_, row in zip(ids, pairs, strict=True)],
        "variant": [
            [k for k, t in row if t not in carried[id_]] for id_, row in zip(ids, pairs, strict=True)
        ],
        "from_topic_id": ids.map(strongest["from_topic_id"]),
        "class": trend_class(topics["window_start"].nunique()),
    }
    return pd.concat([topics.iloc[:, :5], pd.DataFrame(added), topics.iloc[:, 5:]], axis=1)


def share_out(source: Source, table: pa.Table) -> pd.DataFrame:
    """The topics with a `trend_id`: largest first, each free one claims what is free of its trend."""
    topics = ranked(table, by="size")
    steps = neighbours(links_among(source.read("links", LINK_COLUMNS), topics["topic_id"]))
    free = dict(zip(topics["topic_id"], topics["terms"], strict=True))
    claimed = {}
    for start in topics["topic_id"].to_numpy()[
        np.lexsort((-topics["size"], topics["recurring"].astype(bool)))
    ]:
        if start in free:
            paths = [walk(start, direction, lambda topic: free.get(topic, ())) for direction in steps]
            for member in {start}.union(*paths):
                claimed[member] = start
                del free[member]
    return topics.assign(trend_id=topics["topic_id"].map(claimed))


def summarise(topics: pd.DataFrame) -> pd.DataFrame:
    """One row a trend of `share_out`, named after its largest topic: news first, then by size."""
    trends = topics.groupby("trend_id").agg(
        size=("size", "sum"),
        windows=("window_start", "nunique"),
        window_start=("window_start", "min"),
        window_end=("window_end", "max"),
        recurring=("recurring", "mean"),
    )
    heads = topics.set_index("topic_id").loc[trends.index]
    trends.insert(0, "label", heads["label"])
    trends.insert(2, "class", trends["windows"].map(trend_class))
    trends = trends.assign(
        recurring=trends["recurring"] >= 0.5, keywords=heads["keywords"], feed=heads["feed"]
    )
    order = trends.rename_axis("topic_id").reset_index()
    return order.sort_values(["recurring", "size", "topic_id"], ascending=[True, False, True])
