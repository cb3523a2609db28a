"""Where new subtopics start. Random starts make near copies of one another on a few short documents."""

import math

import numpy as np

from topictide.stories.compiled import step
from topictide.stories.contracts import NONE
from topictide.stories.subtopics.bags import Bags
from topictide.stories.subtopics.compiled import routine


@step
def _claim(bags: Bags, anchor: int, topic: int, owners: np.ndarray, unclaimed: np.ndarray) -> None:
    offsets, terms, _ = bags
    for document in range(len(owners)):
        holds = False
        for at in range(offsets[document], offsets[document + 1] if owners[document] == NONE else 0):
            holds |= terms[at] == anchor
        if holds:
            owners[document] = topic
            for at in range(offsets[document], offsets[document + 1]):
                unclaimed[terms[at]] -= 1.0


@routine
def seed(bags: Bags, counts: np.ndarray, vacant: np.ndarray) -> np.ndarray:
    """A first guess at a batch's counts: each topic takes the documents that hold its anchor term.

    The old topics claim theirs first. A vacant one then takes the term that best sets apart some of the
    rest, and stays empty if they have nothing in common.
    """
    offsets, terms, repeats = bags
    owners = np.empty(len(offsets) - 1, np.int32)
    unclaimed, rarity = np.zeros(len(counts)), np.empty(len(counts))
    for document in range(len(owners)):
        owners[document] = NONE
        for at in range(offsets[document], offsets[document + 1]):
            unclaimed[terms[at]] += 1.0
    rarest = math.log(len(owners) + 1)
    for term in range(len(counts)):
        rarity[term] = rarest - math.log(unclaimed[term]) if unclaimed[term] > 1.0 else rarest
    least = 1.0  # of documents for an anchor: two, once the model has a topic
    for new in range(2):
        for topic in range(len(vacant)):
            anchor, best = NONE, 0.0
            for term in range(len(counts) if vacant[topic] == new else 0):
                score = rarity[term] * (unclaimed[term] - 0.9 if new else counts[term, topic])
                if score > best and (not new or unclaimed[term] >= least):
                    anchor, best = term, score
            if anchor != NONE:
                _claim(bags, anchor, topic, owners, unclaimed)
                least = 2.0
    seeds = np.zeros(counts.shape)
    for document in range(len(owners)):
        topic = owners[document]
        for at in range(offsets[document], offsets[document + 1] if topic != NONE else 0):
            seeds[terms[at], topic] += repeats[at]
    return seeds
