"""The steps that a batch is replayed by."""

import numpy as np

from topictide.stories.contracts import KIND, NONE, OTHER, POSITION, STORY
from topictide.stories.subtopics.buffers import Buffers
from topictide.stories.subtopics.replay import ARRIVE, CARRY, PREVIEW, Steps
from topictide.stories.subtopics.shelf import Shelf

PREVIEW_DOCUMENTS = 1000  # that previews may train on, beside one for each document of the batch
STALE = 0.25  # a story whose rows miss this share of it gets new ones whatever the cost


def in_order(owners: np.ndarray, carried: int, events: np.ndarray) -> tuple[Steps, np.ndarray]:
    """The buffered documents, then the batch's documents and events. Also their positions in the batch."""
    documents = np.flatnonzero(owners != NONE)
    positions = np.concatenate([documents - carried, events[:, POSITION]])
    order = np.argsort(positions, kind="stable")
    columns = (
        (np.where(documents < carried, CARRY, ARRIVE), events[:, KIND]),
        (owners[documents], events[:, STORY]),
        (documents, events[:, OTHER]),
    )
    return Steps(*(np.concatenate(parts)[order] for parts in columns)), np.maximum(positions[order], 0)


def previews(buffers: Buffers, shelf: Shelf, batch_size: int, min_documents: int) -> Steps:
    """The stories that get provisional rows: those changed, the stalest first, while the budget lasts.

    In a busy feed one more document is not worth training a large story again. It waits for a later batch.
    """
    learnt = np.bincount(shelf.places["story"], shelf.places["documents"], len(buffers.size))
    sizes = buffers.size + learnt[: len(buffers.size)]
    changed = np.flatnonzero((buffers.unreported > 0) & (sizes >= min_documents))
    staleness = buffers.unreported[changed] / sizes[changed]
    order = np.argsort(-staleness, kind="stable")
    affordable = np.cumsum(buffers.size[changed[order]]) <= PREVIEW_DOCUMENTS + batch_size
    stories = np.sort(changed[order][affordable | (staleness[order] >= STALE)])
    return Steps(np.full_like(stories, PREVIEW), stories, np.full_like(stories, NONE))
