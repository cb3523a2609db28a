"""Stories beside river's TextClust and BERTopic."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks import ours
from benchmarks.corpora import HEADLINES, TREC, diluted, load, shuffled, with_vectors, with_word
from benchmarks.peers import cached
from benchmarks.peers.embeddings import embed
from benchmarks.peers.streams import textclust
from benchmarks.peers.topics import bertopic
from benchmarks.quality.points import RINO, mean_stream_scores
from benchmarks.quality.table import Table, figures
from topictide.config import Config, amend, load_config
from topictide.evaluate.incidence import Column
from topictide.evaluate.scores import StoryScores, story_scores

TEXTCLUST_LONG = (
    {"radius": 0.7, "term_fading": False},
    {"radius": 0.75, "term_fading": False},
    {"radius": 0.7},
)
TEXTCLUST_SHORT = ({"radius": 0.7, "term_fading": False}, {"radius": 0.8}, {"radius": 0.9})

Method = Callable[[pa.Table], Column]


def tuned_textclust(documents: pa.Table) -> np.ndarray:
    """At the setting that scores best on these very labels."""
    texts = documents["text"].to_pylist()
    settings = TEXTCLUST_LONG if np.mean([len(text) for text in texts]) > 1000 else TEXTCLUST_SHORT
    runs = [cached(textclust)(texts, **options) for options in settings]
    return max(runs, key=lambda run: sum(story_scores(run, documents["labels"])[:3]))


def on_embeddings(documents: pa.Table) -> Column:
    embedded = with_vectors(documents, embed(documents["text"].to_pylist()))
    return ours.assign(embedded, load_config(vector_column="vector"))


METHODS: dict[str, Method] = {
    "topictide": lambda documents: ours.assign(documents, Config()),
    "`nutakki.toml`": lambda documents: ours.assign(documents, load_config(ours.CONF / "nutakki.toml")),
    "TextClust": tuned_textclust,
    "topictide on MiniLM": on_embeddings,
    "BERTopic": lambda documents: bertopic(documents["text"].to_pylist()).topics,
}
WITHOUT_EMBEDDINGS = list(METHODS)[:3]


def run(corpora: Path) -> Iterator[Table]:
    news, trec = load(corpora, "news"), [shuffled(load(corpora, name)) for name in TREC]
    cases = {
        "`news`": ([news], list(METHODS)),
        "`news_t`": ([load(corpora, "news_t")], list(METHODS)),
        "`tr11`, `tr12`, `tr23`, shuffled": (trec[:3], WITHOUT_EMBEDDINGS),
        "`tr31`, `tr41`, `tr45`, shuffled": (trec[3:], WITHOUT_EMBEDDINGS),
        "`news`, one word added to all": ([with_word(news, "breaking")], WITHOUT_EMBEDDINGS[:2]),
        "`news`, 1:9 with headlines": ([diluted(news, load(corpora, HEADLINES))], WITHOUT_EMBEDDINGS[:2]),
        "`crisislex_t26`, shuffled": ([shuffled(load(corpora, "crisislex_t26"))], WITHOUT_EMBEDDINGS[:2]),
    }
    rows: list[dict[str, object]] = [
        {"Corpus": case} | {name: _cell(METHODS[name], streams) if name in names else "" for name in METHODS}
        for case, (streams, names) in cases.items()
    ]
    yield "Stories: NMI / B³ F1 / ARI (stories of 5 or more documents)", rows


def _cell(method: Method, streams: list[pa.Table]) -> str:
    scores = StoryScores(*np.mean([story_scores(method(each), each["labels"]) for each in streams], axis=0))
    return f"{figures(scores[:3])} ({scores.stories:,.0f})"


def run_trec(corpora: Path) -> Iterator[Table]:
    streams = [shuffled(load(corpora, name)) for name in TREC]
    configs = {"topictide": Config(), "RINO-Streams": amend(Config(), RINO)}
    configs["`nutakki.toml`"] = load_config(ours.CONF / "nutakki.toml")
    methods: dict[str, Method] = {
        name: partial(ours.assign_by_period, config=each) for name, each in configs.items()
    }
    methods["TextClust"] = tuned_textclust
    rows: list[dict[str, object]] = [
        {"Method": name} | mean_stream_scores([(method(each), each["labels"]) for each in streams])
        for name, method in methods.items()
    ]
    yield "The six TREC sets, shuffled, along the stream", rows
