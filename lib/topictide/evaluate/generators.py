"""Labelled streams of points: the drifting radial basis function (RBF) streams of the thesis, 3.3.2.2."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from topictide.columns import TIMESTAMP

NOISE = -1
STEP = 10  # points drawn between two moves of the centres
DRIFT = 0.01  # the distance that a centre covers in `speed` points
SPLIT_RADII = 4  # how far a new cluster leaves its parent


class PointStream(NamedTuple):
    points: np.ndarray  # float64[length, dimensions]
    labels: np.ndarray  # the cluster of each point when it was drawn, or NOISE
    events: list[tuple[int, str, int, int]]  # first point, "merged" or "split", cluster, other cluster

    def documents(self) -> pa.Table:
        """The stream as input to a job: a point a minute from 2020, in the column `vector`."""
        count = len(self.labels)
        times = np.datetime64("2020-01-01", "us") + np.arange(count) * np.timedelta64(1, "m")
        vectors = pa.FixedSizeListArray.from_arrays(self.points.ravel(), self.points.shape[1])
        return pa.table(
            {
                "id": [f"{row:09}" for row in range(count)],
                "timestamp": pa.array(times).cast(TIMESTAMP),
                "text": pa.repeat("point", count),
                "labels": pa.array(
                    [[] if label == NOISE else [str(label)] for label in self.labels], pa.list_(pa.string())
                ),
                "vector": vectors.cast(pa.list_(pa.float64())),
            }
        )


@dataclass
class _Cluster:
    centre: np.ndarray
    heading: np.ndarray
    weight: float


def rbf_stream(
    length: int = 10_000,
    clusters: int = 20,
    dimensions: int = 5,
    radius: float = 0.05,
    noise: float = 0.1,
    *,
    cluster_range: int = 5,
    density_range: float = 0.0,
    speed: int = 500,
    event_every: int = 1000,
    seed: int = 0,
) -> PointStream:
    """Gaussian clusters that drift in the unit cube, with the parameters of Table 3.3.

    A point lies half of `radius` from its centre on average, and a share `noise` of the points is uniform.
    In each span of `event_every` points one cluster slides into its nearest or a new one slides out of
    another, so that their number stays within `cluster_range` of `clusters`. A range of 0 means no events.
    """
    random = np.random.default_rng(seed)

    def heading() -> np.ndarray:
        direction = random.normal(size=dimensions)
        return direction / np.linalg.norm(direction)

    weights = 1 + random.uniform(-density_range, density_range, clusters)
    live = {
        label: _Cluster(random.uniform(radius, 1 - radius, dimensions), heading(), weight)
        for label, weight in enumerate(weights)
    }
    stream = PointStream(np.empty((length, dimensions)), np.empty(length, np.int64), [])
    fewest, most = max(clusters - cluster_range, 1), clusters + cluster_range
    for start in range(0, length, event_every):
        end = min(start + event_every, length)
        kinds = ["merged"] * (len(live) > fewest) + ["split"] * (len(live) < most)
        kind = str(random.choice(kinds)) if start and kinds else None
        chosen = other = int(random.choice(list(live)))
        if kind == "merged":
            other = _nearest(live, chosen)
        elif kind == "split":
            chosen = clusters + len(stream.events)
            live[other].weight /= 2
            live[chosen] = _Cluster(live[other].centre.copy(), heading(), live[other].weight)
            stream.events.append((start, kind, chosen, other))

        for first in range(start, end, STEP):
            rows = slice(first, min(first + STEP, end))
            count = rows.stop - first
            for cluster in live.values():
                _move(cluster, DRIFT * count / speed, radius)
            if kind == "merged":
                live[chosen].centre += (live[other].centre - live[chosen].centre) * count / (end - first)
            elif kind == "split":
                _move(live[chosen], SPLIT_RADII * radius * count / event_every, radius)
            stream.points[rows], stream.labels[rows] = _draw(live, count, radius, random)

        if kind == "merged":
            live[other].weight += live.pop(chosen).weight
            stream.events.append((end, kind, chosen, other))

    noisy = random.random(length) < noise
    stream.points[noisy], stream.labels[noisy] = random.random((noisy.sum(), dimensions)), NOISE
    return stream


def _nearest(live: dict[int, _Cluster], label: int) -> int:
    others = (other for other in live if other != label)
    return min(others, key=lambda other: float(np.linalg.norm(live[other].centre - live[label].centre)))


def _move(cluster: _Cluster, distance: float, margin: float) -> None:
    """Go straight on, and bounce off the walls of the cube."""
    cluster.centre += distance * cluster.heading
    low, high = cluster.centre < margin, cluster.centre > 1 - margin
    cluster.heading[low], cluster.heading[high] = abs(cluster.heading[low]), -abs(cluster.heading[high])


def _draw(
    live: dict[int, _Cluster], count: int, radius: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    centres = np.array([cluster.centre for cluster in live.values()])
    weights = np.array([cluster.weight for cluster in live.values()])
    drawn = random.choice(len(live), count, p=weights / weights.sum())
    spread = radius / 2 / np.sqrt(centres.shape[1])
    return random.normal(centres[drawn], spread), np.array(list(live))[drawn]
