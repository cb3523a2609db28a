"""One feed's model (thesis figure 4.1): query, AFTER-Streams, TRACER, then labels and subtopics."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from topictide.config import Config
from topictide.stories import state, tables
from topictide.stories.books import SIZE, Members
from topictide.stories.clusterer import TextClusterer
from topictide.stories.contracts import KIND, MILESTONE, POSITION, Run, Stateful
from topictide.stories.labels import EXTRAS, Extra, Script, Words
from topictide.stories.ledger import Ledger
from topictide.stories.lifetime import DAY
from topictide.stories.query.model import Query
from topictide.stories.recurring import openings
from topictide.stories.subtopics.model import Subtopics
from topictide.stories.tables import ASSIGNED, EMPTY, FILTERED, LATE, MUTED
from topictide.stories.vectors import clusterer as vectors
from topictide.stories.vectors.clusterer import VectorClusterer
from topictide.stories.weighting import TermCounts
from topictide.text import extras, sentiment
from topictide.text.tokenize import tokenize
from topictide.text.tokens import Tokens

NEVER = np.iinfo(np.int64).min


def prepare(documents: pa.Table, config: Config) -> pa.Table:
    """All the work that needs no state, and so runs in parallel. One row a document."""
    texts = documents["text"]
    columns = {name: documents[name] for name in ("id", "timestamp", "arrival")}
    columns["tokens"] = tokenize(texts, config.text).to_arrow()
    found = extras.extract(texts)
    columns |= {name: found[name] for name in EXTRAS}
    if config.stories.vector_column:
        columns["vector"] = vectors.prepare(documents[config.stories.vector_column])
    if config.sentiment.column:
        columns["sentiment"] = documents[config.sentiment.column].cast(pa.float64())
    elif config.sentiment.enabled:
        columns["sentiment"] = pa.array(sentiment.score(texts), pa.float64())
    return pa.table(columns)


class _Batch(NamedTuple):
    prepared: pa.Table
    tokens: Tokens
    members: Members  # every document, whether or not it becomes one
    status: np.ndarray


class _Outcome(NamedTuple):
    """What became of the assigned documents, in their order."""

    slot: np.ndarray
    weight: np.ndarray
    story: np.ndarray
    events: np.ndarray
    snapshots: np.ndarray


class FeedModel:
    """Assignments, events and queries depend on the order of the documents, not on where batches are cut."""

    def __init__(self, feed: str, config: Config) -> None:
        self._feed, self._config = feed, config
        slots = config.stories.max_stories
        self._newest = NEVER
        self._counts = TermCounts(config.stories)
        self._clusterer = (
            VectorClusterer(config) if config.stories.vector_column else TextClusterer(config.stories)
        )
        self._ledger = Ledger(config.stories)
        self._words = Words(slots)
        self._extras = {name: Extra(slots) for name in EXTRAS}
        self._subtopics = Subtopics(config) if config.subtopics.enabled else None
        query = Query(config)
        self._query = query if query.active else None

    @classmethod
    def from_bytes(cls, stored: bytes, feed: str, config: Config) -> "FeedModel":
        model, parts = cls(feed, config), state.decode(stored)
        model._newest = int(parts["feed"]["newest"][0])
        for name, part in model._parts().items():
            if name in parts:  # subtopics or a query may have been off
                part.restore(parts[name])
        return model

    def to_bytes(self) -> bytes:
        parts = {name: part.to_arrays() for name, part in self._parts().items()}
        return state.encode({"feed": {"newest": np.array([self._newest])}, **parts})

    @property
    def live_stories(self) -> int:
        return self._ledger.live_stories

    def process(self, prepared: pa.Table) -> dict[str, pa.Table]:
        """The rows that these documents, in order of arrival, add to each table."""
        rows = tables.no_rows()
        if not len(prepared):
            return rows
        batch, earlier = self._screen(prepared), self._ledger.documents
        outcomes, revisions = self._admit_and_cluster(batch)
        story, weight = np.empty(0, np.int64), np.empty(0)
        if outcomes:
            outcome = _Outcome(*map(np.concatenate, zip(*outcomes, strict=True)))
            story, weight = outcome.story, outcome.weight
            rows |= self._describe(batch, outcome, earlier)
        if revisions:
            queries = pa.concat_tables(revisions)
            rows["queries"] = tables.assemble(
                "queries", self._feed, {n: queries[n] for n in queries.column_names}
            )
        rows["story_documents"] = tables.story_documents(
            self._feed, prepared, batch.status, story, weight, batch.members.sentiment
        )
        return rows

    def forget(self, arrivals: np.ndarray | None, before: int | None, story_ids: Sequence[str] = ()) -> None:
        """Drop these documents, and those dated before a time, from every buffer.

        `story_ids` have no document left, and go with no further row. Those of other feeds are passed over.
        """
        arrivals = np.asarray([] if arrivals is None else arrivals, np.int64)
        numbers = tables.story_numbers(self._feed, story_ids)
        slots = self._ledger.drop(numbers)
        self._clusterer.drop(slots)
        for vocabulary in (self._words, *self._extras.values()):
            vocabulary.forget(arrivals, slots)
        if self._subtopics:
            self._subtopics.forget(arrivals, before)
            self._subtopics.drop(numbers)
        if self._query:
            self._query.forget(arrivals, before)

    def _parts(self) -> dict[str, Stateful]:
        parts: dict[str, Stateful | None] = {
            "counts": self._counts,
            "clusterer": self._clusterer,
            "ledger": self._ledger,
            "words": self._words,
            **self._extras,
            "subtopics": self._subtopics,
            "query": self._query,
        }
        return {name: part for name, part in parts.items() if part is not None}

    def _screen(self, prepared: pa.Table) -> _Batch:
        """Set aside the late, muted and empty documents. None of them moves the clock."""
        tokens = Tokens.from_arrow(prepared["tokens"])
        time = prepared["timestamp"].cast(pa.int64()).to_numpy()
        usable = np.diff(tokens.offsets) > 0
        if isinstance(self._clusterer, VectorClusterer):
            usable = self._clusterer.usable(prepared["vector"])
        status = np.where(tokens.muted, MUTED, np.where(usable, ASSIGNED, EMPTY))
        clock = np.maximum.accumulate(np.maximum(np.where(status == ASSIGNED, time, NEVER), self._newest))
        status[time + int(self._config.stories.lateness * DAY) < clock] = LATE
        self._newest = int(clock[-1])
        scores = np.full(len(time), np.nan)
        if "sentiment" in prepared.column_names:
            given = prepared["sentiment"].to_numpy()
            scores = np.where(np.isfinite(given), given, np.nan)
        return _Batch(
            prepared,
            tokens,
            Members(prepared["arrival"].to_numpy(), time, clock, scores, openings(tokens)),
            status,
        )

    def _admit_and_cluster(self, batch: _Batch) -> tuple[list[_Outcome], list[pa.Table]]:
        """The query may change at its boundaries, so the documents go through from one to the next."""
        waiting = np.flatnonzero(batch.status == ASSIGNED)
        if self._query is None:
            return [self._cluster(batch, waiting)] if len(waiting) else [], []
        outcomes, revisions = [], []
        ids = batch.prepared["id"].combine_chunks()
        while len(waiting):
            rows, waiting = np.split(waiting, [self._query.room()])
            arrivals, times = batch.members.arrival[rows], batch.members.time[rows]
            admitted = self._query.admit(batch.tokens.take(rows), ids.take(rows), arrivals, times)
            batch.status[rows[~admitted]] = FILTERED
            milestone = False
            if admitted.any():
                outcomes.append(self._cluster(batch, rows[admitted]))
                milestone = MILESTONE in outcomes[-1].events[:, KIND]
            revision = self._query.revise(milestone, int(batch.members.clock[rows[-1]]))
            if revision is not None:
                revisions.append(revision)
        return outcomes, revisions

    def _cluster(self, batch: _Batch, rows: np.ndarray) -> _Outcome:
        members = Members(*(column[rows] for column in batch.members))
        weighted = self._counts.weigh(_select(batch.tokens, rows))  # labels need the counts in any case
        if isinstance(self._clusterer, VectorClusterer):
            clustering = self._clusterer.cluster(batch.prepared["vector"].take(rows), members.clock)
        else:
            clustering = self._clusterer.cluster(weighted, members.clock)
        return _Outcome(clustering.slot, clustering.weight, *self._ledger.record(clustering, members))

    def _describe(self, batch: _Batch, outcome: _Outcome, earlier: int) -> dict[str, pa.Table]:
        rows = np.flatnonzero(batch.status == ASSIGNED)
        tokens, members = _select(batch.tokens, rows), Members(*(column[rows] for column in batch.members))
        events, snapshots = outcome.events, np.concatenate([outcome.snapshots, self._ledger.report_changes()])
        events[:, POSITION] -= earlier
        snapshots["position"] -= earlier
        script = Script(outcome.slot, members.arrival, snapshots)
        described = self._words.describe(tokens, self._counts.rarity(tokens), script)
        for name, extra in self._extras.items():
            described[name] = extra.describe(batch.prepared[name].take(rows).combine_chunks(), script)
        found = {
            "stories": tables.stories(self._feed, snapshots, members.clock, earlier, described),
            "story_events": tables.story_events(self._feed, events, members.clock),
        }
        if self._subtopics:
            scored = "sentiment" in batch.prepared.column_names
            polarity = sentiment.polarity(np.nan_to_num(members.sentiment)) if scored else None
            run = Run(outcome.story, members.clock, events[:, :SIZE].copy())
            learned = self._subtopics.update(run, tokens, members.arrival, members.time, polarity)
            found["subtopics"] = tables.subtopics(self._feed, learned)
        return found


def _select(tokens: Tokens, rows: np.ndarray) -> Tokens:
    return tokens if len(rows) == len(tokens) else tokens.take(rows)
