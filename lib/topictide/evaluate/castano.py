"""The scores of Castano et al., 8.3 and 8.4. Documents are alike when they have a label in common."""

import numpy as np
from scipy import sparse, stats

from topictide.evaluate.scores import count_pairs, mean


def pair_scores(
    members: sparse.csr_array, labels: sparse.csr_array, sample: int | None = None
) -> dict[str, float]:
    """Rand's coefficient, what it would be with no grouping at all, and the precision TT / (TT + FT)."""
    pairs = count_pairs(members, labels, sample)
    grouped, alike, both = (int(counts.sum()) for counts in (pairs.grouped, pairs.alike, pairs.both))
    total = len(pairs.both) * pairs.others
    return {
        "rand": 1 - (grouped + alike - 2 * both) / total if total else np.nan,
        "rand_ungrouped": 1 - alike / total if total else np.nan,
        "pair_precision": both / grouped if grouped else np.nan,
    }


def keyword_quality(
    keywords: sparse.csr_array, label_terms: sparse.csr_array, tagged: sparse.csr_array
) -> float:
    """The mean share of a topic's keyword terms that stand in a label of one of its documents.

    The matrices are topics by terms, labels by terms and topics by labels. The paper's formula lacks the
    division by the number of keywords that its text describes.
    """
    keywords = keywords.astype(bool)
    matched = (keywords * (tagged @ label_terms).astype(bool)).sum(axis=1)
    scored = (keywords.sum(axis=1) > 0) & (tagged.sum(axis=1) > 0)
    return mean(matched[scored] / keywords.sum(axis=1)[scored])


def relevance_correlation(
    specificity: np.ndarray, members: sparse.csr_array, labels: sparse.csr_array
) -> float:
    """Kendall's τ between a topic's specificity and the size of its documents' commonest label."""
    tagged = (members.T @ labels).tocsr()
    scored = np.flatnonzero((tagged.sum(axis=1) > 0) & np.isfinite(specificity))
    if len(scored) < 2:
        return np.nan
    sizes = labels.sum(axis=0)[tagged[scored].argmax(axis=1)]
    return float(stats.kendalltau(specificity[scored], sizes).statistic)
