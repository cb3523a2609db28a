"""The subtopics of all the stories of one feed, from batch to batch."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.stories.contracts import (
    ENDED,
    KIND,
    MERGED,
    MILESTONE,
    NONE,
    OTHER,
    STORY,
    Arrays,
    Run,
)
from topictide.stories.state import offsets_of, pack_strings, unpack_strings
from topictide.stories.subtopics.bags import NO_WORD, TOKEN, Corpus, term_keys
from topictide.stories.subtopics.buffers import Buffers
from topictide.stories.subtopics.replay import CARRY, Steps, replay
from topictide.stories.subtopics.rows import to_rows
from topictide.stories.subtopics.schedule import in_order, previews
from topictide.stories.subtopics.settings import Rules
from topictide.stories.subtopics.shelf import LANES, PLACE, Shelf
from topictide.stories.subtopics.summary import new_background
from topictide.stories.subtopics.weights import WEIGHT
from topictide.text.tokens import Tokens

if TYPE_CHECKING:
    from topictide.config import Config

DOCUMENT = np.dtype([("story", "i8"), ("arrival", "i8"), ("time", "i8"), ("length", "i4"), ("lane", "i1")])
STORED = ("documents", "tokens", "places", "weights", "background", "unreported")


class Subtopics:
    def __init__(self, config: "Config") -> None:
        self.settings = config.subtopics
        self.rules = Rules.of(self.settings)
        self.steps_taken = 0
        self.unreported = np.empty((2, 0), np.int64)  # stories, and what each has gained since its last rows
        self.documents, self.tokens = np.empty(0, DOCUMENT), np.empty(0, TOKEN)
        self.places, self.weights = np.zeros(self.settings.max_models, PLACE), np.empty(0, WEIGHT)
        self.alphas = np.zeros((self.settings.max_models, self.settings.max_subtopics))
        self.lexicon, self.background = pa.array([], pa.string()), new_background()

    def update(
        self, run: Run, tokens: Tokens, arrivals: np.ndarray, times: np.ndarray, polarity: np.ndarray | None
    ) -> pa.Table:
        """Follow a batch. Returns rows of `subtopics`, with a story's number for its feed and id."""
        carried = len(self.documents)
        self._buffer(run.story, tokens, arrivals, times, polarity)
        events = run.events[np.isin(run.events[:, KIND], (MERGED, MILESTONE, ENDED))]
        numbers, buffers, shelf, events = self._open(events)
        corpus, lanes = (
            Corpus(offsets_of(self.documents["length"]), self.tokens),
            self.documents["lane"].copy(),
        )

        def take(steps: Steps, clocks: np.ndarray, revisions: np.ndarray) -> pa.Table:
            shown = replay(steps, corpus, lanes, buffers, shelf, self.rules)
            return to_rows(shown, numbers, clocks, revisions, self.lexicon, polarity is not None)

        # Revisions count the steps of the whole stream, so they are the same wherever batches are cut.
        # Provisional rows take the odd numbers between.
        steps, positions = in_order(buffers.owner, carried, events)
        taken = self.steps_taken + np.cumsum(steps.kind != CARRY)
        self.steps_taken = int(taken.max(initial=self.steps_taken))
        final = take(steps, run.clock[positions], 2 * taken)
        steps = previews(buffers, shelf, len(run.story), self.settings.min_documents)
        last = np.ones_like(steps.kind)
        provisional = take(steps, run.clock[-1] * last, (2 * self.steps_taken + 1) * last)

        self._close(numbers, buffers, shelf)
        return pa.concat_tables([final, provisional])

    def forget(self, arrivals: np.ndarray | None, before: int | None) -> None:
        """Drop documents that wait for training. Models hold only sums, and are left alone."""
        kept = np.ones(len(self.documents), np.bool_)
        if arrivals is not None:
            kept &= ~np.isin(self.documents["arrival"], arrivals)
        if before is not None:
            kept &= self.documents["time"] >= before
        self._keep_documents(kept)

    def drop(self, stories: np.ndarray) -> None:
        """Let these stories go without a last row."""
        self.places["documents"][np.isin(self.places["story"], stories)] = 0
        self._keep_models(self.weights)
        self._keep_documents(~np.isin(self.documents["story"], stories))

    def to_arrays(self) -> Arrays:
        return {
            **{name: getattr(self, name) for name in STORED},
            **pack_strings("lexicon", self.lexicon),
            "alphas": self.alphas,
            "steps_taken": np.array([self.steps_taken]),
        }

    def restore(self, arrays: Arrays) -> None:
        for name in STORED:
            setattr(self, name, arrays[name])
        self.lexicon = unpack_strings("lexicon", arrays)
        self.steps_taken = int(arrays["steps_taken"][0])
        missing = max(0, self.settings.max_subtopics - arrays["alphas"].shape[1])
        self.alphas = np.pad(arrays["alphas"], ((0, 0), (0, missing)))

    def _buffer(
        self,
        stories: np.ndarray,
        tokens: Tokens,
        arrivals: np.ndarray,
        times: np.ndarray,
        polarity: np.ndarray | None,
    ) -> None:
        documents = np.empty(len(stories), DOCUMENT)
        documents["story"], documents["arrival"], documents["time"] = stories, arrivals, times
        documents["length"] = np.minimum(np.diff(tokens.offsets), self.settings.document_tokens)
        documents["lane"] = 0 if polarity is None else np.sign(polarity) % LANES
        at = _ranges(tokens.offsets[:-1], documents["length"])
        words = pc.dictionary_encode(pa.concat_arrays([self.lexicon, pc.utf8_lower(tokens.spellings)]))
        added = np.empty(len(at), TOKEN)
        added["term"] = term_keys(tokens.hashes)[tokens.terms[at]]
        added["word"] = words.indices.to_numpy()[len(self.lexicon) :][tokens.words[at]]
        added["adjacent"] = tokens.adjacent[at]
        self.lexicon = words.dictionary  # the old words are distinct and come first, so keep their numbers
        self.documents, self.tokens = _joined(self.documents, documents), _joined(self.tokens, added)

    def _open(self, events: np.ndarray) -> tuple[np.ndarray, Buffers, Shelf, np.ndarray]:
        """The numbers of the stories in play, and the state and events with stories as indices into them."""
        held = np.flatnonzero(self.places["documents"])
        known = self.documents["story"], self.places["story"][held], events[:, [STORY, OTHER]].ravel()
        numbers, indices = np.unique(np.concatenate(known), return_inverse=True)
        owners, holders, subjects = np.split(indices, np.cumsum([len(part) for part in known[:-1]]))
        events[:, [STORY, OTHER]] = subjects.reshape(-1, 2)

        owners[self.documents["length"] == 0] = NONE
        sizes, unreported = np.zeros_like(numbers), np.zeros_like(numbers)
        unreported[np.searchsorted(numbers, self.unreported[0])] = self.unreported[1]
        buffers = Buffers(owners, np.empty_like(owners), np.full_like(numbers, NONE), sizes, unreported)

        self.places["story"][held] = holders
        place_of = np.full((len(numbers), LANES), NONE)
        place_of[holders, self.places["lane"][held]] = held
        weights = np.empty(len(self.weights) + len(self.places) * self.settings.model_weights, WEIGHT)
        weights.view(np.uint8)[: self.weights.nbytes] = self.weights.view(np.uint8)
        return numbers, buffers, Shelf(self.places, self.alphas, weights, place_of, self.background), events

    def _close(self, numbers: np.ndarray, buffers: Buffers, shelf: Shelf) -> None:
        held = self.places["documents"] > 0
        self.documents["story"] = numbers[buffers.owner]
        self.places["story"][held] = numbers[self.places["story"][held]]
        self.unreported = np.stack([numbers, buffers.unreported])
        self._keep_models(shelf.weights)
        self._keep_documents(buffers.owner != NONE)

    def _keep_models(self, weights: np.ndarray) -> None:
        places, free = self.places, self.places["documents"] == 0
        places[free], self.alphas[free] = 0, 0
        self.weights = weights.take(_ranges(places["start"], places["length"]))
        places["start"] = offsets_of(places["length"])[:-1]

    def _keep_documents(self, kept: np.ndarray) -> None:
        """Drop the other documents, and the stories and words that nothing uses any more."""
        self.tokens = self.tokens.compress(np.repeat(kept, self.documents["length"]))
        self.documents = self.documents.compress(kept)
        known = np.concatenate([self.documents["story"], self.places["story"][self.places["documents"] > 0]])
        self.unreported = self.unreported[:, np.isin(self.unreported[0], known)]
        users = self.tokens["word"], self.weights["word"], self.weights["next_word"]
        used = np.zeros(len(self.lexicon) + 1, np.bool_)  # the last stands for NO_WORD
        for words in users:
            used[words] = True
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        renumbered[NO_WORD] = NO_WORD
        for words in users:
            words[:] = renumbered.take(words)
        self.lexicon = self.lexicon.filter(used[:-1])


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The indices of several ranges, end to end."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """NumPy copies records field by field; as bytes is many times faster."""
    return np.concatenate([first.view(np.uint8), second.view(np.uint8)]).view(first.dtype)
