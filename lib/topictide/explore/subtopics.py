"""A story's subtopics, and their agglomeration into a short summary (Nutakki, section 4.2.6)."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial import distance

from topictide.explore.source import Source, among, up_to

SUMMARY_TERMS = 10


class Agglomeration(NamedTuple):
    divergence: np.ndarray  # Jensen-Shannon, in bits: 0 for equal subtopics, 1 when no term is shared
    linkage: np.ndarray  # in SciPy's form
    order: list[int]  # the dendrogram's leaves
    branches: list[tuple[list[float], list[float]]]  # each fork's four corners: leaf positions and heights


def current_subtopics(source: Source, story_ids: Iterable[str], as_of: int | None = None) -> pd.DataFrame:
    rows = source.frame("subtopics", None, among("story_id", story_ids), *up_to(as_of))
    rows = rows[rows["revision"] == rows.groupby("story_id")["revision"].transform("max")]
    rows = rows.sort_values(
        ["story_id", "share", "sentiment", "subtopic"], ascending=[True, False, True, True]
    )
    first = ["story_id", "subtopic", "sentiment", "share", "terms", "weights"]
    return rows[[*first, *rows.columns.drop(first)]]


def distributions(subtopics: pd.DataFrame) -> tuple[list[str], np.ndarray]:
    """The terms, and for each subtopic its stored weights over them, scaled to sum to one."""
    terms = sorted({term for terms in subtopics["terms"] for term in terms})
    column = {term: number for number, term in enumerate(terms)}
    weights = np.zeros((len(subtopics), len(terms)))
    for row, own_terms, own_weights in zip(weights, subtopics["terms"], subtopics["weights"], strict=True):
        np.add.at(row, [column[term] for term in own_terms], own_weights)
    return terms, weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)


def agglomerate(subtopics: pd.DataFrame) -> Agglomeration:
    """Ward's method assumes Euclidean distances. The divergence is not one, but its square root is."""
    count = len(subtopics)
    if count < 2:
        return Agglomeration(np.zeros((count, count)), np.empty((0, 4)), list(range(count)), [])
    roots = np.nan_to_num(distance.pdist(distributions(subtopics)[1], "jensenshannon")) / math.sqrt(
        math.log(2)
    )
    linkage = hierarchy.ward(roots)
    tree = hierarchy.dendrogram(linkage, no_plot=True)
    places = ((np.array(tree["icoord"]) - 5) / 10).tolist()  # SciPy puts leaf i at 10 i + 5
    branches = list(zip(places, np.array(tree["dcoord"]).tolist(), strict=True))
    return Agglomeration(distance.squareform(roots**2), linkage, tree["leaves"], branches)


def summarise(subtopics: pd.DataFrame, tree: Agglomeration, groups: int | None = None) -> pd.DataFrame:
    """Cut the tree into groups, whose terms are their members', mixed by share.

    By default there are √n, or more where subtopics share no term, since joining those would be arbitrary.
    """
    count = len(subtopics)
    unrelated = connected_components(tree.divergence < 1 - 1e-9)[0] if count else 0
    groups = min(count, groups or max(math.ceil(math.sqrt(count)), unrelated))
    labels = hierarchy.cut_tree(tree.linkage, groups)[:, 0] if groups < count else np.arange(count)
    terms, weights = distributions(subtopics)
    shares = subtopics["share"].to_numpy(float)
    rows = []
    for group in range(groups):
        members = np.flatnonzero(labels == group)
        mixed = shares[members] @ weights[members]
        strongest = [terms[term] for term in np.argsort(-mixed, kind="stable")[:SUMMARY_TERMS] if mixed[term]]
        rows.append((strongest, shares[members].sum() / (shares.sum() or 1), members.tolist()))
    return pd.DataFrame(sorted(rows, key=lambda row: -row[1]), columns=["terms", "share", "members"])
