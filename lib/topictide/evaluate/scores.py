"""How well stories, topics and links agree with labels. A score that is undefined is NaN."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn import metrics
from sklearn.preprocessing import normalize

from topictide.evaluate.incidence import (
    Column,
    codes,
    label_matrix,
    membership_matrix,
    positions,
    sample_rows,
)
from topictide.explore.stories import follow, resolve

SMALLEST_GROUP = 5  # documents, for a story to be counted or a label to be looked for
RIGHT_LINK_COSINE = 0.5
PAIRS_AT_ONCE = 20_000_000  # bounds the memory of comparing documents


class StoryScores(NamedTuple):
    nmi: float
    b3_f1: float
    ari: float
    stories: int  # of 5 or more documents
    b3_precision: float
    b3_recall: float


class TopicScores(NamedTuple):
    best_match: float
    precision: float
    coverage: float
    topics: int
    documents_per_topic: float
    topics_per_document: float  # of those in a topic
    largest_share: float

    @property
    def valid(self) -> bool:
        """Outside these limits, fragments, copies or one huge topic could buy a good score."""
        return (
            self.documents_per_topic >= 15 and self.topics_per_document <= 1.5 and self.largest_share <= 0.1
        )


class LinkScores(NamedTuple):
    accuracy: float
    links_per_topic: float


class PairCounts(NamedTuple):
    """For each document, how many of the `others` share a group with it, a label, or both."""

    grouped: np.ndarray
    alike: np.ndarray
    both: np.ndarray
    others: int


def mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan


def average(runs: Sequence[dict[str, float]]) -> dict[str, float]:
    """Each score's mean over the runs that define it."""
    return pd.DataFrame(runs).mean().to_dict()


def labelled_partitions(stories: Column, labels: Column) -> tuple[np.ndarray, np.ndarray]:
    """Label and story codes of the labelled documents; one without a story gets a story of its own."""
    truth, found = codes(labels), codes(stories)
    found = np.where(found < 0, found.max(initial=0) + 1 + np.arange(len(found)), found)
    return truth[truth >= 0], found[truth >= 0]


def story_scores(stories: Column, labels: Column) -> StoryScores:
    """Score one story and one label per document. Null or a negative number means none."""
    assigned = codes(stories)
    count = int((np.bincount(assigned[assigned >= 0]) >= SMALLEST_GROUP).sum())
    truth, found = labelled_partitions(stories, labels)
    if not len(truth):
        return StoryScores(np.nan, np.nan, np.nan, count, np.nan, np.nan)

    # B³ of Bagga and Baldwin: each document of a cell shares label and story with the whole cell.
    cells = sparse.coo_array(metrics.cluster.contingency_matrix(truth, found, sparse=True), dtype=float)
    precision = float((cells.data**2 / cells.sum(axis=0)[cells.col]).sum() / len(truth))
    recall = float((cells.data**2 / cells.sum(axis=1)[cells.row]).sum() / len(truth))
    return StoryScores(
        nmi=float(metrics.normalized_mutual_info_score(truth, found, average_method="geometric")),
        b3_f1=2 * precision * recall / (precision + recall),
        ari=float(metrics.adjusted_rand_score(truth, found)),
        stories=count,
        b3_precision=precision,
        b3_recall=recall,
    )


def first_stories(doc_ids: Column, story_documents: pa.Table) -> pa.ChunkedArray:
    """Each document's story as on arrival; null if it has none."""
    rows = positions(doc_ids, story_documents["doc_id"])
    return story_documents["story_id"].take(pa.array(rows, mask=rows < 0))


def after_merges(story_ids: pa.ChunkedArray, story_events: pa.Table) -> pa.ChunkedArray:
    merges = follow(story_events.filter(pc.field("kind") == "merged"))
    return resolve(pa.table({"story_id": story_ids}), merges)["story_id"]


def final_stories(doc_ids: Column, story_documents: pa.Table, story_events: pa.Table) -> pa.ChunkedArray:
    return after_merges(first_stories(doc_ids, story_documents), story_events)


def topic_scores(documents: pa.Table, topic_documents: pa.Table, sample: int | None = None) -> TopicScores:
    """Score one window, from the columns `id` and `labels`, and `topic_id` and `doc_id`."""
    members, _ = membership_matrix(documents["id"], topic_documents)
    return membership_scores(members, label_matrix(documents["labels"]), sample)


def membership_scores(
    members: sparse.csr_array, labels: sparse.csr_array, sample: int | None = None
) -> TopicScores:
    """The same from documents by topics and documents by labels. `sample` bounds the cost of precision."""
    sizes, memberships = members.sum(axis=0), members.sum(axis=1)
    documents, topics = members.shape[0], int(np.count_nonzero(sizes))
    return TopicScores(
        best_match=_best_match(members, labels),
        precision=_precision(members, labels, sample),
        coverage=mean(memberships > 0),
        topics=topics,
        documents_per_topic=documents / topics if topics else np.nan,
        topics_per_document=mean(memberships[memberships > 0]),
        largest_share=float(sizes.max(initial=0) / max(documents, 1)),
    )


def _best_match(members: sparse.csr_array, labels: sparse.csr_array) -> float:
    label_sizes = labels.sum(axis=0)
    overlaps = (labels.T @ members).tocoo()
    f1 = 2 * overlaps.data / (label_sizes[overlaps.row] + members.sum(axis=0)[overlaps.col])
    best = np.zeros(len(label_sizes))
    np.maximum.at(best, overlaps.row, f1)
    return mean(best[label_sizes >= SMALLEST_GROUP])


def _precision(members: sparse.csr_array, labels: sparse.csr_array, sample: int | None) -> float:
    covered = np.flatnonzero(members.sum(axis=1))
    pairs = count_pairs(members[covered], labels[covered], sample)
    return mean(pairs.both[pairs.grouped > 0] / pairs.grouped[pairs.grouped > 0])


def count_pairs(members: sparse.csr_array, labels: sparse.csr_array, sample: int | None) -> PairCounts:
    """Compare each labelled document, or a sample of them, with all the others."""
    labelled = np.flatnonzero(labels.sum(axis=1))
    members, labels = members[labelled].astype(bool), labels[labelled].astype(bool)
    by_group, by_label = members.T.tocsr(), labels.T.tocsr()
    rows = sample_rows(np.arange(len(labelled)), sample)
    counts = np.zeros((3, len(rows)), np.int64)
    step = max(1, PAIRS_AT_ONCE // max(len(labelled), 1))
    for start in range(0, len(rows), step):
        block = rows[start : start + step]
        grouped, alike = members[block] @ by_group, labels[block] @ by_label
        counts[:, start : start + step] = [pairs.sum(axis=1) for pairs in (grouped, alike, grouped * alike)]
    grouped, alike, both = np.maximum(counts - 1, 0)  # less each document's pair with itself
    return PairCounts(grouped, alike, both, len(labelled) - 1)


def link_scores(documents: pa.Table, topic_documents: pa.Table, links: pa.Table) -> LinkScores:
    """A link is right when its topics' idf-weighted label counts have cosine 0.5 or more.

    The tables cover all windows, and ids must be unique across them.
    """
    members, topic_ids = membership_matrix(documents["id"], topic_documents)
    labels = label_matrix(documents["labels"])
    per_topic = len(links) / len(topic_ids) if len(topic_ids) else np.nan
    if not labels.nnz or not len(links) or not len(topic_ids):
        return LinkScores(np.nan, per_topic)
    profiles = normalize(((members.T @ labels) * np.log(len(documents) / labels.sum(axis=0))).tocsr())
    older, newer = (positions(links[end], topic_ids) for end in ("from_topic_id", "to_topic_id"))
    known = (older >= 0) & (newer >= 0)
    cosines = profiles[older[known]].multiply(profiles[newer[known]]).sum(axis=1)
    return LinkScores(mean(cosines >= RIGHT_LINK_COSINE), per_topic)
