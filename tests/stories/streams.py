"""Generated feeds with planted stories, and a way to run them."""

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from topictide.columns import TIMESTAMP
from topictide.config import Config
from topictide.stories.feed import FeedModel, prepare

MINUTE = 60_000_000
HOUR, DAY = 60 * MINUTE, 1440 * MINUTE
START = 1_600_000_000_000_000 // DAY * DAY

SUBJECTS = {
    "volcano": "volcano eruption lava ash crater magma village evacuation",
    "election": "election ballot senator campaign voter turnout poll candidate",
    "football": "football striker goalkeeper penalty league stadium coach derby",
    "vaccine": "vaccine trial dose immunity clinic virus booster patient",
    "railway": "railway strike union timetable commuter platform driver wage",
}


def configure(**tables):
    return msgspec.convert({"subtopics": {"enabled": False}, **tables}, Config)


def filler(rng, words):
    """Made-up words that hardly ever come twice."""
    return ["".join(letters) for letters in rng.choice(list("bcdfghjklmnpqrtvwxz"), (words, 7))]


def post(rng, subject, words=5):
    """A post on a subject, given by its name or its words; `None` gives noise."""
    if subject is None:
        return " ".join(filler(rng, 6))
    vocabulary = SUBJECTS.get(subject, subject).split()
    return " ".join(rng.permutation([*rng.choice(vocabulary, words, replace=False), *filler(rng, 1)]))


def table(texts, times=None, first=0):
    arrivals = np.arange(first, first + len(texts))
    times = arrivals * MINUTE if times is None else np.asarray(times, np.int64)
    columns = {"id": pa.array(arrivals).cast(pa.string()), "timestamp": pa.array(START + times, TIMESTAMP)}
    return pa.table({**columns, "arrival": arrivals, "text": pa.array(texts, pa.string())})


class Feed:
    """A model that is stored and loaded around every batch, and the rows it has written."""

    def __init__(self, config=None, name="default"):
        self.config, self.name = config or configure(), name
        self.state, self.batches, self.count = FeedModel(name, self.config).to_bytes(), [], 0

    def add(self, texts, times=None):
        return self.add_table(table(texts, times, self.count))

    def add_table(self, documents):
        model = FeedModel.from_bytes(self.state, self.name, self.config)
        self.batches.append(model.process(prepare(documents, self.config)))
        self.state, self.count = model.to_bytes(), self.count + len(documents)
        return self

    def forget(self, arrivals=None, before=None, story_ids=()):
        model = FeedModel.from_bytes(self.state, self.name, self.config)
        model.forget(arrivals, before, story_ids)
        self.state = model.to_bytes()

    def rows(self, name):
        return pa.concat_tables([batch[name] for batch in self.batches]).to_pandas()

    def events(self, kind):
        return self.rows("story_events").query("kind == @kind")

    def latest(self):
        return self.rows("stories").sort_values("revision").groupby("story_id").tail(1).set_index("story_id")

    def final(self):
        """Each document's story after all merges."""
        merges = self.events("merged")
        stories = self.rows("story_documents").story_id
        for story, into in zip(merges.story_id, merges.other_story_id, strict=True):
            stories = stories.mask(stories == story, into)
        return stories

    def story_of(self, chosen):
        """The one story that holds nine in ten of the chosen documents."""
        shares = pd.Series(self.final().to_numpy()[chosen]).value_counts(normalize=True)
        assert shares.iloc[0] >= 0.9, shares
        return shares.index[0]
