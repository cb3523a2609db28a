"""How far apart groups lie: the silhouette and the Davies-Bouldin index."""

import numpy as np
from scipy import sparse
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfTransformer

from topictide.evaluate.incidence import largest_groups, sample_rows

GROUPS = 100
MEMBERS = 10
TERMS = 2500  # the commonest among the sampled documents, since the index takes dense vectors


def sample_members(members: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """A few documents from each of the largest groups, and the group of each.

    The silhouette is quadratic, and a plain sample would leave most groups with one document.
    """
    by_group = members.T.tocsr()
    sizes = np.diff(by_group.indptr)
    largest = [group for group in largest_groups(members, GROUPS) if sizes[group] > 1]
    chosen = [sample_rows(np.sort(by_group[[group]].indices), MEMBERS) for group in largest]
    groups = np.repeat(largest, [len(rows) for rows in chosen]) if largest else np.empty(0, int)
    rows, first = np.unique(np.concatenate([np.empty(0, int), *chosen]), return_index=True)
    return rows, groups[first]


def text_vectors(counts: sparse.csr_array) -> np.ndarray:
    """Tf-idf at length 1."""
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    terms = np.argsort(-frequencies, kind="stable")[: min(TERMS, np.count_nonzero(frequencies))]
    if not len(terms):
        return np.zeros((counts.shape[0], 1))
    return TfidfTransformer().fit_transform(counts[:, terms].astype(np.float32)).toarray()


def separation(vectors: np.ndarray, groups: np.ndarray) -> dict[str, float]:
    """Both scores by Euclidean distance."""
    if not 1 < len(np.unique(groups)) < len(groups):
        return {"silhouette": np.nan, "davies_bouldin": np.nan}
    return {
        "silhouette": float(metrics.silhouette_score(vectors, groups)),
        "davies_bouldin": float(metrics.davies_bouldin_score(vectors, groups)),
    }
