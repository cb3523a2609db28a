"""What the stream's own vectors say about its scales, so that none has to be set.

σ₀² is the largest of three cautious estimates, since pieces of a cluster can merge later but clusters that
were run together stay so.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.stories.compiled import step
from topictide.stories.vectors.story import Rules, squared_distance

SCALES = np.dtype(
    [
        ("seen", "i8"),
        ("offered", "i8"),  # to `sample` and `latest`, since they were last emptied
        ("initial", "f8"),  # σ₀²
        ("dimension", "f8"),  # d: how many axes carry the variance
        ("background", "f8"),  # the similarity of unrelated unit vectors
    ]
)
SAMPLE, RECENT = 64, 256
HORIZON = 100_000  # the sample stands for about this many documents
REFRESH = 32
BINS = 1400  # of squared distance, two to a doubling, with 1 in the middle
CELLS, CELL_SHARE = 200.0, 0.1
LEAST_SCALE = 1e-100


class Survey(NamedTuple):
    scales: np.ndarray  # one record
    sample: np.ndarray  # SAMPLE vectors, a reservoir
    latest: np.ndarray  # the SAMPLE last vectors
    pairs: np.ndarray  # a fading histogram of each vector's distances to those
    nearest: np.ndarray  # for the RECENT last vectors, the squared distance to the nearest story


def new_survey(dimension: int) -> Survey:
    sample, latest = np.zeros((2, SAMPLE, dimension))
    return Survey(np.zeros(1, SCALES), sample, latest, np.zeros(BINS), np.zeros(RECENT))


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
    return _quantile(
        distances, 0.75 if len(sample) >= 12 else 0.25
    )  # of fewer, one wild value is in too many


@kernel
def _dimension(sample: np.ndarray, far: float) -> float:
    """The participation ratio of the axes' variances, which constant columns and wild values leave alone."""
    variances, total, squares = np.zeros(sample.shape[1]), 0.0, 0.0
    for at in range(len(sample)):
        if squared_distance(sample[at], sample[at - 1]) <= 10.0 * far:
            for axis in range(len(variances)):
                variances[axis] += (sample[at, axis] - sample[at - 1, axis]) ** 2
    for variance in variances:
        total += variance
        squares += variance * variance
    return total * total / squares if squares > 0.0 else 1.0


@step
def _cell_scale(far: float, dimension: float) -> float:
    """A part of a cell, were the data's extent cut into CELLS. It is there from the second vector on."""
    return CELL_SHARE * far / 2.0 * CELLS ** (-2.0 / dimension)


@kernel
def _knee_scale(pairs: np.ndarray) -> float:
    """The scale of clusters of up to three dimensions, where a nearest neighbour is far closer; or 0.

    Inside a cluster the pairs within a radius grow with its volume. They fall behind at the cluster's edge.
    """
    within, total = np.empty(BINS), 0.0
    for at in range(BINS):
        total += pairs[at]
        within[at] = total
    start = 0
    while start < BINS - 7 and within[start] <= 0.003 * total:
        start += 1
    if not within[start]:
        return 0.0
    dimension = round(math.log2(within[start + 4] / within[start]))
    growth, peak = 2.0 ** (dimension / 4.0), 0.0  # of volume, from bin to bin
    for at in range(start, BINS - 6 if 1 <= dimension <= 3 else start):
        peak = max(peak * growth, within[at] - math.sqrt(within[at]))  # less its chance error
        if within[at] < 0.8 * peak:
            # Around a Gaussian, the density of pairs is down to a third six bins on. Where it falls
            # less, clusters overlap and the knee comes late.
            clear = min(1.0, 0.35 * growth**6 * within[at] / within[at + 6])
            return 0.75 * clear**6 * 2.0 ** ((at + 0.5 - BINS // 2) / 2.0)
    return 0.0


@step
def _record(survey: Survey, vector: np.ndarray, cosine: bool) -> None:
    offered = survey.scales[0].offered
    survey.scales[0].offered += 1
    for at in range(0 if cosine else min(offered, SAMPLE)):
        distance = squared_distance(vector, survey.latest[at])
        if distance > LEAST_SCALE:
            survey.pairs[min(int(BINS // 2 + 2.0 * math.log2(distance)), BINS - 1)] += 1.0
    draw = offered * 0x2545F4914F6CDD1D >> 24 & 0xFFFFFFFF
    place = offered if offered < SAMPLE else draw % min(offered, HORIZON)
    for axis in range(len(vector)):
        survey.latest[offered % SAMPLE, axis] = vector[axis]
        if place < SAMPLE:
            survey.sample[place, axis] = vector[axis]


@kernel
def observe(survey: Survey, vector: np.ndarray, rules: Rules) -> Any:
    """Take in a vector, and return the scales to judge it by."""
    _record(survey, vector, rules.cosine)
    scales, seen = survey.scales[0], survey.scales[0].seen
    scales.seen += 1
    if scales.offered >= min(scales.seen, SAMPLE) and (seen < SAMPLE or seen % REFRESH == 0):
        sample = survey.sample[: min(scales.seen, SAMPLE)]
        far = _far_distance(sample)
        scales.background, scales.dimension = min(max(1.0 - far / 2.0, 0.0), 0.99), _dimension(sample, far)
        initial = max(_cell_scale(far, scales.dimension), LEAST_SCALE)
        if seen >= RECENT // 2:  # earlier, most vectors have no story to be near
            initial = max(initial, _quantile(survey.nearest[: min(seen, RECENT)], 0.25))
        if seen >= RECENT:
            knee = _knee_scale(survey.pairs)
            if knee <= far / 2.0:  # a wider one is the edge of evenly filled data, not of a cluster
                initial = max(initial, knee)
            for at in range(BINS):
                survey.pairs[at] *= 0.97 if survey.pairs[at] > 1e-3 else 0.0
        scales.initial = rules.initial_scale if rules.initial_scale else initial
    return scales
