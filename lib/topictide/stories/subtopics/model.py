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
    POSITION,
    STORY,
    Arrays,
    Run,
)
from topictide.stories.state import offsets_of, pack_strings, unpack_strings
from topictide.stories.subtopics.bags import NO_WORD, TOKEN, Corpus, term_keys
from topictide.stories.subtopics.buffers import Buffers
from topictide.stories.subtopics.learning import WEIGHT
from topictide.stories.subtopics.replay import ARRIVE, CARRY, PREVIEW, Steps, replay
from topictide.stories.subtopics.rows import to_rows
from topictide.stories.subtopics.settings import Rules
from topictide.stories.subtopics.shelf import LANES, PLACE, Shelf
from topictide.text.tokens import Tokens

if TYPE_CHECKING:
    from topictide.config import Config

DOCUMENT = np.dtype([("story", "i8"), ("arrival", "i8"), ("time", "i8"), ("length", "i4"), ("lane", "i1")])
RECORDS = ("documents", "tokens", "places", "weights")


class Subtopics:
    def __init__(self, config: "Config") -> None:
        self.settings = config.subtopics
        self.rules = Rules.of(self.settings)
        self.steps_taken = 0
        self.documents, self.tokens = np.empty(0, DOCUMENT), np.empty(0, TOKEN)
        self.places, self.weights = np.zeros(self.settings.max_models, PLACE), np.empty(0, WEIGHT)
        self.alphas = np.zeros((self.settings.max_models, self.settings.max_subtopics))
        self.lexicon = pa.array([], pa.string())

    def update(
        self, run: Run, tokens: Tokens, arrivals: np.ndarray, times: np.ndarray, polarity: np.ndarray | None
    ) -> pa.Table:
        """Follow a batch. Returns rows of `subtopics`, with a story's number for its feed and id."""
        carried = len(self.documents)
        self._buffer(run.story, tokens, arrivals, times, polarity)
        events = run.events[np.isin(run.events[:, KIND], (MERGED, MILESTONE, ENDED))]
        held = self.places["documents"] > 0
        known = self.documents["story"], self.places["story"][held], events[:, STORY], events[:, OTHER]
        numbers, stories = np.unique(np.concatenate(known), return_inverse=True)
        owners, holders, subjects, others = np.split(stories, np.cumsum([len(part) for part in known[:-1]]))

        lengths = self.documents["length"]
        owners[lengths == 0] = NONE
        steps, positions = _steps(owners, carried, events, subjects, others, len(numbers))
        buffers = Buffers(owners, np.empty_like(owners), np.full(len(numbers), NONE), np.zeros_like(numbers))
        shelf = self._shelf(holders, len(numbers))
        corpus = Corpus(offsets_of(lengths), self.tokens)
        shown = replay(steps, corpus, self.documents["lane"].copy(), buffers, shelf, self.rules)

        # Revisions count the steps of the whole stream, so they are the same wherever batches are cut.
        # Provisional rows take the odd numbers between.
        taken = self.steps_taken + np.cumsum((steps.kind != CARRY) & (steps.kind != PREVIEW))
        revisions = 2 * taken + (steps.kind == PREVIEW)
        self.steps_taken = int(taken[-1])
        rows = to_rows(shown, numbers, run.clock[positions], revisions, self.lexicon, polarity is not None)

        self.documents["story"] = numbers[owners]
        held = self.places["documents"] > 0
        self.places["story"][held] = numbers[self.places["story"][held]]
        self._keep_models(shelf.weights)
        self._keep_documents(owners != NONE)
        return rows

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
            **{name: getattr(self, name) for name in RECORDS},
            **pack_strings("lexicon", self.lexicon),
            "alphas": self.alphas,
            "steps_taken": np.array([self.steps_taken]),
        }

    def restore(self, arrays: Arrays) -> None:
        for name in RECORDS:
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

    def _shelf(self, holders: np.ndarray, stories: int) -> Shelf:
        held = np.flatnonzero(self.places["documents"])
        self.places["story"][held] = holders
        place_of = np.full((stories, LANES), NONE)
        place_of[holders, self.places["lane"][held]] = held
        weights = np.empty(len(self.weights) + len(self.places) * self.settings.model_weights, WEIGHT)
        weights.view(np.uint8)[: self.weights.nbytes] = self.weights.view(np.uint8)
        return Shelf(self.places, self.alphas, weights, place_of)

    def _keep_models(self, weights: np.ndarray) -> None:
        places, free = self.places, self.places["documents"] == 0
        places[free], self.alphas[free] = 0, 0
        self.weights = weights.take(_ranges(places["start"], places["length"]))
        places["start"] = offsets_of(places["length"])[:-1]

    def _keep_documents(self, kept: np.ndarray) -> None:
        """Drop the other documents, and the words that nothing uses any more."""
        self.tokens = self.tokens.compress(np.repeat(kept, self.documents["length"]))
        self.documents = self.documents.compress(kept)
        users = self.tokens["word"], self.weights["word"], self.weights["next_word"]
        used = np.zeros(len(self.lexicon) + 1, np.bool_)  # the last stands for NO_WORD
        for words in users:
            used[words] = True
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        renumbered[NO_WORD] = NO_WORD
        for words in users:
            words[:] = renumbered.take(words)
        self.lexicon = self.lexicon.filter(used[:-1])


def _steps(
    owners: np.ndarray,
    carried: int,
    events: np.ndarray,
    subjects: np.ndarray,
    others: np.ndarray,
    stories: int,
) -> tuple[Steps, np.ndarray]:
    """Documents and events in their order, then a preview of every story. Also their positions."""
    documents, last = np.flatnonzero(owners != NONE), len(owners) - carried - 1
    kinds = np.where(documents < carried, CARRY, ARRIVE), events[:, KIND], np.full(stories, PREVIEW)
    positions = np.concatenate([documents - carried, events[:, POSITION], np.full(stories, last)])
    order = np.argsort(positions, kind="stable")
    columns = (
        kinds,
        (owners[documents], subjects, np.arange(stories)),
        (documents, others, np.full(stories, NONE)),
    )
    return Steps(*(np.concatenate(parts)[order] for parts in columns)), np.maximum(positions[order], 0)


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The indices of several ranges, end to end."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """NumPy copies records field by field; as bytes is many times faster."""
    return np.concatenate([first.view(np.uint8), second.view(np.uint8)]).view(first.dtype)
