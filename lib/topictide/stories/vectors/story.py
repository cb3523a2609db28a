"""One story of vectors, and how members, time and merges change it (sections 3.2.1 and 3.2.3).

Time is counted in documents. σ² is the mean squared distance of members from the centroid.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.stories.compiled import step

STORY = np.dtype(
    [
        ("members", "i8"),  # 0 in a free slot
        ("born", "i8"),
        ("last", "i8"),  # when its newest member came
        ("weight", "f8"),  # W, as it was then
        ("spread", "f8"),  # σ² as its members alone have it
        ("plain_spread", "f8"),  # the same without robust weights
        ("widest", "f8"),  # the greatest σ² of late
        ("square", "f8"),  # the centroid's squared length, for the cosine rules
        ("time_centroid", "f8"),  # c'
        ("time_scale", "f8"),  # τ²
        ("first_seen", "i8"),  # these two are in event time
        ("last_seen", "i8"),
    ]
)
RHO = math.sqrt(2.0)  # ρ = √(2d), and time has one dimension
PLAIN_MEMORY = 64  # members


class Rules(NamedTuple):
    """The settings in the form that kernels take."""

    cosine: bool
    constant_forgetting: bool
    initial_scale: float  # σ₀², or 0 to learn it
    outlier_bound: float
    merge_bound: float
    min_similarity: float
    merge_similarity: float
    temporal_scale: float
    memory: float
    maturity: int
    min_density: float
    patience: float


@kernel(fastmath={"reassoc", "contract"})
def squared_distance(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for axis in range(len(first)):
        total += (first[axis] - second[axis]) ** 2
    return total


@step
def density(story: Any, now: int, rules: Rules) -> float:
    """W × f, where f is what equation 3.4 has lost since the last member; for RINO-Streams, equation 3.2."""
    if rules.constant_forgetting:
        return story.weight * math.exp((story.last - now) / rules.temporal_scale)
    growth = (now - story.time_centroid) ** 2 - (story.last - story.time_centroid) ** 2
    return story.weight * math.exp(-growth / (RHO * max(story.time_scale, rules.temporal_scale**2)))


@step
def evidence(story: Any) -> float:
    """The weight behind a story's spread. Its founder alone says nothing of it."""
    return max(story.weight - 1.0, 0.0)


@step
def move(story: Any, centroid: np.ndarray, target: np.ndarray, rate: float) -> None:
    square = 0.0
    for axis in range(len(centroid)):
        centroid[axis] += rate * (target[axis] - centroid[axis])
        square += centroid[axis] ** 2
    story.square = square


@step
def found(story: Any, centroid: np.ndarray, vector: np.ndarray, now: int, time: int) -> None:
    """Lines 5 to 10 of Algorithm 3.1."""
    story.members, story.born, story.last, story.first_seen, story.last_seen = 1, now, now, time, time
    story.weight, story.time_centroid, story.time_scale = 1.0, now, 0.0
    story.spread = story.plain_spread = story.widest = 0.0
    for axis in range(len(vector)):
        centroid[axis] = vector[axis]
    move(story, centroid, vector, 0.0)


@step
def attract(
    story: Any, centroid: np.ndarray, vector: np.ndarray, weight: float, spread: float, rules: Rules
) -> None:
    """Equations 3.10 and 3.12. `spread` is this vector's estimate of σ²."""
    move(story, centroid, vector, weight / (min(story.weight, rules.memory) + weight))
    story.spread += (spread - story.spread) * weight / (min(evidence(story), rules.memory) + weight)


@step
def admit(story: Any, weight: float, residual: float, scale: float, now: int, time: int) -> None:
    """Equations 3.5, 3.11 and 3.13, for a story whose weight has been faded to `now`."""
    rate, lag = weight / (story.weight + weight), now - story.time_centroid
    story.time_scale += rate * (lag * lag - story.time_scale)
    story.time_centroid += rate * lag
    story.weight += weight
    story.plain_spread += (residual - story.plain_spread) / min(story.members, PLAIN_MEMORY)
    story.widest = max(scale, 0.995 * story.widest)
    story.members += 1
    story.last, story.last_seen = now, time


@step
def absorb(
    story: Any, centroid: np.ndarray, other: Any, other_centroid: np.ndarray, now: int, rules: Rules
) -> None:
    """Equations 3.22 to 3.24. The distance between the centroids adds to the scale."""
    story.weight, other.weight = density(story, now, rules), density(other, now, rules)
    rate = other.weight / (story.weight + other.weight)
    distance = squared_distance(centroid, other_centroid)
    between = rate * story.weight * distance
    within = story.spread * evidence(story) + other.spread * evidence(other)
    story.spread = (within + between) / (evidence(story) + evidence(other) + 1.0)
    story.plain_spread += rate * (other.plain_spread - story.plain_spread + (1.0 - rate) * distance)
    move(story, centroid, other_centroid, rate)
    story.time_centroid += rate * (other.time_centroid - story.time_centroid)
    story.time_scale += rate * (other.time_scale - story.time_scale)
    story.weight += other.weight
    story.members += other.members
    story.born, story.last = min(story.born, other.born), now
    story.first_seen = min(story.first_seen, other.first_seen)
    story.last_seen = max(story.last_seen, other.last_seen)
    other.members = 0
