"""Topic assimilation (section 6): specificity, links between neighbouring windows, and marks."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from topictide.topics import schemas
from topictide.topics.settings import TopicSettings
from topictide.topics.sparse import ALL, multiply, strongest, transpose
from topictide.topics.summary import Summary

if TYPE_CHECKING:
    from topictide.config import Config

MERGE, UP, DOWN, PRUNE = range(4)
KINDS = pa.array(["merge", "up", "down", "prune"])
MARKS = pa.array([None, "high", "discard"], pa.string())
TOPICS_PER_KEYWORD = 64  # the strongest; bounds the cost of linking very large windows
BRANCHES = 6  # links into one topic


class Links(NamedTuple):
    older: np.ndarray  # rows of the two windows' topics
    newer: np.ndarray
    similarity: np.ndarray
    kinds: np.ndarray


NO_LINKS = Links(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0), np.empty(0, np.int64))


def assimilate(
    previous: bytes | None, current: bytes, following: bytes | None, config: "Config"
) -> tuple[pa.Table, pa.Table]:
    """The current window's rows of `topics`, and the `links` into it, from the summaries of three windows."""
    window = Summary.from_bytes(current)
    before, after = (Summary.from_bytes(data) if data else None for data in (previous, following))
    incoming = find_links(before, window, config.topics) if before else NO_LINKS
    outgoing = find_links(window, after, config.topics) if after else NO_LINKS

    table, scores = window.topics, specificity(window, before)
    recurring = table["recurring"].to_numpy()
    marks = _marks(scores, recurring, incoming, outgoing)
    # A column's words are frequent without being news, so it goes below all the news of its window.
    scores[recurring] = scores[~recurring].min(initial=0) - table["share"].to_numpy()[recurring]
    columns = dict(zip(table.column_names, table.columns, strict=True))
    columns.update(specificity=scores, mark=MARKS.take(marks), hidden=np.zeros(len(table), np.bool_))
    links = [
        table["feed"].take(incoming.newer),
        table["window_start"].take(incoming.newer),
        (before or window).topics["topic_id"].take(incoming.older),
        table["topic_id"].take(incoming.newer),
        KINDS.take(incoming.kinds),
        incoming.similarity,
    ]
    return pa.table(columns, schemas.TOPICS), pa.table(links, schema=schemas.LINKS)


def specificity(window: Summary, other: Summary | None) -> np.ndarray:
    """ψ of Definition 3 for each topic. A missing window counts as an equal one with other words."""
    keywords = window.keywords
    here = window.counts[keywords.columns]
    there, total = np.zeros(len(here)), window.total
    if other:
        at = _positions(window.hashes[keywords.columns], other.hashes)
        there[at >= 0], total = other.counts[at[at >= 0]], other.total
    pooled = (here + there) / (window.total + total)
    return np.bincount(
        keywords.owners, keywords.weights * (here / window.total - pooled) / np.sqrt(pooled), keywords.height
    ).astype(np.float64)


def find_links(older: Summary, newer: Summary, settings: TopicSettings) -> Links:
    at = _positions(newer.hashes, older.hashes)[newer.profiles.columns]
    probes = newer.profiles._replace(columns=at, width=older.profiles.width).where(at >= 0)
    index = transpose(older.profiles)
    if settings.weighted:
        dots = multiply(probes, strongest(index, TOPICS_PER_KEYWORD), BRANCHES)
        a, b, similarity = dots.owners, dots.columns, np.minimum(dots.weights, 1, dtype=np.float64)
    else:  # Definition 2
        dots = multiply(probes, index, ALL)
        a, b = dots.owners, dots.columns
        similarity = dots.weights / (newer.profiles.lengths[a] + older.profiles.lengths[b] - dots.weights)
    mutual = _is_best(a, similarity) & _is_best(b, similarity)
    kept = similarity >= np.where(
        mutual, settings.link_similarity, max(settings.link_similarity, settings.branch_similarity)
    )
    a, b = a[kept], b[kept]

    new_score, old_score = specificity(newer, older)[a], specificity(older, newer)[b]
    if settings.link_rule == "specificity":
        return Links(b, a, similarity[kept], figure_7(new_score, old_score))
    growth = newer.topics["share"].to_numpy()[a] / older.topics["share"].to_numpy()[b]
    kinds = np.where(
        growth >= settings.trend_factor, UP, np.where(growth * settings.trend_factor <= 1, DOWN, MERGE)
    )
    kinds[(new_score < 0) & (old_score < 0)] = PRUNE
    return Links(b, a, similarity[kept], kinds)


def figure_7(new_score: np.ndarray, old_score: np.ndarray) -> np.ndarray:
    """The kinds of links, from ψ(T_a | 𝒯_i−1) and ψ(T_b | 𝒯_i)."""
    return np.where(new_score > 0, np.where(old_score > 0, MERGE, UP), np.where(old_score > 0, DOWN, PRUNE))


def _marks(scores: np.ndarray, recurring: np.ndarray, incoming: Links, outgoing: Links) -> np.ndarray:
    """Sections 6.1 and 6.2, as indices into MARKS. Any link but a prune saves a topic from discarding."""
    topics = np.concatenate([incoming.newer, outgoing.older])
    kinds = np.concatenate([incoming.kinds, outgoing.kinds])
    links = np.bincount(topics * 4 + kinds, minlength=4 * len(scores)).reshape(-1, 4)
    featuring = (np.bincount(incoming.newer, minlength=len(scores)) == 0) & (scores > 0)
    high = (featuring | (links[:, MERGE] > 0)) & ~recurring
    discard = ~featuring & (links[:, :PRUNE].sum(axis=1) == 0)
    return high + 2 * discard


def _positions(hashes: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each hash is in an ascending array, or -1."""
    if not len(among):
        return np.full(len(hashes), -1, np.int32)
    at = np.minimum(np.searchsorted(among, hashes), len(among) - 1)
    return np.where(among[at] == hashes, at, -1).astype(np.int32)


def _is_best(topics: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    best = np.zeros(topics.max(initial=0) + 1)
    np.maximum.at(best, topics, similarity)
    return similarity == best[topics]
