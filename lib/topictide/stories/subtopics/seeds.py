"""Where new subtopics start. Random starts make near copies of one another on a few short documents."""

import math

import numpy as np

from topictide.jit import kernel
from topictide.stories.subtopics.bags import Bags


@kernel
def seed(bags: Bags, counts: np.ndarray, vacant: np.ndarray) -> np.ndarray:
    """Term counts of the documents that each topic claims by its anchor, a term that sets them apart."""
    offsets, terms, repeats = bags
    documents = len(offsets) - 1
    unclaimed, rarity = np.zeros(len(counts)), np.zeros(len(counts))
    for at in range(offsets[documents]):
        unclaimed[terms[at]] += 1.0
    for term in range(len(counts)):
        if unclaimed[term] > 0:
            rarity[term] = math.log((documents + 1) / unclaimed[term])
    claimed = np.zeros(documents, np.int32)
    seeds = np.zeros(counts.shape)
    for new in (False, True):
        for topic in range(len(vacant)):
            if vacant[topic] != new:
                continue
            anchor, best = -1, 0.0
            for term in range(len(counts)):
                score = rarity[term] * (unclaimed[term] if new else counts[term, topic])
                if score > best:
                    anchor, best = term, score
            for document in range(documents):
                holds = False
                for at in range(offsets[document], offsets[document + 1]):
                    holds |= terms[at] == anchor
                if holds and not claimed[document]:
                    claimed[document] = 1
                    for at in range(offsets[document], offsets[document + 1]):
                        unclaimed[terms[at]] -= 1.0
                        seeds[terms[at], topic] += repeats[at]
    return seeds
