"""Garbage collection (section 7.3): which topics are no longer worth showing."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.topics.settings import GarbageSettings

DAY = 86_400_000_000


def collect(topics: pa.Table, links: pa.Table, closed_until: int, settings: GarbageSettings) -> pa.Array:
    """The ids of one feed's topics to hide, given that every window ending by `closed_until` is complete.

    The answer does not depend on what is hidden now, so late documents can bring a topic back.
    """
    if not len(topics):
        return pa.array([], pa.string())
    starts, ends = (topics[name].cast(pa.int64()).to_numpy() for name in ("window_start", "window_end"))
    unspecific = topics["specificity"].to_numpy() < settings.min_specificity
    marked = pc.equal(topics["mark"], "discard").fill_null(False).to_numpy()
    settled = _next_window_ends(starts, ends) <= closed_until

    trend = _trends(topics, links)
    length = np.bincount(np.unique(np.column_stack([trend, starts]), axis=0)[:, 0])[trend]
    short = length <= settings.short_trend
    faint_trend = short & (np.bincount(trend, ~(unspecific & settled))[trend] == 0)
    # Hiding the quiet windows of a long trend would cut it in pieces.
    old = short & unspecific & (closed_until - ends >= settings.old_days * DAY)
    hidden = settled & ((marked & settings.marked) | faint_trend | old)
    return topics["topic_id"].filter(pa.array(hidden)).combine_chunks()


def _next_window_ends(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A next window without topics is taken to be an eighth longer, which covers February to March."""
    known, first = np.unique(starts, return_index=True)
    at = np.minimum(np.searchsorted(known, ends), len(known) - 1)
    return np.where(known[at] == ends, ends[first[at]], ends + (ends - starts) // 8 * 9)


def _trends(topics: pa.Table, links: pa.Table) -> np.ndarray:
    """A number for each topic, shared by those that links connect."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    ids = topics["topic_id"].combine_chunks()
    ties = pa.table(
        {end: pc.index_in(links[end], ids) for end in ("from_topic_id", "to_topic_id")}
    ).drop_null()
    older, newer = (column.to_numpy() for column in ties.columns)
    graph = sparse.coo_array((np.ones(len(ties)), (older, newer)), shape=(len(ids), len(ids)))
    return connected_components(graph, directed=False)[1]
