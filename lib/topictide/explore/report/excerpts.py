"""The documents that the report quotes."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from topictide.explore import documents
from topictide.explore.clipping import clipped
from topictide.explore.report.encoding import milliseconds
from topictide.explore.source import Source
from topictide.store.schemas import DOCUMENTS

EXAMPLES = 8  # how many of a list's first documents are distinct
MOST_PER_LIST = 200
DETAIL_LENGTH = 40
SHOWN_DETAILS = 3
_LINK = re.compile(r"https?://\S{1,2000}", re.IGNORECASE)


def quotas(sizes: np.ndarray, budget: int) -> np.ndarray:
    """Share out a budget by the square root of size, so that small topics get examples too."""
    for factor in np.geomspace(MOST_PER_LIST, 0.01, 100):
        shares = np.minimum(np.ceil(factor * np.sqrt(sizes)), np.minimum(sizes, MOST_PER_LIST)).astype(int)
        if shares.sum() <= budget:
            break
    return shares


class Excerpts:
    """Numbers the documents as they are chosen, so that one that is in several lists is stored once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        schema = source.output.table("documents").schema
        self._kept = [
            field.name for field in schema if field.name not in DOCUMENTS.names and field.type == pa.string()
        ]
        self._numbers: dict[tuple[str, int], int] = {}
        self._columns: dict[str, list[Any]] = {"time": [], "text": [], "link": [], "details": []}

    def columns(self) -> dict[str, list[Any]]:
        return self._columns

    def choose(
        self, members: pd.DataFrame, owner: str, budget: int, keywords: Mapping[str, list[str]] | None = None
    ) -> dict[str, list[int]]:
        """For each topic or story, its most typical documents, with distinct ones first.

        Stories come with their `keywords`, which rank a wider sample of their documents.
        """
        members = members.sort_values("weight", ascending=False, kind="stable")
        groups = members.groupby(owner)
        sizes = groups.size()
        quota = pd.Series(quotas(sizes.to_numpy(), budget), sizes.index)
        # The most typical may all be copies of one post, so look further down the list as well.
        place, own_quota = groups.cumcount(), members[owner].map(quota)
        stride = np.ceil(
            members[owner].map(sizes)
            / (np.minimum(own_quota, EXAMPLES) if keywords is None else 3 * own_quota)
        )
        wanted = members[(place < own_quota) | (place % stride == 0)]
        found, table = documents.locate(
            self._source, wanted, ["feed", "id", "timestamp", "text", *self._kept]
        )
        texts = clipped(table["text"])
        times = milliseconds(self._source.wall_clock(found["timestamp"]))
        keys = list(zip(found["doc_id"], times, strict=True))
        kept = [table[name].to_pylist() for name in self._kept]
        chosen = {}
        for owner_id, rows in found.groupby(owner).indices.items():
            if keywords is not None:
                rows = rows[documents.by_keywords([texts[row] for row in rows], keywords[owner_id])]
            first = documents.distinct((texts[row] for row in rows), EXAMPLES)
            chosen[owner_id] = [
                self._number(keys[row], texts[row], [values[row] for values in kept])
                for row in list(dict.fromkeys([*rows[first], *rows]))[: quota[owner_id]]
            ]
        return chosen

    def _number(self, key: tuple[str, int], text: str, kept: list[str | None]) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers)
            values = [value for value in kept if value]
            links = [value for value in values if _LINK.fullmatch(value)]
            details = [value for value in values if len(value) <= DETAIL_LENGTH and value not in links]
            row = (key[1], text, links[0] if links else None, details[:SHOWN_DETAILS])
            for column, value in zip(self._columns.values(), row, strict=True):
                column.append(value)
        return self._numbers[key]
