"""What the quality on RBF streams depends on: the thesis's 3.3.3, on a smaller grid."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.quality.points import assign
from benchmarks.quality.table import Table, figure
from topictide.config import Changes
from topictide.evaluate.generators import PointStream, rbf_stream
from topictide.evaluate.incidence import codes
from topictide.evaluate.periods import PERIODS, stream_scores
from topictide.evaluate.scores import average
from topictide.evaluate.separation import separation

LENGTH = 2000
STREAMS: dict[str, tuple] = {
    "clusters": (20, 60),
    "dimensions": (2, 10),
    "radius": (0.05, 0.1),
    "noise": (0, 0.1),
    "density_range": (0, 0.1),
    "event_every": (100, 1000),
}
SETTINGS: dict[str, tuple] = {
    "stories.max_stories": (20, 1000),
    "vectors.initial_scale": (0.05, None),
    "vectors.temporal_scale": (250, 2000),
    "vectors.outlier_bound": (3, 7),
    "vectors.merge_bound": (0.5, 2),
    "vectors.maturity": (100, 1000),
}
SCORES = {
    "f1": "F1",
    "v_measure": "V-measure",
    "silhouette": "Silhouette",
    "davies_bouldin": "Davies-Bouldin",
}


def run(_corpora: Path) -> Iterator[Table]:
    by_stream = pd.DataFrame(
        shape | _score(rbf_stream(LENGTH, **shape, seed=seed), {})
        for seed, shape in enumerate(_grid(STREAMS))
    )
    yield f"ANOVA over {len(by_stream)} streams, at the defaults: p (η²)", _anova(by_stream, STREAMS)

    streams = [rbf_stream(LENGTH, dimensions=dimensions, event_every=500) for dimensions in (2, 10)]
    by_setting = pd.DataFrame(
        {name: str(value) for name, value in changes.items()}
        | average([_score(stream, changes) for stream in streams])
        for changes in _grid(SETTINGS)
    )
    yield f"ANOVA over {len(by_setting)} settings, on two streams: p (η²)", _anova(by_setting, SETTINGS)

    front = _pareto_front(by_setting.round(3).drop_duplicates(["f1", "silhouette"], keep="last"))
    rows = [
        {f"`{name.partition('.')[2]}`": row[name] for name in SETTINGS}
        | {SCORES[name]: figure(row[name]) for name in ("f1", "silhouette")}
        for row in front.to_dict("records")
    ]
    yield "The settings on the Pareto front of F1 and silhouette", rows


def _grid(factors: dict[str, tuple]) -> list[dict[str, Any]]:
    return [dict(zip(factors, values, strict=True)) for values in product(*factors.values())]


def _score(stream: PointStream, changes: Changes) -> dict[str, float]:
    """The separation is that of the stream's last tenth."""
    stories, last = codes(assign(stream, changes)), slice(-LENGTH // PERIODS, None)
    return stream_scores(stories, stream.labels) | separation(stream.points[last], stories[last])


def _anova(runs: pd.DataFrame, factors: dict[str, tuple]) -> list[dict[str, object]]:
    """One-way, which suits a full grid. η² is the share of a score's variance that the factor explains."""
    rows = []
    for factor, levels in factors.items():
        row: dict[str, object] = {"Factor": f"`{factor}`", "Levels": ", ".join(map(str, levels))}
        for name, heading in SCORES.items():
            groups = runs.dropna(subset=name).groupby(factor)[name]
            explained = groups.transform("mean").var() / runs[name].var()
            row[heading] = (
                f"{figure(stats.f_oneway(*(values for _, values in groups)).pvalue)} ({figure(explained, 2)})"
            )
        rows.append(row)
    return rows


def _pareto_front(runs: pd.DataFrame) -> pd.DataFrame:
    runs = runs.sort_values(["f1", "silhouette"], ascending=False)
    return runs[runs["silhouette"] > runs["silhouette"].cummax().shift(fill_value=-np.inf)]
