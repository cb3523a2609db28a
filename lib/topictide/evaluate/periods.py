"""The thesis's scores along a stream (3.3.2.3): taken on each tenth of it, then averaged."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn import metrics

from topictide.evaluate.incidence import Column, codes
from topictide.evaluate.scores import after_merges, average, labelled_partitions

PERIODS = 10


def stories_by_period(
    story_ids: pa.ChunkedArray, timestamps: pa.ChunkedArray, story_events: pa.Table
) -> pa.ChunkedArray:
    """Each document's story as it stood at the end of its tenth, which no later merge has changed."""
    chunks = []
    for rows in filter(len, np.array_split(np.arange(len(story_ids)), PERIODS)):
        so_far = story_events.filter(pc.field("timestamp") <= pc.max(timestamps[: rows[-1] + 1]))
        chunks += after_merges(story_ids.take(rows), so_far).chunks
    return pa.chunked_array(chunks, story_ids.type)


def period_scores(stories: Column, labels: Column) -> list[dict[str, float]]:
    """The scores of each tenth of the documents, which are in stream order.

    Recall and F1 are those of each label's best story by F1, weighted by the label's size.
    """
    periods = zip(
        np.array_split(codes(stories), PERIODS), np.array_split(codes(labels), PERIODS), strict=True
    )
    return [_score_period(*labelled_partitions(*period)) for period in periods]


def stream_scores(stories: Column, labels: Column) -> dict[str, float]:
    """The mean of `period_scores` over the tenths that have labels."""
    return average(period_scores(stories, labels))


def _score_period(truth: np.ndarray, found: np.ndarray) -> dict[str, float]:
    if not len(truth):
        return {}
    cells = sparse.coo_array(metrics.cluster.contingency_matrix(truth, found, sparse=True))
    label_sizes = cells.sum(axis=1)
    f1 = 2 * cells.data / (label_sizes[cells.row] + cells.sum(axis=0)[cells.col])
    order = np.lexsort((-cells.data, -f1, cells.row))
    best = order[np.unique(cells.row[order], return_index=True)[1]]
    return {
        "v_measure": float(metrics.v_measure_score(truth, found)),
        "fowlkes_mallows": float(metrics.fowlkes_mallows_score(truth, found)),
        "recall": float(cells.data[best].sum() / len(truth)),
        "f1": float(f1[best] @ label_sizes / len(truth)),
    }
