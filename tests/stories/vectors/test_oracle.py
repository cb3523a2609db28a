"""The Euclidean kernel beside Algorithm 3.1, repairs included, in plain NumPy."""

from dataclasses import dataclass
from math import exp, log, sqrt

import numpy as np
import pyarrow as pa
import pytest

from topictide.config import load_config
from topictide.stories.contracts import ENDED, MERGED, NONE
from topictide.stories.vectors.clusterer import VectorClusterer, rules_for
from topictide.stories.vectors.survey import new_survey, observe

INITIAL, TAU, MATURITY, MEMORY = 0.3**2, 60.0, 40, 12.0


@dataclass
class Cluster:
    centroid: np.ndarray
    born: int
    last: int
    time_centroid: float
    time_scale: float = 0.0
    members: int = 1
    weight: float = 1.0
    spread: float = 0.0
    plain_spread: float = 0.0

    @property
    def evidence(self):
        return max(self.weight - 1, 0)

    @property
    def scale(self):
        spread = min(self.spread, 1.2 * self.plain_spread)
        return max((20 * INITIAL + self.evidence * spread) / (20 + self.evidence), 0.3 * INITIAL)

    def distance(self, point):
        return float(((point - self.centroid) ** 2).sum())

    def residual(self, point):
        return self.distance(point) / (1 + 1 / self.members)


class Oracle:
    def __init__(self, constant):
        self.constant, self.clusters, self.events = constant, {}, []

    def density(self, cluster):
        if self.constant:
            return cluster.weight * exp(-(self.now - cluster.last) / TAU)
        width = sqrt(2) * max(cluster.time_scale, TAU**2)
        now, then = (exp(-((time - cluster.time_centroid) ** 2) / width) for time in (self.now, cluster.last))
        return cluster.weight * now / then

    def height(self, cluster, point):
        exponent = cluster.distance(point) / cluster.scale + log(cluster.scale)
        return log(self.density(cluster)) - self.dimension / 2 * exponent

    def take(self, now, point, dimension):
        self.now, self.dimension, self.zone = now, dimension, 1 + 6.5 * sqrt(2 / dimension)
        ratios = {slot: each.residual(point) / each.scale for slot, each in sorted(self.clusters.items())}
        holding = [slot for slot in ratios if ratios[slot] <= self.zone]
        if holding:
            winner = kept = max(holding, key=lambda slot: self.height(self.clusters[slot], point))
            for slot in holding:
                self.update(self.clusters[slot], point, slot == winner)
            for slot in ratios:
                if slot != winner and ratios[slot] <= 4 * self.zone and self.compatible(kept, slot):
                    kept = self.merge(kept, slot)
        else:
            winner = min(set(range(len(self.clusters) + 1)) - set(self.clusters))
            self.clusters[winner] = Cluster(point, now, now, now)
        for slot, each in sorted(self.clusters.items()):
            if now % 32 == 0 and now - each.born > MATURITY and self.density(each) < 0.5:
                self.events.append([now, ENDED, slot, NONE])
                del self.clusters[slot]
        return winner

    def update(self, cluster, point, wins):
        bias, residual = 1 + 4 / self.dimension, cluster.residual(point)
        weight = exp(-2 * residual / cluster.scale) * bias ** (self.dimension / 2)
        if wins:
            cluster.weight = self.density(cluster)
        cluster.centroid = np.average([cluster.centroid, point], 0, [min(cluster.weight, MEMORY), weight])
        cluster.spread = np.average(
            [cluster.spread, bias * residual], 0, [min(cluster.evidence, MEMORY), weight]
        )
        if wins:
            cluster.plain_spread += (residual - cluster.plain_spread) / min(cluster.members, 64)
            shares, lag = [cluster.weight, weight], self.now - cluster.time_centroid
            cluster.time_scale = np.average([cluster.time_scale, lag**2], 0, shares)
            cluster.time_centroid = np.average([cluster.time_centroid, self.now], 0, shares)
            cluster.weight, cluster.members, cluster.last = sum(shares), cluster.members + 1, self.now

    def compatible(self, slot, other):
        one, two = self.clusters[slot], self.clusters[other]
        distance, error = one.distance(two.centroid), self.zone * (1 / one.members + 1 / two.members)
        bump = self.height(two, two.centroid) < self.height(one, two.centroid) + 0.8
        starved = self.now - two.last > 8 * (two.last - two.born + 1) / two.members
        if distance <= max(1, error) * min(one.scale, two.scale):
            return True
        if one.weight > two.weight:
            return bump and distance <= self.zone * one.scale
        return starved and two.members > one.members and distance <= self.zone * two.scale

    def merge(self, *slots):
        kept, gone = sorted(slots, key=lambda slot: (-self.clusters[slot].members, self.clusters[slot].born))
        one, two = self.clusters[kept], self.clusters.pop(gone)
        shares = one.weight, two.weight = self.density(one), self.density(two)
        between = one.distance(two.centroid) / (1 / one.weight + 1 / two.weight)
        within = one.spread * one.evidence + two.spread * two.evidence
        one.spread = (within + between) / (one.evidence + two.evidence + 1)
        one.plain_spread = np.average([one.plain_spread, two.plain_spread], 0, shares) + between / sum(shares)
        for name in ("centroid", "time_centroid", "time_scale"):
            setattr(one, name, np.average([getattr(one, name), getattr(two, name)], 0, shares))
        one.weight, one.members = sum(shares), one.members + two.members
        one.born, one.last = min(one.born, two.born), self.now
        self.events.append([self.now, MERGED, gone, kept])
        return kept


@pytest.mark.parametrize("forgetting", ["adaptive", "constant"])
@pytest.mark.parametrize("dimension", [1, 2, 6])
def test_the_kernel_equals_the_oracle(dimension, forgetting):
    random = np.random.default_rng(dimension)
    centres = random.uniform(0, 20, (6, dimension))
    labels = (np.arange(600) // 150 + random.integers(0, 3, 600)) % 6
    points = random.normal(centres[labels], 0.6 / sqrt(dimension))
    points[::15] = random.uniform(0, 20, (40, dimension))
    vectors = {"initial_scale": sqrt(INITIAL), "temporal_scale": TAU, "maturity": MATURITY}
    config = load_config(stories={"forgetting": forgetting}, vectors=vectors)
    clusterer = VectorClusterer(config)
    found = clusterer.cluster(pa.array(points.tolist()), np.zeros(600, np.int64))

    oracle, survey = Oracle(forgetting == "constant"), new_survey(dimension)
    rules = rules_for(config, dimension)
    slots = [
        oracle.take(now, point, observe(survey, point, rules)["dimension"])
        for now, point in enumerate(points)
    ]
    assert found.slot.tolist() == slots
    assert found.events.tolist() == oracle.events
    assert {MERGED, ENDED} == set(found.events[:, 1])
    for slot, cluster in oracle.clusters.items():
        assert clusterer.centroids[slot] == pytest.approx(cluster.centroid)
        for name in ("weight", "spread", "time_centroid", "time_scale"):
            assert clusterer.records[name][slot] == pytest.approx(getattr(cluster, name))
