"""The state of AFTER-Streams for one feed's text."""

import numpy as np

from topictide.stories.after import cluster, release_all
from topictide.stories.centroids import load_centroids, no_centroids, no_overlaps, save_centroids
from topictide.stories.contracts import Arrays, Clustering
from topictide.stories.lifetime import CLOCK
from topictide.stories.matching import LEADING_TERMS, PROGRESS, Model
from topictide.stories.settings import StorySettings
from topictide.stories.weighting import Vectors
from topictide.stories.zones import STORY, Rules

STORY_TERMS = 368
GRACE = 512  # a_mature: documents from a story's birth to its second hearing


class TextClusterer:
    def __init__(self, settings: StorySettings) -> None:
        slots = settings.max_stories
        self._overlaps = no_overlaps(slots, max(settings.document_terms, LEADING_TERMS))
        self._model = Model(
            np.zeros(slots, STORY),
            np.zeros(slots, np.int64),
            np.zeros(GRACE, np.int64),
            np.zeros(1, PROGRESS),
            np.zeros(1, CLOCK),
            no_centroids(slots, STORY_TERMS),
        )
        numbers = (float(getattr(settings, name)) for name in Rules._fields[:-1])
        self._rules = Rules._make([*numbers, settings.forgetting == "adaptive"])

    def cluster(self, vectors: Vectors, clock: np.ndarray) -> Clustering:
        """Put documents, none of them empty, in stories."""
        count, progress = len(clock), self._model.progress
        # Each event frees a slot, which an earlier run or a document of this one has filled.
        events = np.empty((count + progress["slots"][0], 4), np.int64)
        out = Clustering._make([*np.empty((2, count), np.int64), *np.empty((3, count)), events])
        cluster(self._model, vectors, clock, self._overlaps, self._rules, out)
        logged, progress["logged"] = progress["logged"][0], 0
        return out._replace(events=events[:logged])

    def drop(self, slots: np.ndarray) -> None:
        """Free these slots without an event."""
        release_all(self._model, slots)

    def to_arrays(self) -> Arrays:
        stories, vacancies, recent, progress, clock, centroids = self._model
        return {
            "stories": stories[: progress["slots"][0]],
            "vacancies": vacancies[: progress["vacant"][0]],
            "recent": recent,
            "progress": progress,
            "clock": clock,
            **save_centroids(centroids),
        }

    def restore(self, arrays: Arrays) -> None:
        for name in ("stories", "vacancies", "recent", "progress", "clock"):
            getattr(self._model, name)[: len(arrays[name])] = arrays[name]
        load_centroids(self._model.centroids, arrays)
