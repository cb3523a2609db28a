"""The recent documents that a query learns from."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from topictide.jit import kernel
from topictide.stories.contracts import Arrays
from topictide.stories.state import pack_strings, unpack_strings

LEAD = 32  # a document counts by its first so many distinct terms: all of a post, the opening of an article


class Leads(NamedTuple):
    """Documents, one a row."""

    keys: np.ndarray  # uint32[n, LEAD]: hashes of terms, then zeros
    serials: np.ndarray  # the place in the feed
    arrivals: np.ndarray
    times: np.ndarray

    @classmethod
    def blank(cls, count: int) -> "Leads":
        return cls(np.zeros((count, LEAD), np.uint32), *np.zeros((3, count), np.int64))


@kernel
def read_leads(
    offsets: np.ndarray, terms: np.ndarray, words: np.ndarray, term_keys: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The keys of each document's lead and the words that they came from. Terms with key 0 are left out."""
    keys = np.zeros((len(offsets) - 1, LEAD), np.uint32)
    lead_words = np.zeros((len(offsets) - 1, LEAD), np.int32)
    for document in range(len(keys)):
        length = 0
        for at in range(offsets[document], offsets[document + 1]):
            key, place = term_keys[terms[at]], 0
            while place < length and keys[document, place] != key:
                place += 1
            if key != 0 and place == length:
                keys[document, place], lead_words[document, place] = key, words[at]
                length += 1
                if length == LEAD:
                    break
    return keys, lead_words


class Memory:
    """A ring of the latest documents of one kind. If `spelled`, it also keeps their words as written."""

    def __init__(self, name: str, capacity: int, spelled: bool) -> None:
        self.name, self.capacity, self.spelled = name, capacity, spelled
        self.leads = Leads.blank(capacity)
        self.words = np.full((capacity if spelled else 0, LEAD), "", object)
        self.added = 0

    def add(self, leads: Leads, words: np.ndarray, spellings: np.ndarray, chosen: np.ndarray) -> None:
        rows = np.flatnonzero(chosen)
        if not len(rows):
            return
        self.added += len(rows)
        rows = rows[-self.capacity :]
        slots = np.arange(self.added - len(rows), self.added) % self.capacity
        for column, values in zip(self.leads, leads, strict=True):
            column[slots] = values[rows]
        if self.spelled and len(spellings):
            self.words[slots] = spellings[words[rows]]

    def spell(self, keys: np.ndarray) -> dict[int, str]:
        """The usual spelling of each of these terms that a remembered document has."""
        if not (self.spelled and self.added):
            return {}
        stored, words = self.leads.keys.ravel(), self.words.ravel()
        uses = {key: Counter(words[stored == key].tolist()) for key in keys.tolist()}
        return {key: counts.most_common(1)[0][0] for key, counts in uses.items() if counts}

    def forget(self, arrivals: np.ndarray, before: int | None) -> bool:
        """Blank these documents, and those from before a time. Were there any?"""
        gone = np.isin(self.leads.arrivals, arrivals)
        if before is not None:
            gone |= self.leads.times < before
        gone &= self.leads.serials > 0  # not the free slots
        for column in self.leads:
            column[gone] = 0
        return bool(gone.any())

    def to_arrays(self) -> Arrays:
        arrays = {
            f"{self.name}.{field}": column[: self.added] for field, column in self.leads._asdict().items()
        }
        if self.spelled:
            arrays |= pack_strings(
                f"{self.name}.words", pa.array(self.words[self.leads.keys > 0], pa.string())
            )
        return arrays | {f"{self.name}.added": np.array([self.added])}

    def restore(self, arrays: Arrays) -> None:
        if f"{self.name}.added" not in arrays:  # the user's first ids of this kind
            return
        self.added = int(arrays[f"{self.name}.added"][0])
        for field, column in self.leads._asdict().items():
            column[: self.added] = arrays[f"{self.name}.{field}"]
        if self.spelled:
            self.words[self.leads.keys > 0] = unpack_strings(f"{self.name}.words", arrays).to_pylist()
