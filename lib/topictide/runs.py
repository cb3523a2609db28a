"""Shares rows, work or files out."""

from collections.abc import Iterable, Iterator

import numpy as np


def runs(sizes: Iterable[float], limit: float) -> list[slice]:
    """Cut a sequence into runs whose sizes add up to at most `limit`; a larger item is a run alone."""
    found: list[slice] = []
    total = 0.0
    for position, size in enumerate(sizes):
        if found and total + size <= limit:
            found[-1], total = slice(found[-1].start, position + 1), total + size
        else:
            found.append(slice(position, position + 1))
            total = size
    return found


def positions_by_value(values: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each distinct integer with the positions that hold it, both ascending."""
    order = np.argsort(values, kind="stable")
    distinct, firsts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, firsts)[1:], strict=True)
