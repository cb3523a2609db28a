"""What describes a story: its label, keywords, hashtags, mentions and links, spelled as people write them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.stories.compiled import loop, step
from topictide.stories.contracts import NONE, Arrays
from topictide.stories.state import offsets_of, pack_strings, places_in_use, unpack_strings
from topictide.stories.tallies import Leaders, Mentions, follow, no_tally
from topictide.text.tokens import Tokens

EXTRAS = ("hashtags", "mentions", "links")
KEYWORDS, TOP_EXTRAS = 10, 5
LABEL_WORDS = 4  # a label takes whole phrases until it has this many words
LONGEST_PHRASE = 4


class Script(NamedTuple):
    """A batch as the ledger saw it; the snapshots' positions count from its first member."""

    slots: np.ndarray
    arrivals: np.ndarray
    snapshots: np.ndarray


class Vocabulary:
    """One tally, with the strings that its items stand for."""

    def __init__(self, slots: int, top: int, width: int) -> None:
        self._tally, self._top = no_tally(slots, width), top
        self.strings = pa.array([], pa.string())

    def intern(self, *batches: pa.Array) -> list[np.ndarray]:
        """The numbers of each batch's strings. Those of strings already known stay as they are."""
        encoded = pa.concat_arrays([self.strings, *batches]).dictionary_encode()
        starts = offsets_of(np.array([len(self.strings), *map(len, batches)]))
        self.strings = encoded.dictionary
        return np.split(encoded.indices.to_numpy(), starts[1:-1])[1:]

    def follow(self, mentions: Mentions, script: Script) -> Leaders:
        return follow(self._tally, mentions, *script, self._top)

    def spell(self, sizes: np.ndarray, numbers: np.ndarray) -> pa.ListArray:
        """The first `sizes[row]` strings of each row of numbers."""
        used = numbers[np.arange(numbers.shape[1]) < sizes[:, None]]
        return pa.ListArray.from_arrays(offsets_of(sizes).astype(np.int32), self.strings.take(used))

    def forget(self, arrivals: np.ndarray, slots: np.ndarray) -> None:
        self._tally.size[slots] = 0
        sizes, terms, items = self._items()
        kept = ~np.isin(items["source"], arrivals)
        slot_of = np.repeat(np.arange(len(sizes)), sizes)
        self._store(np.bincount(slot_of[kept], minlength=len(sizes)), terms[kept], items[kept])

    def tidy(self) -> None:
        """Drop the strings that no item needs, once they are most of them."""
        if len(self.strings) > 4 * self._tally.size.sum() + 1000:
            self.restore(self.to_arrays())

    def to_arrays(self) -> Arrays:
        sizes, terms, items = self._items()
        needed = np.zeros(len(self.strings) + 1, bool)
        needed[terms] = needed[items["word"]] = True
        numbers = np.where(needed, np.cumsum(needed) - 1, NONE).astype(
            np.int32
        )  # NONE indexes the spare last
        items["word"], items["follower"] = numbers[items["word"]], numbers[items["follower"]]
        strings = pack_strings("strings", self.strings.filter(needed[:-1]))
        return {"sizes": sizes, "terms": numbers[terms], "items": items, **strings}

    def restore(self, arrays: Arrays) -> None:
        self.strings = unpack_strings("strings", arrays)
        self._store(arrays["sizes"], arrays["terms"], arrays["items"])

    def _items(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        size, terms, items = self._tally
        places = places_in_use(size, terms.shape[1])
        return size.copy(), terms.take(places), items.take(places)

    def _store(self, sizes: np.ndarray, terms: np.ndarray, items: np.ndarray) -> None:
        places = places_in_use(sizes, self._tally.terms.shape[1])
        self._tally.size[:] = sizes
        self._tally.terms.put(places, terms)
        self._tally.items.put(places, items)


class Words(Vocabulary):
    def __init__(self, slots: int) -> None:
        super().__init__(slots, KEYWORDS, 96)

    def describe(self, tokens: Tokens, rarity: np.ndarray, script: Script) -> dict[str, pa.Array]:
        """The label, keywords and terms at each snapshot. `rarity` is by entry of the tokens' vocabulary."""
        terms, words = self.intern(tokens.vocabulary, tokens.spellings)
        weights = np.zeros(len(self.strings))
        weights[terms] = rarity
        offsets, adjacent = (
            tokens.offsets.copy(),
            tokens.adjacent.copy(),
        )  # kernels compile for writable arrays
        leaders = self.follow(
            Mentions(offsets, terms[tokens.terms], words[tokens.words], adjacent, weights), script
        )
        columns = {
            "label": self._labels(leaders),
            "keywords": self.spell(leaders.size, leaders.words),
            "terms": self.spell(leaders.size, leaders.terms),
        }
        self.tidy()
        return columns

    def _labels(self, leaders: Leaders) -> pa.Array:
        rows = len(leaders.size)
        words = np.empty(rows * (LABEL_WORDS + LONGEST_PHRASE), np.int32)
        phrase_offsets, label_offsets = (
            np.zeros(rows * LABEL_WORDS + 1, np.int32),
            np.zeros(rows + 1, np.int32),
        )
        _compose(leaders, words, phrase_offsets, label_offsets)
        phrase_offsets = phrase_offsets[: label_offsets[-1] + 1]
        spelled = self.strings.take(words[: phrase_offsets[-1]])
        phrases = pc.binary_join(pa.ListArray.from_arrays(phrase_offsets, spelled), " ")
        return pc.binary_join(pa.ListArray.from_arrays(label_offsets, phrases), ", ")


class Extra(Vocabulary):
    """Hashtags, mentions or links (thesis 4.2.2)."""

    def __init__(self, slots: int) -> None:
        super().__init__(slots, TOP_EXTRAS, 24)

    def describe(self, lists: pa.ListArray, script: Script) -> pa.Array:
        written = lists.flatten()
        if not len(written) and not len(self.strings):
            return pa.ListArray.from_arrays(np.zeros(len(script.snapshots) + 1, np.int32), written)
        terms, words = self.intern(pc.utf8_lower(written), written)
        offsets = offsets_of(pc.list_value_length(lists).to_numpy())
        mentions = Mentions(
            offsets, terms.copy(), words.copy(), np.zeros(len(terms), bool), np.ones(len(self.strings))
        )
        leaders = self.follow(mentions, script)
        column = self.spell(leaders.size, leaders.words)
        self.tidy()
        return column


@step
def _unused_rank(values: np.ndarray, size: int, used: int, wanted: int) -> int:
    for rank in range(size):
        if values[rank] == wanted and not used >> rank & 1:
            return rank
    return NONE


@loop
def _compose(
    leaders: Leaders, words: np.ndarray, phrase_offsets: np.ndarray, label_offsets: np.ndarray
) -> None:
    """Each label: the heaviest keywords, each within the run of keywords that it is usually written in."""
    written = phrases = 0
    for row in range(len(leaders.size)):
        size, terms, followers = leaders.size[row], leaders.terms[row], leaders.followers[row]
        used, enough = 0, written + LABEL_WORDS
        for heaviest in range(size):
            if written >= enough or used >> heaviest & 1:
                continue
            rank, passed = heaviest, used
            for _ in range(LONGEST_PHRASE - 1):
                passed |= 1 << rank
                earlier = _unused_rank(followers, size, passed, terms[rank])
                rank = rank if earlier == NONE else earlier
            while rank != NONE and written - phrase_offsets[phrases] < LONGEST_PHRASE:
                words[written] = leaders.words[row, rank]
                written += 1
                used |= 1 << rank
                rank = _unused_rank(terms, size, used, followers[rank])
            phrases += 1
            phrase_offsets[phrases] = written
        label_offsets[row + 1] = phrases
