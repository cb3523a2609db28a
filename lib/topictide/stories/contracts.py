"""What passes between the parts of a feed's model.

A clusterer puts documents in numbered slots. The ledger turns slots into stories with a number for life and
adds splits and milestones. Labels and subtopics follow the ledger.

Every log reads the same way: document p joins its story, then the events at position p happen, in order.
"""

from typing import NamedTuple, Protocol

import numpy as np

Arrays = dict[str, np.ndarray]

BORN, MERGED, SPLIT, MILESTONE, ENDED = range(5)
KINDS = ("born", "merged", "split", "milestone", "ended")
NONE = -1

# The columns of an event log, which is int64[events, 4]. OTHER is what STORY merged into or split from.
POSITION, KIND, STORY, OTHER = range(4)


class Clustering(NamedTuple):
    """What a clusterer did with a run of documents. Slots are below `stories.max_stories`.

    A document put in a free slot founds a story. A slot freed at position p can be used from p + 1.
    """

    slot: np.ndarray  # int64 per document
    runner_up: np.ndarray  # int64: the other slot that would have taken it, or nearly; else NONE
    weight: np.ndarray  # float64: its robust weight, in (0, 1]
    scale: np.ndarray  # float64: its story's σ² afterwards, above 0
    density: np.ndarray  # float64: its story's δ afterwards
    events: np.ndarray  # MERGED and ENDED only, by slot


class Run(NamedTuple):
    """The same documents by story number, which is never used twice in a feed."""

    story: np.ndarray  # int64 per document, as on arrival
    clock: np.ndarray  # int64 per document: the newest event time so far, in microseconds
    events: np.ndarray  # every kind, by story number


class Stateful(Protocol):
    """A part whose state is stored between batches. A new part is made, then given its arrays."""

    def to_arrays(self) -> Arrays: ...
    def restore(self, arrays: Arrays) -> None: ...
