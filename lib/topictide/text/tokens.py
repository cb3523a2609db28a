"""The tokens of a batch of documents, as flat arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b

import numpy as np
import pyarrow as pa


@dataclass(frozen=True, eq=False)
class Tokens:
    offsets: np.ndarray
    terms: np.ndarray
    words: np.ndarray
    adjacent: np.ndarray
    vocabulary: pa.StringArray
    spellings: pa.StringArray
    muted: np.ndarray

    def __len__(self) -> int:
        return len(self.muted)

    @cached_property
    def hashes(self) -> np.ndarray:
        digests = (blake2b(term.encode(), digest_size=8).digest() for term in self.vocabulary.to_pylist())
        return np.frombuffer(b"".join(digests), np.uint64).copy()

    def take(self, indices: np.ndarray) -> "Tokens":
        indices = np.asarray(indices, np.int64)
        lengths = np.diff(self.offsets)[indices]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        at = np.repeat(self.offsets[indices] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return replace(
            self,
            offsets=offsets,
            terms=self.terms[at],
            words=self.words[at],
            adjacent=self.adjacent[at],
            muted=self.muted[indices],
        )

    def to_arrow(self) -> pa.Array:
        terms, words = self.vocabulary.to_pylist(), self.spellings.to_pylist()
        rows = zip(self.words.tolist(), self.terms.tolist(), self.adjacent.tolist(), strict=True)
        flat = [f"{words[w]}\t{terms[t]}\t{a:d}" for w, t, a in rows]
        return pa.array(
            [" ".join(flat[a:b]).encode() for a, b in zip(self.offsets, self.offsets[1:])], pa.binary()
        )

    @classmethod
    def from_arrow(cls, array: pa.Array | pa.ChunkedArray) -> "Tokens":
        return cls.from_lists(
            [[t.split("\t") for t in row.decode().split(" ") if t] for row in array.to_pylist()]
        )

    @classmethod
    def from_lists(cls, documents: list) -> "Tokens":
        flat = [token for document in documents for token in document]
        words = pa.array([t[0] for t in flat], pa.string()).dictionary_encode()
        terms = pa.array([t[1] for t in flat], pa.string()).dictionary_encode()
        return cls(
            np.cumsum([0, *map(len, documents)], dtype=np.int64),
            terms.indices.to_numpy().copy(),
            words.indices.to_numpy().copy(),
            np.array([t[2] == "1" for t in flat], np.bool_),
            terms.dictionary,
            words.dictionary,
            np.zeros(len(documents), np.bool_),
        )
