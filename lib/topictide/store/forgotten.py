"""What has been forgotten, so that no later reading of the input brings it back."""

import hashlib
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.store.files import Snapshot

_SEPARATORS = r"""["',;|\t\r\n{}]"""


def id_digests(ids: Iterable[str]) -> pa.Array:
    return pa.array([hashlib.blake2b(each.encode(), digest_size=16).hexdigest() for each in ids], pa.string())


def is_older(rows: pa.Table, before: int | None) -> pa.ChunkedArray:
    return pc.fill_null(pc.less(rows["timestamp"], pa.scalar(before, TIMESTAMP)), False)


def has_field(raw: pa.ChunkedArray, matches: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """A reject has no id column, so every field of its raw JSON or CSV text may be the id."""
    fields = pc.split_pattern_regex(raw.combine_chunks(), _SEPARATORS)
    found = np.zeros(len(raw), bool)
    found[pc.list_parent_indices(fields).filter(matches(pc.utf8_trim(fields.flatten(), " :")))] = True
    return pa.array(found)


class Forgotten:
    def __init__(self, requests: Snapshot) -> None:
        rows = requests.read(["id_digest", "before"])
        self._digests = rows["id_digest"].drop_null()
        self._before = pc.max(rows["before"]).as_py()

    def documents(self, rows: pa.Table) -> pa.Array:
        return pc.or_(self._is_id(rows["id"].combine_chunks()), is_older(rows, self._before)).combine_chunks()

    def rejects(self, rows: pa.Table) -> pa.Array:
        return has_field(rows["raw"], self._is_id)

    def _is_id(self, texts: pa.Array) -> pa.Array:
        if not len(self._digests):
            return pa.repeat(False, len(texts))
        distinct = texts.dictionary_encode()
        return pc.is_in(id_digests(distinct.dictionary.to_pylist()), self._digests).take(distinct.indices)
