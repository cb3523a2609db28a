"""The stories of one feed of vectors, from batch to batch."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.jit import kernel
from topictide.stories.contracts import POSITION, Arrays, Clustering
from topictide.stories.lifetime import CLOCK
from topictide.stories.vectors.after import RETIRED, Stories, cluster
from topictide.stories.vectors.columns import prepare
from topictide.stories.vectors.story import STORY, Rules
from topictide.stories.vectors.survey import Survey, new_survey

if TYPE_CHECKING:
    from topictide.config import Config

__all__ = ["VectorClusterer", "prepare"]

EMBEDDING_DIMENSION = 64
MAX_LEAD = 100


class VectorClusterer:
    def __init__(self, config: "Config") -> None:
        self.config = config
        self.vote = np.zeros(2, np.int64)  # the feed's length of vector, and its lead
        self.clock = np.zeros(1, CLOCK)
        self.records = np.zeros(config.stories.max_stories, STORY)
        self._start(0)

    def usable(self, vectors: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """Which of a batch's prepared vectors have the feed's length. To be called once for each batch."""
        return _elect(_lengths(vectors), self.vote)

    def cluster(self, vectors: pa.Array | pa.ChunkedArray, clock: np.ndarray) -> Clustering:
        """Put usable vectors in stories. When their length changes, the old stories end."""
        lengths = _lengths(vectors)
        cuts = [*np.flatnonzero(np.diff(lengths, prepend=0)), len(lengths)]
        parts = []
        for start, end in pairwise(cuts):
            matrix = (
                np.asarray(pc.list_flatten(vectors[start:end]), np.float64).reshape(end - start, -1).copy()
            )
            parts.append(self._cluster(matrix, np.array(clock[start:end], np.int64)))
            parts[-1].events[:, POSITION] += start
        return Clustering(*map(np.concatenate, zip(*parts, strict=True)))

    def drop(self, slots: np.ndarray) -> None:
        """Free these slots without an event. The samples may hold forgotten vectors, so start again."""
        self.survey.sample[:] = self.survey.latest[:] = self.survey.scales["offered"] = 0
        self.records["members"][slots] = 0

    def to_arrays(self) -> Arrays:
        slots = np.flatnonzero(self.records["members"])
        stories = {"slots": slots, "records": self.records[slots], "centroids": self.centroids[slots]}
        return {**stories, **self.survey._asdict(), "vote": self.vote, "clock": self.clock}

    def restore(self, arrays: Arrays) -> None:
        self._start(arrays["centroids"].shape[1])
        self.records[arrays["slots"]], self.centroids[arrays["slots"]] = (
            arrays["records"],
            arrays["centroids"],
        )
        self.survey = Survey(*(arrays[name] for name in Survey._fields))
        self.vote, self.clock = arrays["vote"], arrays["clock"]

    def _start(self, dimension: int) -> None:
        self.records["last"] = RETIRED
        self.centroids = np.zeros((len(self.records), dimension))
        self.survey = new_survey(dimension)

    def _cluster(self, matrix: np.ndarray, clock: np.ndarray) -> Clustering:
        count, dimension = matrix.shape
        if dimension != self.centroids.shape[1]:
            self._start(dimension)
        rules = rules_for(self.config, dimension)
        if rules.cosine:
            matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-300)
        slots = (np.empty(count, np.int64) for _ in range(2))
        measures = (np.empty(count) for _ in range(3))
        # Each event frees a slot, which an earlier batch or a document of this one has filled.
        out = Clustering._make([*slots, *measures, np.empty((count + len(self.records), 4), np.int64)])
        logged = cluster(
            matrix, clock, Stories(self.records, self.centroids), self.survey, self.clock[0], rules, out
        )
        return out._replace(events=out.events[:logged])


def rules_for(config: "Config", dimension: int) -> Rules:
    settings = config.vectors
    cosine = dimension >= EMBEDDING_DIMENSION if settings.metric == "auto" else settings.metric == "cosine"
    return Rules(
        cosine=cosine,
        constant_forgetting=config.stories.forgetting == "constant",
        initial_scale=float(settings.initial_scale or 0) ** 2,
        outlier_bound=float(settings.outlier_bound),
        merge_bound=float(settings.merge_bound),
        min_similarity=float(settings.min_similarity),
        merge_similarity=float(settings.merge_similarity),
        temporal_scale=float(settings.temporal_scale or (5000 if cosine else 1000)),
        memory=float(settings.memory),
        maturity=settings.maturity,
        min_density=float(settings.min_density),
        patience=float(config.stories.patience),
    )


def _lengths(vectors: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return pc.list_value_length(vectors).fill_null(0).to_numpy().astype(np.int64)


@kernel
def _elect(lengths: np.ndarray, vote: np.ndarray) -> np.ndarray:
    """A running majority vote, so that neither an odd first vector nor a new embedding model stops a feed."""
    usable = np.zeros(len(lengths), np.bool_)
    for at, length in enumerate(lengths):
        if length:
            if vote[1] == 0:
                vote[0] = length
            usable[at] = length == vote[0]
            vote[1] = min(vote[1] + 1, MAX_LEAD) if usable[at] else vote[1] - 1
    return usable
