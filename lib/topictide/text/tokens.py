"""The tokens of a batch of documents, as flat arrays."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.text.buffers import contiguous, from_buffers, number, string_buffers

# A stored token is its spelling, a tab, its term unless that is the spelling in lower case, and one of these.
_APART, _ADJACENT = 1, 2


@dataclass(frozen=True, eq=False)
class Tokens:
    """Document i is tokens `offsets[i]:offsets[i + 1]`, in order, with repeats and without stop words."""

    offsets: np.ndarray  # int64
    terms: np.ndarray  # int32 per token, into `vocabulary`
    words: np.ndarray  # int32 per token, into `spellings`
    adjacent: np.ndarray  # bool per token: no stop word or punctuation parts it from the one before
    vocabulary: pa.StringArray  # distinct terms, in no promised order; after `take`, some may be unused
    spellings: pa.StringArray  # distinct words as written
    muted: np.ndarray  # bool per document

    def __len__(self) -> int:
        return len(self.muted)

    @cached_property
    def hashes(self) -> np.ndarray:
        """A uint64 per term of the vocabulary, the same in every batch, process and version."""
        from topictide.text.scan import hash_strings

        return hash_strings(*string_buffers(self.vocabulary))

    def take(self, indices: np.ndarray) -> "Tokens":
        """The documents at these positions, over the same vocabulary and spellings."""
        indices = np.asarray(indices, np.int64)
        starts = self.offsets[:-1][indices]
        lengths = self.offsets[1:][indices] - starts
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        at = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        taken = replace(
            self,
            offsets=offsets,
            terms=self.terms[at],
            words=self.words[at],
            adjacent=self.adjacent[at],
            muted=self.muted[indices],
        )
        vars(taken)["hashes"] = self.hashes  # or every small slice would hash the whole vocabulary
        return taken

    def to_arrow(self) -> pa.BinaryArray:
        """One value a document, which needs no other to be read. A muted document's is a lone tab."""
        pairs, distinct = number(pa.array(self.words.astype(np.int64) << 32 | self.terms))
        spellings = self.spellings.take(distinct.to_numpy() >> 32)
        terms = self.vocabulary.take(distinct.to_numpy() & 0xFFFFFFFF)
        terms = pc.if_else(pc.equal(terms, pc.ascii_lower(spellings)), "", terms)
        records = pc.binary_join_element_wise(spellings, "\t", terms, chr(_APART), "")
        ends, data = string_buffers(records.cast(pa.large_string()).take(pairs))
        data = data.copy()
        data[ends[1:][self.adjacent] - 1] = _ADJACENT
        documents = from_buffers(ends[self.offsets], data).cast(pa.binary())
        return pc.if_else(self.muted, b"\t", documents) if self.muted.any() else documents

    @classmethod
    def from_arrow(cls, array: pa.Array | pa.ChunkedArray) -> "Tokens":
        array = contiguous(array, pa.large_binary())
        muted = pc.binary_length(array).to_numpy() == 1
        document_offsets, data = string_buffers(pc.if_else(muted, b"", array) if muted.any() else array)
        data = data[document_offsets[0] : document_offsets[-1]].copy()
        last_bytes = np.flatnonzero(data <= _ADJACENT)
        adjacent = data[last_bytes] == _ADJACENT
        data[last_bytes] = ord("\t")
        records, distinct = number(from_buffers(np.concatenate([[0], last_bytes + 1]), data))
        fields = pc.split_pattern(distinct.cast(pa.string()), "\t")
        spellings, terms = pc.list_element(fields, 0), pc.list_element(fields, 1)
        terms, vocabulary = number(pc.if_else(pc.equal(terms, ""), pc.ascii_lower(spellings), terms))
        words, spellings = number(spellings)
        offsets = np.searchsorted(last_bytes, document_offsets - document_offsets[0])
        return cls(offsets, terms.take(records), words.take(records), adjacent, vocabulary, spellings, muted)
