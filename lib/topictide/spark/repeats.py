"""Keeps an id unique within its feed and window (guarantee 1)."""

import json
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topictide.readers.schemas import INGEST_COLUMNS

# Which of an id's contents stays, if none is stored: the one with the smaller hash, so that row order is
# of no account, or the first. With "last", the latest version also replaces a stored one.
Rule = Literal["hash", "first", "last"]


class Verdict(NamedTuple):
    """Positions of incoming rows; those in neither `accepted` nor `refused` are exact repeats."""

    accepted: np.ndarray
    replaces: np.ndarray  # for each accepted row, the position of the stored row that it replaces, or -1
    refused: np.ndarray


def sift(
    incoming: pa.Table, stored: pa.Table, rule: Rule, is_outdated: Callable[[pa.Table], np.ndarray]
) -> Verdict:
    """Decide on incoming rows, in order of arrival, given the stored rows that share an id with one."""
    rows = pa.concat_tables([stored, incoming.select(stored.column_names)])
    key = _key_numbers(rows)
    contested = np.flatnonzero(np.bincount(key)[key] > 1)
    accepted = np.ones(len(rows), bool)
    replaces = np.full(len(rows), -1)
    refused = contested[:0]
    if len(contested):
        rivals, is_stored = rows.take(contested), contested < len(stored)
        winner, differs = _contest(rivals, key[contested], is_stored, rule, is_outdated)
        won = winner == np.arange(len(contested))
        accepted[contested] = won
        refused = contested[differs & ~is_stored]
        ousted = is_stored & ~is_stored[winner]
        replaces[contested[winner[ousted]]] = contested[ousted]
    kept = np.flatnonzero(accepted[len(stored) :])
    return Verdict(kept, replaces[len(stored) :][kept], refused - len(stored))


def as_json(rows: pa.Table) -> list[str]:
    """Each document as it came in, for `rejects`."""
    return [
        json.dumps(
            {name: value for name, value in row.items() if value is not None}, default=str, ensure_ascii=False
        )
        for row in rows.select(_input_columns(rows)).to_pylist()
    ]


def _contest(
    rows: pa.Table,
    key: np.ndarray,
    is_stored: np.ndarray,
    rule: Rule,
    is_outdated: Callable[[pa.Table], np.ndarray],
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the row that wins its id, and whether it is a distinct content that loses."""
    cells = [_as_text(rows[name]) for name in sorted(_input_columns(rows))]
    joined = pc.binary_join_element_wise(*cells, "\x1f", null_handling="replace", null_replacement="\x00")
    digest = pd.util.hash_array(joined.to_numpy(zero_copy_only=False), categorize=False)
    position = np.arange(len(rows))
    repeat = pd.DataFrame({"key": key, "digest": digest}).duplicated().to_numpy()
    if rule == "last":
        first = _first_of_key(key, position)
        repeat |= ~is_stored & ((is_stored[first] & _agree(cells, first)) | is_outdated(rows))
        winner = _first_of_key(key, -position, -rows["timestamp"].cast(pa.int64()).to_numpy(), repeat)
    else:
        winner = _first_of_key(key, digest if rule == "hash" else position, ~is_stored, repeat)
    return winner, ~repeat & ~_agree(cells, winner)


def _first_of_key(key: np.ndarray, *order: np.ndarray) -> np.ndarray:
    """For each row, the first row with its key when sorted by `order`, whose last array counts most."""
    ranked = np.lexsort((*order, key))
    return ranked[np.searchsorted(key[ranked], key)]


def _agree(cells: list[pa.ChunkedArray], other: np.ndarray) -> np.ndarray:
    """A column that only one of two rows has, as in a wider export of the same posts, is no difference."""
    return np.all([pc.fill_null(pc.equal(cell, cell.take(other)), True).to_numpy() for cell in cells], axis=0)


def _key_numbers(rows: pa.Table) -> np.ndarray:
    key = np.zeros(len(rows), np.int64)
    for name in ("id", "feed", "window_start"):
        encoded = rows[name].combine_chunks().dictionary_encode()
        key = key * len(encoded.dictionary) + encoded.indices.to_numpy()
    return pd.factorize(key)[0]


def _input_columns(rows: pa.Table) -> list[str]:
    return [name for name in rows.column_names if name not in INGEST_COLUMNS.names]


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_list(column.type):
        joined = pc.binary_join(column.cast(pa.list_(pa.string())), "\x1e")
        return pc.if_else(pc.equal(joined, ""), None, joined)
    if pa.types.is_binary(column.type):
        return pa.chunked_array([[cell and cell.hex() for cell in column.to_pylist()]], pa.string())
    return (column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column).cast(pa.string())
