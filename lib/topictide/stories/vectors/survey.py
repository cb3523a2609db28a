"""What the stream's own vectors say about its scales, so that none has to be set."""

from typing import Any, NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.stories.vectors.story import Rules, squared_distance

SCALES = np.dtype(
    [
        ("seen", "i8"),
        ("offered", "i8"),  # to the sample, since it was last emptied
        ("initial", "f8"),  # σ₀²
        ("dimension", "f8"),  # d: how many axes carry the variance
        ("background", "f8"),  # the similarity of unrelated unit vectors
    ]
)
SAMPLE, RECENT = 64, 256
HORIZON = 100_000  # the sample stands for about this many documents
REFRESH = 32
# A new story's radius is at least about half of that of a cell, were the data's extent cut into 200 cells.
CELLS, CELL_SHARE = 200.0, 0.2
LEAST_SCALE = 1e-100


class Survey(NamedTuple):
    scales: np.ndarray  # one record
    sample: np.ndarray  # SAMPLE vectors, a reservoir
    nearest: np.ndarray  # for the RECENT last vectors, the squared distance to the nearest story


def new_survey(dimension: int) -> Survey:
    return Survey(np.zeros(1, SCALES), np.zeros((SAMPLE, dimension)), np.zeros(RECENT))


@kernel
def _quantile(values: np.ndarray, share: float) -> float:
    return np.sort(values)[int(share * len(values))]


@kernel
def _far_distance(sample: np.ndarray) -> float:
    """The squared distance of unrelated vectors: an upper quartile, as many pairs may share a story."""
    distances = np.empty(3 * len(sample))
    for at in range(len(distances)):
        first, lag = at // 3, 1 + at % 3 * len(sample) // 5
        distances[at] = squared_distance(sample[first], sample[(first + lag) % len(sample)])
    return _quantile(distances, 0.75)


@kernel
def _dimension(sample: np.ndarray) -> float:
    """The participation ratio of the axes' variances, which constant or padded columns do not raise."""
    total, squares = 0.0, 0.0
    for axis in range(sample.shape[1]):
        mean, variance = 0.0, 0.0
        for vector in sample:
            mean += vector[axis] / len(sample)
        for vector in sample:
            variance += (vector[axis] - mean) ** 2
        total += variance
        squares += variance * variance
    return total * total / squares if squares > 0.0 else 1.0


@kernel
def observe(survey: Survey, vector: np.ndarray, rules: Rules) -> Any:
    """Take in a vector, and return the scales to judge it by."""
    scales = survey.scales[0]
    seen, place = scales.seen, scales.offered
    scales.seen, scales.offered = seen + 1, place + 1
    if place >= SAMPLE:
        place = (place * 0x2545F4914F6CDD1D >> 24 & 0xFFFFFFFF) % min(place, HORIZON)
    if place < SAMPLE:
        for axis in range(len(vector)):
            survey.sample[place, axis] = vector[axis]
    if scales.offered >= min(scales.seen, SAMPLE) and (seen < SAMPLE or seen % REFRESH == 0):
        sample = survey.sample[: min(scales.seen, SAMPLE)]
        far = _far_distance(sample)
        scales.background, scales.dimension = min(max(1.0 - far / 2.0, 0.0), 0.99), _dimension(sample)
        scales.initial = max(CELL_SHARE * far / 2.0 * CELLS ** (-2.0 / scales.dimension), LEAST_SCALE)
        if seen >= RECENT // 2:  # earlier, most vectors have no story to be near
            scales.initial = max(scales.initial, _quantile(survey.nearest[: min(seen, RECENT)], 0.25))
        if rules.initial_scale:
            scales.initial = rules.initial_scale
    return scales
