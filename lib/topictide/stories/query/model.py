"""A feed's query: it chooses the documents that reach the stories, and decides when to learn from them."""

import zlib

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.config import Config
from topictide.stories.contracts import Arrays
from topictide.stories.query.clauses import parse
from topictide.stories.query.learner import Learner
from topictide.stories.query.rocchio import IRRELEVANT, MATCHED, RELEVANT, UNMATCHED
from topictide.stories.query.source_filter import SourceFilter
from topictide.stories.schemas import QUERIES
from topictide.text.tokens import Tokens

_ROWS = QUERIES.remove(QUERIES.get_field_index("feed"))
_SHORTEST_SEGMENT, _USUAL_SEGMENT = 16, 128  # documents between boundaries
_NEVER = 1 << 60
_LEAST_NEWS = 4  # documents admitted, for a revision without a milestone


class Query:
    """Call `admit` on at most `room()` documents, then `revise`.

    The query changes only at boundaries that follow from the documents so far, so cuts change nothing.
    """

    def __init__(self, config: Config) -> None:
        self._settings = settings = config.query
        self._clauses = parse(settings.terms, config.text)
        exclusions = [clause._replace(titles=0) for clause in parse(settings.exclude, config.text)]
        self.active = bool(self._clauses or exclusions or settings.irrelevant_ids)
        self._wanted, self._unwanted = SourceFilter(self._clauses), SourceFilter(exclusions)
        self._learner = (
            Learner(config, self._wanted.terms) if settings.reformulate and self._clauses else None
        )
        self._vocabulary: pa.Array | None = None
        self._seen = self._revised = 0  # documents so far, and by the last revision
        self._news = 0  # documents admitted since
        self._boundary = 1  # the initial query is recorded with the first document
        self._due = False
        self._feedback = zlib.crc32(msgspec.json.encode(settings))
        self._learned_feedback = -1

    def room(self) -> int:
        """How many documents may come before the query can next change."""
        return self._boundary - self._seen

    def admit(self, tokens: Tokens, ids: pa.Array, arrivals: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Which documents pass. Those with the user's own words do, unless excluded."""
        self._index(tokens)
        self._seen += len(tokens)
        relevant = _among(ids, self._settings.relevant_ids)
        irrelevant = _among(ids, self._settings.irrelevant_ids)
        allowed = ~(self._unwanted.match(tokens) | irrelevant)
        matched = allowed & self._wanted.match(tokens) if self._clauses else allowed
        if not self._learner:
            return matched | relevant
        if self._learned_feedback != self._feedback:  # the first run, or the user has changed the examples
            self._learned_feedback, self._due = self._feedback, True
            self._learner.reformulate()
        kinds = np.where(matched, MATCHED, UNMATCHED)
        kinds[relevant], kinds[irrelevant] = RELEVANT, IRRELEVANT
        admitted = matched | relevant | (allowed & self._learner.read(tokens, kinds, arrivals, times))
        self._due |= bool((relevant | irrelevant).any())
        self._news += int(np.count_nonzero(admitted))
        return admitted

    def revise(self, milestone: bool, clock: int) -> pa.Table | None:
        """At a boundary, reformulate if there is cause. A revision is a row of `queries`, less `feed`."""
        self._due |= milestone
        if self.room():
            return None
        if not self._learner:
            self._boundary = _NEVER
            return self._row(clock, [], None) if self._clauses else None
        quota = max(_LEAST_NEWS, self._learner.recent_matches() // 2)
        self._boundary += max(min(self._seen // 4, _USUAL_SEGMENT), _SHORTEST_SEGMENT, quota)
        if self._seen == 1:
            return self._row(clock, self._learner.words(), None)
        had_terms = len(self._learner.expansion.keys) > 0
        is_stale = had_terms and self._seen - self._revised > self._settings.memory
        # A young story has no milestone yet, and that is when the query has most to learn.
        if not (self._due or self._news >= quota or is_stale):
            return None
        precision = self._learner.reformulate()
        self._news, self._revised, self._due = 0, self._seen, False
        words = self._learner.words()
        return self._row(clock, words, precision) if had_terms or words else None

    def forget(self, arrivals: np.ndarray, before: int | None) -> None:
        if self._learner:
            self._due |= self._learner.forget(arrivals, before)

    def to_arrays(self) -> Arrays:
        counts = [self._seen, self._news, self._revised, self._boundary, self._learned_feedback, self._due]
        arrays = {"counts": np.array(counts, np.int64), "name_evidence": self._wanted.name_evidence}
        return arrays | self._learner.to_arrays() if self._learner else arrays

    def restore(self, arrays: Arrays) -> None:
        *counts, due = arrays["counts"].tolist()
        self._seen, self._news, self._revised, self._boundary, self._learned_feedback = counts
        self._due = bool(due)
        self._wanted.name_evidence = arrays["name_evidence"]
        if self._learner:
            self._learner.restore(arrays)

    def _index(self, tokens: Tokens) -> None:
        if tokens.vocabulary is not self._vocabulary:  # the slices of a batch share theirs
            self._vocabulary = tokens.vocabulary
            self._wanted.index(tokens)
            self._unwanted.index(tokens)
            if self._learner:
                self._learner.index(tokens)

    def _row(self, clock: int, learned: list[str], precision: float | None) -> pa.Table:
        terms = [clause.text for clause in self._clauses] + learned
        return pa.table({"timestamp": [clock], "terms": [terms], "precision": [precision]}, _ROWS)


def _among(ids: pa.Array, listed: tuple[str, ...]) -> np.ndarray:
    return np.asarray(pc.is_in(ids, pa.array(listed, ids.type))) if listed else np.zeros(len(ids), np.bool_)
