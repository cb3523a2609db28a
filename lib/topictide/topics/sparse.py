"""Sparse rows, and the few operations on them that every stage uses."""

from typing import NamedTuple, cast

import numpy as np

from topictide.jit import kernel

ALL = 2**31 - 1  # as a number of entries to keep; they are then left unsorted
# Typed constants. Given a plain 0 or 1.0, numba would compile the kernel that is called once more.
ZERO, ONE = cast(int, np.int64(0)), cast(float, np.float32(1))


class Rows(NamedTuple):
    """Row i is columns[offsets[i]:offsets[i + 1]], each with a positive weight."""

    offsets: np.ndarray  # int64
    columns: np.ndarray  # int32
    weights: np.ndarray  # float32
    width: int

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(self.height, dtype=np.int32), self.lengths)

    def totals(self) -> np.ndarray:
        return _totals(self.offsets, self.weights)

    def column_counts(self) -> np.ndarray:
        return np.bincount(self.columns, minlength=self.width)

    def with_weights(self, weights: np.ndarray) -> "Rows":
        return Rows(self.offsets, self.columns, weights.astype(np.float32, copy=False), self.width)

    def binary(self) -> "Rows":
        return self.with_weights(np.ones_like(self.weights))

    def unit(self) -> "Rows":
        norms = np.sqrt(_totals(self.offsets, self.weights**2), dtype=np.float32)
        return self.with_weights(self.weights / np.repeat(norms, self.lengths))

    def where(self, kept: np.ndarray) -> "Rows":
        """The same rows with only some of the entries."""
        at = np.flatnonzero(kept)
        return Rows(offsets_of(kept)[self.offsets], self.columns[at], self.weights[at], self.width)

    def take(self, rows: np.ndarray) -> "Rows":
        return _gather(self, self.offsets[rows], offsets_of(self.lengths[rows]))

    def first(self, count: int) -> "Rows":
        """Each row's first entries."""
        return _gather(self, self.offsets, offsets_of(np.minimum(self.lengths, count)))


@kernel
def _totals(offsets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(offsets) - 1)
    for row in range(len(totals)):
        for entry in range(offsets[row], offsets[row + 1]):
            totals[row] += weights[entry]
    return totals


@kernel
def _gather(rows: Rows, starts: np.ndarray, offsets: np.ndarray) -> Rows:
    """Rows with these offsets, each copied from its start in `rows`."""
    columns, weights = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
    for row in range(len(offsets) - 1):
        shift = starts[row] - offsets[row]
        for entry in range(offsets[row], offsets[row + 1]):
            columns[entry], weights[entry] = rows.columns[entry + shift], rows.weights[entry + shift]
    return Rows(offsets, columns, weights, rows.width)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


@kernel
def transpose(rows: Rows) -> Rows:
    """Rows become columns. Each new row is in ascending order."""
    offsets = np.zeros(rows.width + 2, np.int64)
    for column in rows.columns:
        offsets[column + 2] += 1
    for column in range(rows.width):
        offsets[column + 2] += offsets[column + 1]
    columns, weights = np.empty_like(rows.columns), np.empty_like(rows.weights)
    for row in range(len(rows.offsets) - 1):
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            at = offsets[rows.columns[entry] + 1]
            columns[at], weights[at] = row, rows.weights[entry]
            offsets[rows.columns[entry] + 1] = at + 1
    return Rows(offsets[:-1], columns, weights, len(rows.offsets) - 1)


class Accumulator(NamedTuple):
    """A dense row of sums that remembers which columns it has touched."""

    sums: np.ndarray
    touched: np.ndarray


@kernel
def new_accumulator(width: int) -> Accumulator:
    return Accumulator(np.zeros(width, np.float32), np.empty(width + 1, np.int32))


@kernel(forceinline=True)
def accumulate(into: Accumulator, count: int, rows: Rows, start: int, end: int, scale: float) -> int:
    """Add entries start:end of `rows`, scaled. Returns the new `count` of touched columns."""
    sums, touched, columns, weights = into.sums, into.touched, rows.columns, rows.weights
    for entry in range(
        np.uint64(start), np.uint64(end)
    ):  # unsigned indices skip the test for wrapping around
        column = np.uint32(columns[entry])
        before = sums[column]
        after = before + scale * weights[entry]
        touched[np.uint64(count)] = column
        count += (before == 0) & (after > 0)  # no branch to mispredict
        sums[column] = after
    return count


@kernel
def drain(
    source: Accumulator, count: int, keep: int, columns: np.ndarray, weights: np.ndarray, start: int
) -> int:
    """Write the `keep` largest sums from `start` on, largest first, and clear all. Returns where they end."""
    sums, touched = source.sums, source.touched
    end, weakest = start, np.float32(0)
    for index in range(count):
        column = np.uint32(touched[index])
        weight = sums[column]
        sums[column] = 0
        if weight <= weakest:
            continue
        end += end - start < keep
        at = end - 1
        while keep != ALL and at > start and weights[at - 1] < weight:
            columns[at], weights[at] = columns[at - 1], weights[at - 1]
            at -= 1
        columns[at], weights[at] = column, weight
        if end - start == keep:
            weakest = weights[end - 1]
    return end


@kernel
def multiply(left: Rows, right: Rows, keep: int) -> Rows:
    """The matrix product, with each row cut to its `keep` largest entries, largest first."""
    height, room = len(left.offsets) - 1, 0
    for row in range(height):
        reached = 0
        for entry in range(left.offsets[row], left.offsets[row + 1]):
            reached += right.offsets[left.columns[entry] + 1] - right.offsets[left.columns[entry]]
        room += min(reached, keep, right.width)
    offsets, columns, weights = (
        np.zeros(height + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.float32),
    )
    sums = new_accumulator(right.width)
    for row in range(height):
        count = ZERO
        for entry in range(left.offsets[row], left.offsets[row + 1]):
            inner = left.columns[entry]
            count = accumulate(
                sums, count, right, right.offsets[inner], right.offsets[inner + 1], left.weights[entry]
            )
        offsets[row + 1] = drain(sums, count, keep, columns, weights, offsets[row])
    return Rows(offsets, columns[: offsets[-1]], weights[: offsets[-1]], right.width)


def groups_of(labels: np.ndarray, count: int) -> Rows:
    """A row for each label below `count`, holding the positions that have it."""
    ones = np.ones(len(labels), np.float32)
    return transpose(Rows(np.arange(len(labels) + 1), labels.astype(np.int32), ones, count))


@kernel
def strongest(rows: Rows, keep: int) -> Rows:
    """Each row's `keep` largest entries, largest first. Entries of one column are summed."""
    offsets, sums = np.zeros_like(rows.offsets), new_accumulator(rows.width)
    columns, weights = np.empty_like(rows.columns), np.empty_like(rows.weights)
    for row in range(len(offsets) - 1):
        count = accumulate(sums, ZERO, rows, rows.offsets[row], rows.offsets[row + 1], ONE)
        offsets[row + 1] = drain(sums, count, keep, columns, weights, offsets[row])
    return Rows(offsets, columns[: offsets[-1]], weights[: offsets[-1]], rows.width)


def ascending(rows: Rows) -> Rows:
    """The same rows, each in the order of its columns."""
    return transpose(transpose(rows))
