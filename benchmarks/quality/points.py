"""Streams of points beside river's clusterers: the thesis's 3.3.4 and 3.3.5.2."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks import ours
from benchmarks.corpora import kdd_cup
from benchmarks.peers import cached
from benchmarks.peers.streams import cluster_points, point_settings
from benchmarks.quality.table import Table, figure, figures
from topictide.config import Changes, amend, load_config
from topictide.evaluate.generators import PointStream, rbf_stream
from topictide.evaluate.incidence import Column
from topictide.evaluate.periods import stream_scores

RINO: Changes = {"stories.forgetting": "constant"}
# Clusters, dimensions, radius and noise, from Table 3.5.
RBF = [
    (20, 2, 0.05, 0),
    (20, 5, 0.1, 0.1),
    (20, 10, 0.05, 0.1),
    (60, 2, 0.05, 0.1),
    (60, 5, 0.05, 0),
    (60, 10, 0.1, 0.1),
]
# The same with the event frequency. The defaults were chosen without these.
UNSEEN_RBF = [
    (20, 2, 0.1, 0.1, 1000),
    (80, 5, 0.1, 0, 100),
    (100, 10, 0.05, 0.1, 1000),
    (80, 2, 0.05, 0, 500),
    (20, 5, 0.05, 0, 100),
    (60, 5, 0.1, 0.1, 1000),
]
KDD_EVERY = 25  # river's clusterers would take hours over the whole
KDD_CLASSES = 23
HEADINGS = {"v_measure": "V-measure", "f1": "F1", "recall": "Recall", "fowlkes_mallows": "Fowlkes-Mallows"}


def assign(stream: PointStream, changes: Changes, file: Path | None = None) -> Column:
    config = load_config(file, vector_column="vector", subtopics={"enabled": False})
    return ours.assign_by_period(stream.documents(), amend(config, changes))


def mean_stream_scores(runs: Sequence[tuple[Column, Column]]) -> dict[str, object]:
    """From pairs of stories and labels."""
    scores = [stream_scores(*run) for run in runs]
    return {heading: figure(np.mean([each[name] for each in scores])) for name, heading in HEADINGS.items()}


def run(corpora: Path) -> Iterator[Table]:
    rbf = [(rbf_stream(5000, *shape, event_every=500, seed=seed), shape[0]) for seed, shape in enumerate(RBF)]
    yield f"Mean of {len(rbf)} RBF streams", _compare(rbf)
    yield (
        "Other RBF streams: V-measure / F1",
        [_unseen(seed, *shape) for seed, shape in enumerate(UNSEEN_RBF, 50)],
    )
    yield (
        f"KDD Cup 99, every {KDD_EVERY}th connection",
        _compare([(kdd_cup(corpora, KDD_EVERY), KDD_CLASSES)]),
    )


def _compare(streams: list[tuple[PointStream, int]]) -> list[dict[str, object]]:
    methods: dict[str, Callable[..., Column]] = {
        "topictide": lambda stream, _: assign(stream, {}),
        "RINO-Streams": lambda stream, _: assign(stream, RINO),
        "`nutakki.toml`": lambda stream, _: assign(stream, {}, ours.CONF / "nutakki.toml"),
    }
    for name in ("CluStream", "DenStream", "STREAMKMeans"):
        methods[name] = lambda stream, clusters, name=name: _tuned(name, stream, clusters)
    methods["DenStream, ε = 0.05 for all"] = lambda stream, clusters: cached(cluster_points)(
        "DenStream", stream.points, **point_settings(stream.points, clusters)["DenStream"][1]
    )
    return [
        {"Method": name}
        | mean_stream_scores([(method(stream, clusters), stream.labels) for stream, clusters in streams])
        for name, method in methods.items()
    ]


def _tuned(name: str, stream: PointStream, clusters: int) -> np.ndarray:
    """At the setting with the best F1 on this very stream."""
    settings = point_settings(stream.points, clusters)[name]
    runs = [cached(cluster_points)(name, stream.points, **options) for options in settings]
    return max(runs, key=lambda run: stream_scores(run, stream.labels)["f1"])


def _unseen(
    seed: int, clusters: int, dimensions: int, radius: float, noise: float, event_every: int
) -> dict[str, object]:
    stream = rbf_stream(5000, clusters, dimensions, radius, noise, event_every=event_every, seed=seed)
    row: dict[str, object] = {
        "Clusters": clusters,
        "Dimensions": dimensions,
        "Radius": radius,
        "Noise": noise,
    }
    for name, found in (
        ("topictide", assign(stream, {})),
        ("DenStream", _tuned("DenStream", stream, clusters)),
    ):
        scores = stream_scores(found, stream.labels)
        row[name] = figures([scores["v_measure"], scores["f1"]])
    return row
