"""Small windows whose right topics are known."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from topictide.columns import TIMESTAMP
from topictide.config import Config, load_config
from topictide.topics.assimilation import assimilate
from topictide.topics.garbage import DAY
from topictide.topics.window import Window, discover

DEFAULTS = Config()
PUBLISHED = load_config(Path(__file__).parents[2] / "conf" / "castano.toml")
JANUARY = Window("default", 18_262 * DAY, 18_293 * DAY)
FEBRUARY = Window("default", 18_293 * DAY, 18_322 * DAY)

SUBJECTS = {
    "volcano": "volcano lava eruption crater ash magma geologist plume summit tremor",
    "strike": "railway strike union wages picket commuters drivers timetable walkout pensions",
    "chess": "chess grandmaster gambit bishop checkmate tournament endgame rook pawn tiebreak",
    "vaccine": "vaccine measles clinic doses nurses immunity outbreak booster syringe infants",
    "harvest": "wheat harvest drought farmers barley irrigation silo tractor acreage rainfall",
}


def story(subject, count, seed=0, length=5):
    random = np.random.default_rng([seed, *subject.encode()])
    return [" ".join(random.choice(SUBJECTS[subject].split(), length, replace=False)) for _ in range(count)]


def noise(count, seed=0, length=6):
    """Texts of made-up words, which seldom share one."""
    syllables = [consonant + vowel for consonant in "bdfgklmprtvz" for vowel in "aou"]
    words = np.random.default_rng(seed).choice(syllables, (count, length, 3))
    return [" ".join(map("".join, text)) for text in words]


def documents(texts_by_name, window=JANUARY, days=28):
    """Ids are NAME-NUMBER. Each name's texts are spread evenly over the first days of the window."""
    rows = [
        {
            "id": f"{name}-{number}",
            "timestamp": window.start + number * days * DAY // len(texts),
            "text": text,
        }
        for name, texts in texts_by_name.items()
        for number, text in enumerate(texts)
    ]
    return pa.Table.from_pylist(
        rows, pa.schema({"id": pa.string(), "timestamp": TIMESTAMP, "text": pa.string()})
    )


def summary(texts_by_name, window=JANUARY, config=DEFAULTS):
    return discover(window, documents(texts_by_name, window), config).summary


def topics_of(table, window=JANUARY, config=DEFAULTS, previous=None):
    """The rows of `topics`, each with the `names` of its documents."""
    found = discover(window, table, config)
    topics = assimilate(previous, found.summary, None, config)[0].to_pylist()
    members = found.topic_documents.to_pylist()
    for topic in topics:
        topic["names"] = [
            row["doc_id"].split("-")[0] for row in members if row["topic_id"] == topic["topic_id"]
        ]
    return topics


def topic_named(name, topics):
    (topic,) = [topic for topic in topics if name in topic["names"]]
    return topic
