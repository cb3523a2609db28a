"""Shares work or files out by size."""

from collections.abc import Iterable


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
