"""How much of a crisis a query finds when it starts from one word."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks import ours
from benchmarks.corpora import load
from benchmarks.quality.table import Table, figures
from topictide.config import load_config
from topictide.evaluate.incidence import positions

CRISES = {
    "haiyan": "2013_Typhoon_Yolanda",
    "marathon": "2013_Boston_bombings",
    "bopha": "2012_Typhoon_Pablo",
    "calgary": "2013_Alberta_floods",
    "waco": "2013_West_Texas_explosion",
}


def run(corpora: Path) -> Iterator[Table]:
    tweets = load(corpora, "crisislex_t26")
    scores = {f"`{word}`": [_score(tweets, word, revise) for revise in (False, True)] for word in CRISES}
    scores["Mean"] = np.mean(list(scores.values()), axis=0).tolist()
    rows: list[dict[str, object]] = [
        {"Query": query, "Fixed": figures(fixed, 2), "Reformulated": figures(revised, 2)}
        for query, (fixed, revised) in scores.items()
    ]
    yield "Reformulation on `crisislex_t26`: recall / precision", rows


def _score(tweets: pa.Table, word: str, reformulate: bool) -> list[float]:
    config = load_config(query=word, reformulate=reformulate)
    passed = ours.stories(tweets, config)["story_documents"].filter(pc.field("status") == "assigned")
    found = positions(tweets["id"], passed["doc_id"]) >= 0
    relevant = np.array([CRISES[word] in labels for labels in tweets["labels"].to_pylist()])
    return [found[relevant].mean(), relevant[found].mean()]
