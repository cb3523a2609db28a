"""The exact Jaccard join: every pair of sets at or above a threshold, without comparing them all.

It uses the prefix, length and position filters of Xiao et al., "Efficient similarity joins for near duplicate
detection", and a bit signature that bounds how many keywords two sets can share.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from topictide.jit import kernel
from topictide.topics.sparse import Rows, ascending, transpose

SLACK = 1e-9  # keeps rounding from making a filter stricter than the threshold


class Pairs(NamedTuple):
    first: np.ndarray  # int32
    second: np.ndarray  # int32
    similarity: np.ndarray  # float64


class _Index(NamedTuple):
    """For each keyword, the sets with it in their prefix, smallest first."""

    postings: Rows
    # Of each posting's set, so that the filters read memory in order.
    sizes: np.ndarray
    low_bits: np.ndarray
    high_bits: np.ndarray


def exact_join(
    offsets: np.ndarray, keywords: np.ndarray, threshold: float, part: int = 0, parts: int = 1
) -> Pairs:
    """All pairs first < second whose Jaccard index is at least `threshold` and above zero.

    Set i is keywords[offsets[i]:offsets[i + 1]], distinct non-negative integers in any order, as in
    the `indptr` and `indices` of a CSR matrix. Each pair is found by exactly one of the `parts`.
    """
    frequency = np.bincount(keywords)
    rarity = np.empty(len(frequency), np.int32)
    rarity[np.argsort(frequency, kind="stable")] = np.arange(len(frequency))
    sets = Rows(offsets.astype(np.int64), rarity[keywords], np.ones(len(keywords), np.float32), len(rarity))
    by_size = np.argsort(sets.lengths, kind="stable").astype(np.int32)
    sets = ascending(sets.take(by_size))
    sizes, owners = sets.lengths, sets.owners

    # A set is only probed by larger ones, so it needs an overlap of 2t / (1 + t) of its size.
    remaining = sets.offsets[1:][owners] - np.arange(len(owners))
    in_prefix = remaining >= 2 * threshold / (1 + threshold) * sizes[owners] - SLACK
    postings = transpose(sets.where(in_prefix))
    low_bits, high_bits = _signatures(sets)
    held = postings.columns
    index = _Index(postings, sizes[held].astype(np.int32), low_bits[held], high_bits[held])

    found = _probe(sets, low_bits, high_bits, index, float(threshold), part, parts)
    x, y, shared = by_size[found[:, 0]], by_size[found[:, 1]], found[:, 2]
    return Pairs(
        np.minimum(x, y), np.maximum(x, y), shared / (sizes[found[:, 0]] + sizes[found[:, 1]] - shared)
    )


def _emit_popcount(_: Any, value: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, arguments: builder.ctpop(
        arguments[0]
    )


_count_bits: Any = intrinsic(_emit_popcount)


@kernel
def _signatures(sets: Rows) -> np.ndarray:
    """128 bits a set. Two signatures differ in no more bits than their sets do in keywords."""
    bits = np.zeros((2, len(sets.offsets) - 1), np.uint64)
    for row in range(len(sets.offsets) - 1):
        for entry in range(sets.offsets[row], sets.offsets[row + 1]):
            bits[sets.columns[entry] & 1, row] ^= np.uint64(1) << np.uint64(sets.columns[entry] >> 1 & 63)
    return bits


@kernel
def _probe(
    sets: Rows,
    low_bits: np.ndarray,
    high_bits: np.ndarray,
    index: _Index,
    threshold: float,
    part: int,
    parts: int,
) -> np.ndarray:
    """Rows of (x, y, overlap), for each x of this part and each earlier y."""
    height, postings = len(sets.offsets) - 1, index.postings
    found, count = np.empty((1024, 3), np.int32), 0
    starts, ends = postings.offsets[:-1].copy(), postings.offsets[:-1].copy()
    checked_by, held_by = np.zeros(height, np.int32), np.zeros(sets.width, np.int32)
    passes = np.empty(height, np.bool_)
    for x in range(part, height, parts):
        start, end = sets.offsets[x], sets.offsets[x + 1]
        size = end - start
        for entry in range(start, end):
            held_by[sets.columns[entry]] = x + 1
        for entry in range(start, min(end, end + 1 - int(np.ceil(threshold * size - SLACK)))):
            keyword = sets.columns[entry]
            while ends[keyword] < postings.offsets[keyword + 1] and postings.columns[ends[keyword]] < x:
                ends[keyword] += 1
            while starts[keyword] < ends[keyword] and index.sizes[starts[keyword]] < threshold * size - SLACK:
                starts[keyword] += 1
            first = starts[keyword]
            last = _end_of_sizes(index.sizes, first, ends[keyword], size, end - entry, threshold)
            if not _filter(index, first, last, size, low_bits[x], high_bits[x], threshold, passes):
                continue
            for at in range(first, last):
                if not passes[at - first] or checked_by[postings.columns[at]] == x + 1:
                    continue
                y, shared = postings.columns[at], 0
                checked_by[y] = x + 1
                for other in range(sets.offsets[y], sets.offsets[y + 1]):
                    shared += held_by[sets.columns[other]] == x + 1
                if shared / (size + index.sizes[at] - shared) >= threshold:
                    if count == len(found):
                        found = np.concatenate((found, found))
                    found[count, 0], found[count, 1], found[count, 2] = x, y, shared
                    count += 1
    return found[:count]


@kernel(forceinline=True)
def _end_of_sizes(sizes: np.ndarray, low: int, high: int, size: int, remaining: int, threshold: float) -> int:
    """The position filter: where the sets begin that need more overlap than the probe has keywords left."""
    while low < high:
        middle = (low + high) // 2
        if threshold * (size + sizes[middle]) - SLACK > remaining * (1 + threshold):
            high = middle
        else:
            low = middle + 1
    return low


@kernel(forceinline=True)
def _filter(
    index: _Index, first: int, last: int, size: int, low: int, high: int, threshold: float, passes: np.ndarray
) -> bool:
    """The signature filter, free of branches so that it is vectorised. Returns whether any posting passes."""
    sizes, low_bits, high_bits = index.sizes, index.low_bits, index.high_bits
    may_differ = int((1 - threshold) / (1 + threshold) * 65536) + 1  # of the two sizes, in fixed point
    some = False
    for at in range(np.uint64(first), np.uint64(last)):
        differing = _count_bits(low ^ low_bits[at]) + _count_bits(high ^ high_bits[at])
        passed = differing << 16 <= may_differ * (size + sizes[at])
        passes[at - np.uint64(first)] = passed
        some |= passed
    return some
