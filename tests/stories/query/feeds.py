"""A made-up feed about two storms, and a driver for a query."""

import random

import numpy as np
import pyarrow as pa

from topictide.config import Config
from topictide.stories.query.model import Query
from topictide.stories.query.settings import QuerySettings
from topictide.stories.state import decode, encode
from topictide.text.tokenize import tokenize

SUBJECTS = {
    "nadia": "Portwell levee harbour shelters pumps ferry causeway marina",
    "oskar": "Hillcrest landslide valley tunnel orchards railway quarry vineyard",
    "cup": "striker penalty stadium referee league goalkeeper coach trophy",
}


def storm_feed(count, subjects=tuple(SUBJECTS), seed=0):
    """Texts and their subjects. Only two in five posts on a storm name it."""
    rng = random.Random(seed)
    labels = rng.choices(subjects, k=count)
    texts = []
    for label in labels:
        words = rng.sample(SUBJECTS[label].split(), 4) + [f"w{rng.randrange(300)}" for _ in range(3)]
        if label != "cup":
            words += ["storm", label.title()] if rng.random() < 0.4 else ["storm"]
        texts.append(" ".join(words))
    return texts, np.array(labels)


class Driver:
    """Feeds a query in batches, restoring its state before each. Ids, arrivals and times count from 0."""

    def __init__(self, **settings):
        self.config = Config(query=QuerySettings(**settings))
        self.query = Query(self.config)
        self.seen = 0
        self.rows = []

    def state(self):
        return encode({"query": self.query.to_arrays()})

    def feed(self, texts, milestone=False):
        arrays = decode(self.state())["query"]
        self.query = Query(self.config)
        self.query.restore(arrays)
        tokens = tokenize(pa.array(texts), self.config.text)
        admitted = []
        while len(admitted) < len(texts):
            places = np.arange(len(admitted), min(len(texts), len(admitted) + self.query.room()))
            times = self.seen + places
            admitted += self.query.admit(
                tokens.take(places), pa.array(times.astype(str)), times, times
            ).tolist()
            if (row := self.query.revise(milestone, int(times[-1]))) is not None:
                self.rows += row.to_pylist()
        self.seen += len(texts)
        return np.array(admitted)

    @property
    def terms(self):
        return self.rows[-1]["terms"]
