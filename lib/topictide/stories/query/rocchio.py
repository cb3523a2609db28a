"""Query reformulation by Rocchio's formula: equation 2.40 and Algorithm 4.6 of the thesis.

The documents that hold the user's own words stand in for the relevant ones. They are a sample of the subject,
so wherever they turn up at their full rate, the documents around them are on the subject too. That gives an
estimate of precision without labels.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from topictide.jit import kernel
from topictide.stories.query.settings import QuerySettings
from topictide.text.buffers import number

MATCHED, UNMATCHED, RELEVANT, IRRELEVANT = range(4)

_LENGTH_PRIOR = 2  # or a post of one word would be the best match of all
_IDF_PRIOR = 1000  # a subject that fills the memory still has telling words
_LEAST_SUPPORT = 3  # different matched documents behind a learned term
_LEAST_COSINE = 0.06
_LEAST_RATE = (
    0.1  # if the user's words are rarer than this even in the best documents, the subject has passed
)
_LEAST_GAIN = 0.5  # in fresh matched documents, so that old ones alone keep no terms alive
_LEAST_WEIGHT = 0.25  # a dozen such terms together would not admit a post
_EXAMPLE_COSINE = 0.25  # so close to the user's relevant examples, a document passes


class Expansion(NamedTuple):
    """Learned terms, strongest first. A document passes if its `scores` is at least 1."""

    keys: np.ndarray
    weights: np.ndarray

    @classmethod
    def empty(cls) -> "Expansion":
        return cls(np.empty(0, np.uint32), np.empty(0))


class Sample(NamedTuple):
    """Remembered documents without copies, as a sparse matrix of ones."""

    rows: np.ndarray  # per entry
    columns: np.ndarray
    keys: np.ndarray  # per column
    kinds: np.ndarray  # per document
    freshness: np.ndarray
    norms: np.ndarray  # one over the length of its vector

    def per_term(self, values: np.ndarray) -> np.ndarray:
        return _multiply(self.columns, self.rows, values, len(self.keys))

    def per_document(self, values: np.ndarray) -> np.ndarray:
        return _multiply(self.rows, self.columns, values, len(self.kinds))

    def shares(self, kind: int) -> np.ndarray:
        """Each document's weight in the centroid of a kind."""
        chosen = self.kinds == kind
        return chosen * self.norms / max(1, np.count_nonzero(chosen))


@kernel
def scores(keys: np.ndarray, expansion: Expansion) -> np.ndarray:
    result = np.empty(len(keys))
    for document in range(len(keys)):
        total, length = 0.0, 0
        while length < keys.shape[1] and keys[document, length] != 0:
            for term in range(len(expansion.keys)):
                if expansion.keys[term] == keys[document, length]:
                    total += expansion.weights[term]
            length += 1
        result[document] = total / np.sqrt(length + _LENGTH_PRIOR)
    return result


@kernel
def _multiply(targets: np.ndarray, sources: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    sums = np.zeros(size)
    for entry in range(len(targets)):
        sums[targets[entry]] += values[sources[entry]]
    return sums


@kernel
def _entries(keys: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The position in `chosen` and the key of every term of those documents."""
    rows, found = np.empty(keys.size, np.int32), np.empty(keys.size, np.uint32)
    count = 0
    for row in range(len(chosen)):
        for place in range(keys.shape[1]):
            if keys[chosen[row], place] == 0:
                break
            rows[count], found[count] = row, keys[chosen[row], place]
            count += 1
    return rows[:count], found[:count]


def take_sample(keys: np.ndarray, kinds: np.ndarray, freshness: np.ndarray) -> Sample:
    """Of copies the freshest stays, so that one post shared many times cannot steer the query."""
    signatures, distinct = number(pa.array(np.einsum("ij->i", keys) + kinds))
    latest = np.zeros(len(distinct))
    np.maximum.at(latest, signatures, freshness)
    kept = np.flatnonzero((freshness == latest[signatures]) & (freshness > 0) & (keys[:, 0] > 0))
    rows, entries = _entries(keys, kept)
    columns, terms = number(pa.array(entries))
    norms = 1 / np.sqrt(np.bincount(rows) + _LENGTH_PRIOR)
    return Sample(rows, columns, terms.to_numpy(), kinds[kept], freshness[kept], norms)


def reformulate(sample: Sample, settings: QuerySettings) -> tuple[Expansion, float]:
    """The learned terms, and the estimated precision of the whole query on the sample."""
    idf = np.log((len(sample.kinds) + _IDF_PRIOR) / np.bincount(sample.columns))
    against = sample.per_term(settings.contrast * sample.shares(UNMATCHED) + sample.shares(IRRELEVANT))
    weights = np.zeros(len(sample.keys))
    if (sample.kinds == RELEVANT).any():
        explicit = _strongest(
            idf * (sample.per_term(sample.shares(RELEVANT)) - against), settings.max_terms // 2
        )
        weights += explicit / (np.linalg.norm(explicit) or 1) / _EXAMPLE_COSINE

    matched, shares = sample.kinds == MATCHED, sample.shares(MATCHED)
    # A term that other subjects use as well counts for as much as ours uses it.
    exclusiveness = sample.per_term(matched * sample.freshness) / (sample.per_term(sample.freshness) + 1)
    term_weights = idf * exclusiveness * (sample.per_term(matched * 1.0) >= _LEAST_SUPPORT)
    room = settings.max_terms - int(np.count_nonzero(weights))
    query = _strongest(term_weights * (sample.per_term(shares) - against), room)
    # Each document is scored as if it had not helped to make the query.
    own_part = shares * sample.per_document(term_weights * (query > 0))
    held_out = (sample.per_document(query) - own_part) * sample.norms
    threshold, precision = _calibrate(
        sample, held_out, _LEAST_COSINE * float(np.linalg.norm(query)), settings
    )
    weights += query / threshold

    chosen = np.flatnonzero(weights > _LEAST_WEIGHT)
    chosen = chosen[np.argsort(-weights[chosen], kind="stable")]
    return Expansion(sample.keys[chosen], weights[chosen]), precision


def _strongest(weights: np.ndarray, count: int) -> np.ndarray:
    """The vector with only its `count` largest positive weights."""
    positive = np.flatnonzero(weights > 0)
    top = positive[np.argsort(-weights[positive], kind="stable")[:count]]
    result = np.zeros_like(weights)
    result[top] = weights[top]
    return result


def _calibrate(
    sample: Sample, score: np.ndarray, floor: float, settings: QuerySettings
) -> tuple[float, float]:
    """The score down to which documents are still precise enough, and the query's precision (4.1) there."""
    ranked = np.flatnonzero((score > floor) & (sample.kinds != RELEVANT))
    ranked = ranked[np.argsort(-score[ranked], kind="stable")]
    matched = sample.freshness * (sample.kinds == MATCHED)
    hits, seen = np.cumsum(matched[ranked]), np.cumsum(sample.freshness[ranked])
    if not hits.any():
        return np.inf, 1.0
    # How often a relevant document holds the user's words, judged from the best ones.
    half = np.searchsorted(hits, hits[-1] / 2)
    rate = max(_LEAST_RATE, hits[half] / (seen[half] + 1))
    gain = hits - settings.min_precision * rate * seen
    last = gain.argmax()
    if gain[last] < _LEAST_GAIN:
        return np.inf, 1.0
    added = seen[last] - hits[last]
    added_rightly = min(added, hits[last] / rate - hits[last])
    return score[ranked[last]], (matched.sum() + added_rightly) / (matched.sum() + added)
