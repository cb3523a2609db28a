"""Sparse story centroids under an inverted index: a document meets only the stories it shares a term with.

The index is not stored but rebuilt, and no result depends on the order of its postings.
"""

from typing import NamedTuple

import numpy as np

from topictide.stories.compiled import integer, loop, small_step, step
from topictide.stories.contracts import Arrays
from topictide.stories.state import places_in_use

BUCKETS = 1 << 16
POSTING = np.dtype([("term", np.int32), ("slot", np.int32), ("value", np.float32)])
OVERLAP = np.dtype([("dot", np.float32), ("largest", np.float32)])  # a dot product and its largest term
MATCH = np.dtype([("slot", np.int64), ("cosine", np.float64), ("evidence", np.float64)])
START, LENGTH, ROOM = range(3)


class Centroids(NamedTuple):
    size: np.ndarray  # terms in use, by slot
    terms: np.ndarray  # [slot, place]
    sums: np.ndarray  # [slot, place]
    square: np.ndarray  # the centroid's squared length, by slot
    lists: np.ndarray  # [bucket] -> its START, LENGTH and ROOM in `postings`; a last row for the free part
    postings: np.ndarray


class Overlaps(NamedTuple):
    """Scratch for probing the index with one vector."""

    sums: np.ndarray  # OVERLAP by slot; zero between vectors
    met: np.ndarray  # the slot of each posting read. Repeats are cheaper to skip later than to avoid
    matches: np.ndarray  # MATCH: the stories worth a closer look


def no_centroids(slots: int, width: int) -> Centroids:
    return Centroids(
        size=np.zeros(slots, np.int32),
        terms=np.empty((slots, width), np.int32),
        sums=np.empty((slots, width), np.float32),
        square=np.zeros(slots),
        lists=np.zeros((BUCKETS + 1, 3), np.int32),
        postings=np.empty(2 * slots * width + BUCKETS, POSTING),
    )


def no_overlaps(slots: int, terms: int) -> Overlaps:
    return Overlaps(np.zeros(slots, OVERLAP), np.empty(slots * terms, np.uint16), np.empty(slots, MATCH))


def save_centroids(centroids: Centroids) -> Arrays:
    size, terms, sums, square, _, _ = centroids
    places = places_in_use(size, terms.shape[1])
    return {"size": size, "terms": terms.take(places), "sums": sums.take(places), "square": square}


def load_centroids(centroids: Centroids, arrays: Arrays) -> None:
    size, terms, sums, square, _, _ = centroids
    size[:], square[:] = arrays["size"], arrays["square"]
    places = places_in_use(size, terms.shape[1])
    terms.put(places, arrays["terms"])
    sums.put(places, arrays["sums"])
    _build_index(centroids)


@small_step
def damped(total: float) -> float:
    """A centroid is its members' sum to the power 3/4, so that no one word stands for the whole story."""
    root = np.sqrt(total)
    return root * np.sqrt(root)


@small_step
def _post(centroids: Centroids, slot: int, place: int) -> None:
    term = centroids.terms[slot, place]
    listed = centroids.lists[term % BUCKETS]
    posting = centroids.postings[listed[START] + listed[LENGTH]]
    posting["term"], posting["slot"], posting["value"] = term, slot, damped(centroids.sums[slot, place])
    listed[LENGTH] += 1


@loop
def _build_index(centroids: Centroids) -> None:
    size, terms, _, _, lists, postings = centroids
    for bucket in range(BUCKETS):
        lists[bucket, START] = lists[bucket, LENGTH] = lists[bucket, ROOM] = 0
    for slot in range(len(size)):
        for place in range(size[slot]):
            lists[terms[slot, place] % BUCKETS, ROOM] += 2
    for bucket in range(BUCKETS):
        lists[bucket + 1, START] = lists[bucket, START] + lists[bucket, ROOM]
    taken = lists[BUCKETS, START]
    lists[BUCKETS, ROOM] = min(taken + BUCKETS, len(postings) - taken)
    for slot in range(len(size)):
        for place in range(size[slot]):
            _post(centroids, slot, place)


@step
def _enlist(centroids: Centroids, slot: int, place: int) -> None:
    """Index a story's newest term. A full list moves to the free part; if that runs out, all are rebuilt."""
    listed, free = centroids.lists[centroids.terms[slot, place] % BUCKETS], centroids.lists[BUCKETS]
    if listed[LENGTH] == listed[ROOM]:
        room = 2 * listed[LENGTH] + 2
        if room > free[ROOM]:
            _build_index(centroids)
            return
        for at in range(listed[LENGTH]):
            centroids.postings[free[START] + at] = centroids.postings[listed[START] + at]
        listed[START], listed[ROOM] = free[START], room
        free[START] += room
        free[ROOM] -= room
    _post(centroids, slot, place)


@small_step
def _locate(centroids: Centroids, slot: int, term: int) -> int:
    """Where the posting of one of the story's terms is."""
    at = centroids.lists[term % BUCKETS, START]
    while centroids.postings[at]["slot"] != slot or centroids.postings[at]["term"] != term:
        at += 1
    return at


@step
def sort_terms(centroids: Centroids, slot: int) -> None:
    """Heaviest first. By insertion, as they are nearly in order."""
    terms, sums = centroids.terms[slot], centroids.sums[slot]
    for place in range(1, centroids.size[slot]):
        term, total = terms[place], sums[place]
        while place > 0 and sums[place - 1] < total:
            terms[place], sums[place] = terms[place - 1], sums[place - 1]
            place -= 1
        terms[place], sums[place] = term, total


@step
def truncate(centroids: Centroids, slot: int, keep: int) -> None:
    """Keep a story's first terms."""
    for place in range(keep, centroids.size[slot]):
        term = centroids.terms[slot, place]
        at, listed = _locate(centroids, slot, term), centroids.lists[term % BUCKETS]
        listed[LENGTH] -= 1
        centroids.postings[at] = centroids.postings[listed[START] + listed[LENGTH]]
    centroids.size[slot] = min(keep, centroids.size[slot])
    centroids.square[slot] = 0
    for place in range(centroids.size[slot]):
        centroids.square[slot] += np.float64(damped(centroids.sums[slot, place])) ** 2


@step
def rescale(centroids: Centroids, slot: int, factor: float) -> None:
    sums = centroids.sums[slot]
    for place in range(centroids.size[slot]):
        sums[place] *= factor
        centroids.postings[_locate(centroids, slot, centroids.terms[slot, place])]["value"] = damped(
            sums[place]
        )
    truncate(centroids, slot, integer(centroids.size[slot]))


@step
def add_term(centroids: Centroids, slot: int, term: int, amount: float) -> None:
    """The centroid's update, equation 3.10, for one term. A full centroid first sheds its lightest terms."""
    terms, sums = centroids.terms[slot], centroids.sums[slot]
    found = np.int32(0)
    for place in range(centroids.size[slot]):  # no early exit, so that it is vectorised
        found |= np.int32(place + 1) if terms[place] == term else np.int32(0)
    if found:
        place = integer(found - 1)
        centroids.square[slot] -= np.float64(damped(sums[place])) ** 2
        sums[place] += amount
        centroids.postings[_locate(centroids, slot, term)]["value"] = damped(sums[place])
    else:
        if centroids.size[slot] == len(terms):
            sort_terms(centroids, slot)
            truncate(centroids, slot, len(terms) * 5 // 8)
        place = integer(centroids.size[slot])
        terms[place], sums[place] = term, amount
        centroids.size[slot] += 1
        _enlist(centroids, slot, place)
    centroids.square[slot] += np.float64(damped(sums[place])) ** 2


@small_step
def probe(centroids: Centroids, term: int, value: float, overlaps: Overlaps, met: int) -> int:
    """Add one term's products to the overlaps, after `met` postings so far. Gives their new number."""
    start, length = centroids.lists[term % BUCKETS, START], centroids.lists[term % BUCKETS, LENGTH]
    for at in range(np.uint32(start), np.uint32(start + length)):  # unsigned: no check for negative indices
        posting = centroids.postings[at]
        if posting["term"] == term:
            overlap, product = overlaps.sums[np.uint32(posting["slot"])], np.float32(value) * posting["value"]
            overlap["dot"] += product
            overlap["largest"] = max(overlap["largest"], product)
            overlaps.met[np.uint64(met)] = posting["slot"]
            met += 1
    return met
