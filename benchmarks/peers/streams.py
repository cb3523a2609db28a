"""river's stream clusterers: TextClust for text; CluStream, DenStream and STREAMKMeans for points."""

from collections import Counter
from typing import Any

import numpy as np
from river import cluster
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import pairwise_distances_argmin

from topictide.evaluate.periods import PERIODS


class _RecordingTextClust(cluster.TextClust):
    """Notes where each document goes and what merges, which spares it a second search per document."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.chosen = -1
        self.merged_into: dict[int, int] = {}

    def _get_closest_mc(self, mc: Any, idf: Any, distance: Any) -> tuple[int | None, float]:
        closest, gap = super()._get_closest_mc(mc, idf, distance)
        self.chosen = mc.id if closest is None else closest
        return closest, gap

    def _mergemicroclusters(self) -> None:
        before = list(self.micro_clusters.values())
        super()._mergemicroclusters()
        self.merged_into |= {absorbed: micro.id for micro in before for absorbed in micro.merged_ids}


def textclust(texts: list[str], **options: Any) -> np.ndarray:
    """Each document's micro-cluster after all merges, or -1."""
    words = CountVectorizer(stop_words="english").build_analyzer()
    model = _RecordingTextClust(real_time_fading=False, **options)
    assigned = []
    for text in texts:
        model.chosen = -1
        model.learn_one(dict(Counter(words(text))))
        assigned.append(model.chosen)

    def survivor(micro: int) -> int:
        while micro in model.merged_into:
            micro = model.merged_into[micro]
        return micro

    return np.array([survivor(micro) for micro in assigned])


def point_settings(points: np.ndarray, clusters: int) -> dict[str, list[dict[str, Any]]]:
    """The settings tried for each clusterer. Those that need the number of clusters get the true one."""
    start = {"mu": float(points.mean()), "sigma": float(points.std()), "seed": 0}
    micro = {"n_macro_clusters": clusters, "max_micro_clusters": 2 * clusters, **start}
    return {
        "CluStream": [{**micro, "halflife": halflife} for halflife in (0.5, 0.9)],
        "DenStream": [
            {"epsilon": epsilon, "decaying_factor": 0.1, "n_samples_init": 100}
            for epsilon in (0.02, 0.05, 0.1)
        ],
        "STREAMKMeans": [
            {"n_clusters": clusters, "chunk_size": size, "halflife": halflife, **start}
            for size, halflife in ((10, 0.5), (100, 0.5), (100, 0.9))
        ],
    }


def cluster_points(name: str, points: np.ndarray, **options: Any) -> np.ndarray:
    """As in the thesis: after each tenth of the stream, its points go to the model's nearest centre."""
    model = getattr(cluster, name)(**options)
    assigned = []
    for period in np.array_split(points, PERIODS):
        for point in period.tolist():
            model.learn_one(dict(enumerate(point)))
        model.predict_one(dict(enumerate(point)))  # DenStream forms its clusters when asked
        centres = [[centre[axis] for axis in range(len(point))] for centre in model.centers.values()]
        assigned.append(pairwise_distances_argmin(period, centres) if centres else np.full(len(period), -1))
    return np.concatenate(assigned)
