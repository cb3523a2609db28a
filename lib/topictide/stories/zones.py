"""A text story's zone of influence: the outlier test (3.20) and the merge test (3.21) for cosines.

A cosine is weak evidence when it rests on one word or on very few, and the same cosine means more for a story
that is running now than for one that is seldom heard of. So each test sets discounted evidence against a bar
that follows the story's temporal scale.
"""

import math
from typing import NamedTuple

import numpy as np

from topictide.jit import kernel

STORY = np.dtype(
    [
        *((name, np.int64) for name in ("members", "first_seen", "last_seen", "review_at")),
        *((name, np.int64) for name in ("born", "last")),  # by the count of documents
        ("weight", np.float64),  # W
        ("scale", np.float64),  # σ²
        ("gap", np.float64),  # documents between members: the temporal scale
        ("boost", np.float64),  # what a new member is multiplied by, instead of fading the old ones
        ("terms", np.float64),  # over all members
        ("background", np.float64),  # the sum of the cosines of non-members
        ("background_square", np.float64),
        ("inverse_length", np.float64),  # of the centroid
        ("bar", np.float64),  # the outlier test's, before time is allowed for
    ]
)
USUAL_TERMS, USUAL_GAP = 6.0, 100.0  # where the two similarity settings apply as they stand
SHORTEST_GAP = 0.1  # of the usual; no story is so busy that it may take anything
PRIOR_DOCUMENTS, PRIOR_SQUARES = 100.0, 0.1  # of a new story's background


class Rules(NamedTuple):
    min_similarity: float
    merge_similarity: float
    outlier_bound: float
    temporal_scale: float
    patience: float
    adaptive: bool


@kernel
def evidence(dot: float, largest: float) -> float:
    """A dot product, less a part of its largest term."""
    return dot - 0.4 * largest


@kernel
def length_credit(terms: float) -> float:
    """Cosines of long documents are lower, and vary less by chance."""
    return (terms / USUAL_TERMS) ** 0.3


@kernel
def joining_bar(story: np.void, rules: Rules) -> float:
    """A young story's centroid is uncertain, so it asks for more."""
    return rules.min_similarity * (1 + 0.8 / story["members"]) * story["members"] ** 0.02


@kernel
def remoteness(gap: float, idle: float) -> float:
    """Distance in time, in place of 3.4: the expected wait for a member, against a usual story's."""
    return (gap + 0.5 * idle) / USUAL_GAP + SHORTEST_GAP


@kernel
def joining_margin(story: np.void, found: float, now: int) -> float:
    """A document's evidence over the story's bar. It is an outlier below 1."""
    return found / (story["bar"] * remoteness(story["gap"], now - story["last"]) ** 0.15)


@kernel
def least_margin_evidence(story: np.void) -> float:
    """Below this no margin reaches 1, whatever the time."""
    return story["bar"] * SHORTEST_GAP**0.15


@kernel
def attraction(story: np.void, margin: float) -> float:
    return margin * story["weight"] ** 0.1


@kernel
def stands_out(story: np.void, cosine: float, now: int, rules: Rules) -> bool:
    """Chebyshev's bound (3.15), turned round: a member must be an outlier among the story's non-members."""
    others = max(now - story["born"] - story["members"], 0) + PRIOR_DOCUMENTS
    mean = story["background"] / others
    variance = max((story["background_square"] + PRIOR_SQUARES) / others - mean * mean, 0.0)
    return cosine - mean >= rules.outlier_bound * math.sqrt(variance)


@kernel
def merging_margin(story: np.void, other: np.void, found: float, now: int, rules: Rules) -> float:
    """Two stories' evidence over their bar. They merge from 1."""
    smaller = min(story["members"], other["members"])
    terms = (story["terms"] + other["terms"]) / (story["members"] + other["members"])
    apart = remoteness(max(story["gap"], other["gap"]), now - other["last"])
    return found / (rules.merge_similarity * smaller**-0.05 * (terms / USUAL_TERMS) ** -0.1 * apart**0.1)
