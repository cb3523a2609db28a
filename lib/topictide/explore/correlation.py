"""Thematic analysis (Castano et al., section 7.1): keyword correlation, centrality and topic expansion."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, combinations

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path

from topictide.explore.search import Phrase

SOURCES_AT_ONCE = 256  # bounds the distance matrix


def spellings(topics: pd.DataFrame) -> dict[str, str]:
    """Each term as these topics most often write it."""
    pairs = Counter(zip(chain(*topics["terms"]), chain(*topics["keywords"]), strict=True))
    return {term: keyword for (term, keyword), _ in reversed(pairs.most_common())}


def keyword_graph(topics: pd.DataFrame) -> nx.Graph:
    """Definition 5. Nodes are terms; an edge's `weight` κ is the number of topics that have both."""
    graph = nx.Graph()
    written = spellings(topics)
    for term, count in Counter(chain(*topics["terms"])).items():
        graph.add_node(term, keyword=written[term], topics=count)
    pairs = Counter(pair for terms in topics["terms"] for pair in combinations(sorted(set(terms)), 2))
    graph.add_weighted_edges_from((first, second, count) for (first, second), count in pairs.items())
    return graph


def closeness(graph: nx.Graph, terms: Sequence[str]) -> dict[str, float]:
    """Closeness centrality in hops, scaled by the share of the graph in reach (Wasserman and Faust).

    The paper assumes a connected graph. NetworkX gives the same values, but takes minutes on a real window.
    """
    if len(graph) < 2:
        return dict.fromkeys(terms, 0.0)
    adjacency = nx.to_scipy_sparse_array(graph, weight=None, dtype=float)
    sources = pd.Index(graph).get_indexer(terms)
    values: list[float] = []
    for start in range(0, len(sources), SOURCES_AT_ONCE):
        hops = shortest_path(
            adjacency, "D", unweighted=True, indices=sources[start : start + SOURCES_AT_ONCE]
        )
        reached = np.isfinite(hops)
        others = reached.sum(axis=1) - 1
        values.extend(others**2 / np.maximum(hops.sum(axis=1, where=reached), 1) / (len(graph) - 1))
    return dict(zip(terms, map(float, values), strict=True))


def neighbourhood(graph: nx.Graph, terms: Sequence[str], limit: int | None = None) -> list[str]:
    """K⁺: the terms, then their neighbours, the most strongly tied first."""
    ties: Counter[str] = Counter()
    for term in terms:
        ties.update({other: edge["weight"] for other, edge in graph[term].items() if other not in terms})
    return [*terms, *sorted(ties, key=lambda other: (-ties[other], other))[:limit]]


def topic_graph(window: pd.DataFrame, topic_id: str, neighbours: int | None) -> nx.Graph:
    """The window's graph, or the part of it around one topic, with centralities taken on the whole."""
    graph = keyword_graph(window)
    own = window.loc[window["topic_id"] == topic_id, "terms"].iloc[0]
    shown = list(graph) if neighbours is None else neighbourhood(graph, own, neighbours)
    for term, centrality in closeness(graph, shown).items():
        graph.nodes[term].update(centrality=centrality, own=term in own)
    graph.remove_nodes_from(set(graph).difference(shown))
    return graph


def expansion(window: pd.DataFrame, topic_id: str) -> pd.DataFrame:
    """Definition 6: the window's other topics that have a keyword in K⁺, the closest first."""
    is_topic = window["topic_id"] == topic_id
    own = window.loc[is_topic, "terms"].iloc[0]
    near = set(neighbourhood(keyword_graph(window), own))
    others = window[~is_topic].copy()
    for place, (name, terms) in enumerate([("shared", set(own)), ("correlated", near - set(own))], start=4):
        keywords = [
            [keyword for keyword, term in zip(*row, strict=True) if term in terms]
            for row in zip(others["keywords"], others["terms"], strict=True)
        ]
        others.insert(place, name, pd.Series(keywords, others.index, dtype=object))
    shared, correlated = (others[name].map(len).to_numpy(int) for name in ("shared", "correlated"))
    order = np.lexsort((-correlated, -shared, others["recurring"].astype(bool)))
    return others.iloc[order[(shared + correlated)[order] > 0]]


def related(found: pd.DataFrame, phrases: Sequence[Phrase]) -> pd.DataFrame:
    """The other keywords of the topics that a search found. `topics` is κ summed over the windows.

    They are ranked by those topics' documents, or the stray words of two tiny topics would come first.
    """
    asked = {term for phrase in phrases for forms in phrase for term in forms}
    pairs = found.sort_values("size", ascending=False, kind="stable")[["terms", "size", "label"]].explode(
        "terms"
    )
    ties = (
        pairs[~pairs["terms"].isin(asked)]
        .groupby("terms", as_index=False)
        .agg(topics=("size", "size"), documents=("size", "sum"), largest_topic=("label", "first"))
        .sort_values(["documents", "topics", "terms"], ascending=[False, False, True])
    )
    ties.insert(0, "keyword", ties.pop("terms").map(spellings(found)))
    return ties
