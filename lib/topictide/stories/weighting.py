"""Documents as sparse unit vectors, weighted by how rare their terms have been in the feed so far."""

import math
from typing import NamedTuple

import numpy as np

from topictide.stories.compiled import loop, small_step
from topictide.stories.contracts import Arrays
from topictide.stories.settings import StorySettings
from topictide.text.tokens import Tokens

BUCKETS = 1 << 18
DOCUMENTS = BUCKETS  # the last count is of documents
HALVE_AT = 1 << 17  # documents; rarity follows the feed, and the buckets do not fill up
PRIOR_DOCUMENTS = 2000  # keeps the first weights from swinging
RAREST = 0.0005  # the share of documents below which being rarer says no more
FOR_LABELS, FOR_MATCHING = 1, 2  # how fast weight falls with a term's share: a common word may name a story
DOMINANT = (
    4.0  # times the term a third of the way down: a remark does not hide the common post it is added to
)
NEGLIGIBLE = 0.1  # of a document's heaviest term


class Vectors(NamedTuple):
    """Document i has the entries offsets[i]:offsets[i + 1], heaviest first."""

    offsets: np.ndarray
    terms: np.ndarray  # 31 bits of the term's hash
    weights: np.ndarray


class TermCounts:
    """In how many documents each term has been."""

    def __init__(self, settings: StorySettings) -> None:
        self._counts = np.zeros(BUCKETS + 1, np.int32)
        self._most_terms = settings.document_terms

    def weigh(self, tokens: Tokens) -> Vectors:
        """Count the documents in order, each weighted by those up to itself."""
        room = min(len(tokens.terms), len(tokens) * self._most_terms)
        vectors = Vectors(np.zeros(len(tokens) + 1, np.int64), np.empty(room, np.int32), np.empty(room))
        offsets, terms = (
            np.require(tokens.offsets, requirements=["C", "W"]),
            np.require(tokens.terms, requirements=["C", "W"]),
        )
        repeats = np.zeros(len(tokens.hashes), np.int32)
        _weigh(self._counts, offsets, terms, _keys(tokens), repeats, self._most_terms, vectors)
        return vectors

    def rarity(self, tokens: Tokens) -> np.ndarray:
        """The present weight, for labels, of each entry of the vocabulary."""
        rarity = np.empty(len(tokens.hashes))
        _rarities(self._counts, _keys(tokens), rarity)
        return rarity

    def to_arrays(self) -> Arrays:
        return {"counts": self._counts}

    def restore(self, arrays: Arrays) -> None:
        self._counts[:] = arrays["counts"]


def _keys(tokens: Tokens) -> np.ndarray:
    return (tokens.hashes >> np.uint64(33)).astype(np.int32)


@small_step
def _rarity(counts: np.ndarray, key: int, strictness: int) -> float:
    """Inverse document frequency, falling to nothing for a term that every document has."""
    documents = counts[DOCUMENTS]
    holders = min(max(counts[key % BUCKETS], 1), documents)
    inverse = math.log(1 + (documents + PRIOR_DOCUMENTS) / (holders + RAREST * documents))
    return inverse * (1 - (holders - 1) / (documents + 1)) ** strictness


@loop
def _rarities(counts: np.ndarray, keys: np.ndarray, rarity: np.ndarray) -> None:
    for term in range(len(keys)):
        rarity[term] = _rarity(counts, keys[term], FOR_LABELS)


@small_step
def _insert(vectors: Vectors, start: int, end: int, limit: int, key: int, weight: float) -> int:
    """Put an entry among the sorted ones from `start` to `end`, at most `limit`. Gives the new end."""
    if end == limit and weight <= vectors.weights[end - 1]:
        return end
    at = min(end, limit - 1)
    while at > start and vectors.weights[at - 1] < weight:
        vectors.terms[at], vectors.weights[at] = vectors.terms[at - 1], vectors.weights[at - 1]
        at -= 1
    vectors.terms[at], vectors.weights[at] = key, weight
    return min(end + 1, limit)


@small_step
def _normalise(weights: np.ndarray, start: int, end: int) -> int:
    """Cap the heaviest entries, drop the negligible and bring the rest to length 1. Gives the new end."""
    for at in range(start, start + (end - start) // 3):
        weights[at] = min(weights[at], DOMINANT * weights[start + (end - start) // 3])
    while end > start and weights[end - 1] < NEGLIGIBLE * weights[start]:
        end -= 1
    square = 0.0
    for at in range(start, end):
        square += weights[at] ** 2
    for at in range(start, end):
        weights[at] /= math.sqrt(square)
    return end


@loop
def _weigh(
    counts: np.ndarray,
    offsets: np.ndarray,
    terms: np.ndarray,
    keys: np.ndarray,
    repeats: np.ndarray,
    most_terms: int,
    vectors: Vectors,
) -> None:
    for document in range(len(offsets) - 1):
        if counts[DOCUMENTS] >= HALVE_AT:
            for bucket in range(len(counts)):
                counts[bucket] //= 2
        counts[DOCUMENTS] += 1
        for at in range(offsets[document], offsets[document + 1]):
            repeats[terms[at]] += 1
        start = end = vectors.offsets[document]
        for at in range(offsets[document], offsets[document + 1]):
            term = terms[at]
            if repeats[term]:
                counts[keys[term] % BUCKETS] += 1
                weight = _rarity(counts, keys[term], FOR_MATCHING)
                if repeats[term] > 1:
                    weight *= 1 + 2 * math.log(repeats[term])
                end = _insert(vectors, start, end, start + most_terms, keys[term], weight)
                repeats[term] = 0
        vectors.offsets[document + 1] = _normalise(vectors.weights, start, end)
