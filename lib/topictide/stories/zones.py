"""A text story's zone of influence: the outlier test (3.20) and the merge test (3.21) for cosines.

A cosine is weak evidence when it rests on one word, and the same cosine means more for a story that is
running now than for one seldom heard of. So each test sets discounted evidence against the story's own bar.
"""

import math
from typing import NamedTuple

import numpy as np

from topictide.stories.compiled import small_step

STORY = np.dtype(
    [
        ("bar", np.float64),  # the outlier test's, before time is allowed for
        ("background", np.float64),  # the sum of the cosines of non-members that came anywhere near
        ("background_square", np.float64),
        *((name, np.int64) for name in ("members", "first_seen", "last_seen", "review_at")),
        *((name, np.int64) for name in ("born", "last")),  # by the count of documents
        ("weight", np.float64),  # W
        ("scale", np.float64),  # σ²
        ("gap", np.float64),  # documents between members: the temporal scale
        ("boost", np.float64),  # what a new member is multiplied by, instead of fading the old ones
        ("reach", np.float64),  # members, counted more than once if they go back a long way
        ("terms", np.float64),  # over all members
    ]
)
ONE_WORD_DISCOUNT = 0.45
SHORT_TEXT = 6.0  # terms
USUAL_GAP = 100.0  # where min_similarity applies as it stands
BUSIEST_GAP = 12.0  # a story that takes more of the feed than this is likely to be a catch-all
LEAST_REMOTENESS = (2 * BUSIEST_GAP / USUAL_GAP) ** 0.25
SPRAWL = 2000.0  # the reach around which a story must be tight to grow further
PRIOR_DOCUMENTS, PRIOR_SQUARES = 100.0, 0.1  # of a new story's background


class Rules(NamedTuple):
    min_similarity: float
    merge_similarity: float
    outlier_bound: float
    temporal_scale: float
    patience: float
    adaptive: bool


@small_step
def evidence(dot: float, largest: float) -> float:
    """A dot product, less a part of its largest term."""
    return dot - ONE_WORD_DISCOUNT * largest


@small_step
def reach(story: np.void, unit: float, rules: Rules) -> float:
    """A large story that has also run for long has had the most chance to drift into a catch-all."""
    age = (float(story["last_seen"]) - float(story["first_seen"])) / (3 * rules.patience * unit)
    return story["members"] * (1 + min(age * age, 2.0))


@small_step
def _sprawl(extent: float) -> float:
    return extent * extent / (extent * extent + SPRAWL * SPRAWL)


@small_step
def joining_bar(story: np.void, rules: Rules) -> float:
    """Higher for a young story, whose centroid is uncertain, and for a huge one, whose centroid is broad."""
    return rules.min_similarity * (1 + 0.8 / story["members"]) * (1 + 1.5 * _sprawl(story["reach"]))


@small_step
def joining_margin(story: np.void, found: float, now: int) -> float:
    """Evidence over the story's bar; below 1 is an outlier.

    Distance in time, in place of 3.4, is the expected wait for a member beside that of a usual story.
    """
    wait = story["gap"] + (now - story["last"]) / 2
    remoteness = math.sqrt(math.sqrt((wait + BUSIEST_GAP**2 / wait) / USUAL_GAP))
    return found / (story["bar"] * remoteness)


@small_step
def attraction(story: np.void, margin: float) -> float:
    """Of two stories that fit about equally, the smaller is the more specific."""
    return margin * story["weight"] ** -0.1


@small_step
def stands_out(story: np.void, cosine: float, now: int, rules: Rules) -> bool:
    """Chebyshev's bound (3.15), turned round: a member must be an outlier among the story's non-members."""
    others = max(now - story["born"] - story["members"], 0) + PRIOR_DOCUMENTS
    mean = story["background"] / others
    variance = max((story["background_square"] + PRIOR_SQUARES) / others - mean * mean, 0.0)
    return cosine - mean >= rules.outlier_bound * math.sqrt(variance)


@small_step
def merging_bar(story: np.void, other: np.void, rules: Rules) -> float:
    """Lower for long documents, whose cosines vary less by chance."""
    members = float(story["members"] + other["members"])
    terms = (story["terms"] + other["terms"]) / members
    return rules.merge_similarity * (1 + 0.5 * _sprawl(story["reach"] + other["reach"])) / (1 + 0.013 * terms)


@small_step
def leniency(infant: np.void) -> float:
    """What an infant's evidence is multiplied by at its second hearing. Short texts had the least to show."""
    return (
        1.6 * math.sqrt(min(SHORT_TEXT * infant["members"] / infant["terms"], 1.0)) / infant["members"] ** 0.3
    )
