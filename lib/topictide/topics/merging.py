"""The second round of HC^f+ (section 5): the most similar groups merge, and their keywords are united."""

import heapq
from typing import NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.topics.sparse import ONE, ZERO, Accumulator, Rows, accumulate, drain, new_accumulator

NONE = -1
HOPELESS = 0.6  # of the threshold; a candidate below it is forgotten
SIZE_PENALTY = 0.18  # two large groups need more likeness than a fragment and its topic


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
    """σ_cl. The cosine of profiles alone snowballs, and the mean cosine of their items alone fragments."""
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
    store, used = _doubled(profiles), len(profiles.columns)
    sums, scores = new_accumulator(profiles.width), new_accumulator(height)
    queue, unranked = [(0.0, height, height, height)], ZERO
    queue.clear()  # the entry only told numba the type
    while unranked < height or len(queue):
        if unranked < height:
            a, b, version = unranked, unranked, 0
            unranked += 1
        else:
            _, a, b, version = heapq.heappop(queue)
        if pool.parents[a] != a:
            continue
        if pool.versions[a] + pool.versions[b] != version:
            b = a  # nothing to merge, but its best partner must be found again
        if b != a:
            if used + pool.ends[a] - pool.starts[a] + pool.ends[b] - pool.starts[b] > len(store.columns):
                store = _doubled(store)
            used = _unite(pool, store, used, sums, a, b, rule)
        best = _rank_candidates(pool, store, sums.sums, scores, a, b, rule)
        if best > 0 and best >= np.float32(rule.threshold):
            partner = ZERO + pool.candidates[a, 0]  # as wide as the other numbers of the entry
            heapq.heappush(queue, (-1.0 * best, a, partner, pool.versions[a] + pool.versions[partner]))
    for group in range(height):
        pool.parents[group] = _root(pool.parents, group)
    return pool.parents


@kernel
def _unite(pool: _Pool, store: Rows, used: int, sums: Accumulator, a: int, b: int, rule: Rule) -> int:
    """Merge b into a, whose profile moves to the end of the store if it grows. Returns the new `used`."""
    count = accumulate(sums, ZERO, store, pool.starts[a], pool.ends[a], ONE)
    count = accumulate(sums, count, store, pool.starts[b], pool.ends[b], ONE)
    if not rule.weighted:
        for column in sums.touched[:count]:
            sums.sums[column] = 1
    fits = min(count, rule.max_keywords) <= pool.ends[a] - pool.starts[a]
    start = pool.starts[a] if fits else used
    end = drain(sums, count, rule.max_keywords, store.columns, store.weights, start)
    pool.starts[a], pool.ends[a], pool.squares[a] = start, end, _square(store, start, end)
    pool.parents[b] = a
    pool.sizes[a] += pool.sizes[b]
    pool.versions[a] += 1
    pool.versions[b] += 1
    return max(used, end)


@kernel
def _doubled(store: Rows) -> Rows:
    columns = np.concatenate((store.columns, store.columns))
    return Rows(store.offsets, columns, np.concatenate((store.weights, store.weights)), store.width)


@kernel
def _new_pool(profiles: Rows, sizes: np.ndarray, candidates: Rows) -> _Pool:
    height, room = len(sizes), 1
    for group in range(height):
        room = max(room, candidates.offsets[group + 1] - candidates.offsets[group])
    # All that is read of a candidate shares one cache line: a large window's pool is read at random.
    whole = np.zeros((height, 8), np.int64)
    real, table = whole.view(np.float64), np.empty((height, room + 1), np.int32)
    pool = _Pool(whole[:, 0], real[:, 1], real[:, 2], whole[:, 3], whole[:, 4], table, whole[:, 5])
    for group in range(height):
        pool.parents[group], pool.sizes[group] = group, sizes[group]
        pool.starts[group], pool.ends[group] = profiles.offsets[group], profiles.offsets[group + 1]
        pool.squares[group] = _square(profiles, pool.starts[group], pool.ends[group])
        start, end = candidates.offsets[group], candidates.offsets[group + 1]
        for entry in range(start, end):
            table[group, entry - start] = candidates.columns[entry]
        table[group, end - start] = NONE
    return pool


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
    count, columns, weights = ZERO, store.columns, store.weights
    for entry in range(pool.starts[a], pool.ends[a]):
        dense[columns[entry]] = weights[entry]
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
            similarity = np.float32(_similarity(pool, a, other, float(dot), rule))
            if similarity > HOPELESS * rule.threshold:
                scores.sums[other], scores.touched[count] = similarity, other
                count += 1
        if a == b:
            break
    for entry in range(pool.starts[a], pool.ends[a]):
        dense[columns[entry]] = 0
    ranked = np.zeros(pool.candidates.shape[1], np.float32)
    end = drain(scores, count, len(ranked) - 1, pool.candidates[a], ranked, ZERO)
    pool.candidates[a, end] = NONE
    return ranked[0]
