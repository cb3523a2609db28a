"""The second round of HC^f+ (section 5): the most similar groups merge, and their keywords are united."""

import heapq
from typing import NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.topics.sparse import Accumulator, Rows, accumulate, drain, new_accumulator

NONE = -1
SIZE_PENALTY = 0.15  # two large groups need more likeness than a fragment and its topic


class Rule(NamedTuple):
    """When two groups merge."""

    weighted: bool
    threshold: float
    max_keywords: int


class _Pool(NamedTuple):
    """The groups still unmerged. A merger takes the place of one of its parts."""

    parents: np.ndarray
    sizes: np.ndarray
    squares: np.ndarray  # of the profile's length
    starts: np.ndarray  # of the profile
    ends: np.ndarray
    candidates: np.ndarray  # a row for each group, ended by NONE
    versions: np.ndarray  # raised by every merge, which makes queued pairs stale


@kernel(forceinline=True)
def _similarity(pool: _Pool, a: int, b: int, dot: float, rule: Rule) -> float:
    if not rule.weighted:
        return dot / (pool.squares[a] + pool.squares[b] - dot)
    size_a, size_b = pool.sizes[a], pool.sizes[b]
    mean, cosine = dot / (size_a * size_b), dot / np.sqrt(pool.squares[a] * pool.squares[b])
    return np.sqrt(mean * cosine) * min(size_a, size_b) ** -SIZE_PENALTY


@kernel
def merge_groups(profiles: Rows, sizes: np.ndarray, candidates: Rows, rule: Rule) -> np.ndarray:
    """For each group, the group that stands for all those it was merged with."""
    height = len(sizes)
    pool = _new_pool(profiles, sizes, candidates)
    store = Rows(profiles.offsets, profiles.columns.copy(), profiles.weights.copy(), profiles.width)
    used = len(store.columns)
    sums, scores = new_accumulator(profiles.width), new_accumulator(height)
    queue = _first_queue(height)
    while queue:
        _, a, b, version = heapq.heappop(queue)
        if pool.parents[a] != a:
            continue
        if pool.versions[a] + pool.versions[b] != version:
            b = a  # nothing to merge, but its best partner must be found again
        count = accumulate(sums, np.int64(0), store, pool.starts[a], pool.ends[a], np.float32(1))
        if b != a:
            count = accumulate(sums, count, store, pool.starts[b], pool.ends[b], np.float32(1))
            pool.parents[b] = a
            pool.sizes[a] += pool.sizes[b]
            pool.versions[a] += 1
            pool.versions[b] += 1
            if used + count > len(store.columns):
                columns, weights = (
                    np.concatenate((store.columns, store.columns)),
                    np.concatenate((store.weights, store.weights)),
                )
                store = Rows(store.offsets, columns, weights, store.width)
            if not rule.weighted:
                for index in range(count):
                    sums.sums[sums.touched[index]] = 1
            pool.starts[a], used = (
                used,
                drain(sums, count, rule.max_keywords, store.columns, store.weights, used),
            )
            pool.ends[a] = used
            pool.squares[a] = _square(store, pool.starts[a], used)
            count = accumulate(sums, np.int64(0), store, pool.starts[a], used, np.float32(1))
        best = _rank_candidates(pool, store, sums.sums, scores, a, b, rule)
        for index in range(count):
            sums.sums[sums.touched[index]] = 0
        if best > 0 and best >= np.float32(rule.threshold):
            partner = np.int64(pool.candidates[a, 0])
            heapq.heappush(queue, (-np.float64(best), a, partner, pool.versions[a] + pool.versions[partner]))
    for group in range(height):
        pool.parents[group] = _root(pool.parents, group)
    return pool.parents


@kernel
def _first_queue(height: int) -> list[tuple[float, int, int, int]]:
    """Kept apart: in a function with a comprehension, numba drops stores to the arrays of named tuples."""
    return [(-np.inf, group, group, np.int64(0)) for group in range(height)]


@kernel
def _new_pool(profiles: Rows, sizes: np.ndarray, candidates: Rows) -> _Pool:
    height, room = len(sizes), 1
    for group in range(height):
        room = max(room, candidates.offsets[group + 1] - candidates.offsets[group])
    parents, squares = np.empty(height, np.int32), np.empty(height)
    table = np.empty((height, room + 1), np.int32)
    for group in range(height):
        parents[group] = group
        squares[group] = _square(profiles, profiles.offsets[group], profiles.offsets[group + 1])
        start, end = candidates.offsets[group], candidates.offsets[group + 1]
        for entry in range(start, end):
            table[group, entry - start] = candidates.columns[entry]
        table[group, end - start] = NONE
    starts, ends = profiles.offsets[:-1].copy(), profiles.offsets[1:].copy()
    return _Pool(parents, sizes.copy(), squares, starts, ends, table, np.zeros(height, np.int64))


@kernel(forceinline=True)
def _square(rows: Rows, start: int, end: int) -> float:
    total = 0.0
    for entry in range(start, end):
        total += rows.weights[entry] ** 2
    return total


@kernel(forceinline=True)
def _root(parents: np.ndarray, group: int) -> int:
    while parents[group] != group:
        parents[group] = parents[parents[group]]
        group = parents[group]
    return group


@kernel
def _rank_candidates(
    pool: _Pool, store: Rows, dense: np.ndarray, scores: Accumulator, a: int, b: int, rule: Rule
) -> float:
    """Give a the best of its own and b's candidates, best first. Returns the highest similarity."""
    count, columns, weights = np.int64(0), store.columns, store.weights
    for group in (a, b):
        for candidate in pool.candidates[group]:
            if candidate == NONE:
                break
            other = _root(pool.parents, candidate)
            if other == a or scores.sums[other] > 0:
                continue
            dot = np.float32(0)
            for entry in range(np.uint64(pool.starts[other]), np.uint64(pool.ends[other])):
                dot += dense[np.uint32(columns[entry])] * weights[entry]
            scores.sums[other], scores.touched[count] = _similarity(pool, a, other, dot, rule), other
            count += scores.sums[other] > 0
    ranked = np.zeros(pool.candidates.shape[1], np.float32)
    end = drain(scores, count, len(ranked) - 1, pool.candidates[a], ranked, np.int64(0))
    pool.candidates[a, end] = NONE
    return ranked[0]
