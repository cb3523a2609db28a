"""Text to stories, the training of subtopics, and what sentiment and a query add."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import ours
from benchmarks.corpora import ARTICLES, HEADLINES, load
from benchmarks.measure import WARM_UP, Row, measure
from benchmarks.peers.timing import textclust_seconds
from benchmarks.peers.topics import bags
from topictide.config import Config, load_config
from topictide.evaluate.words import Corpus
from topictide.stories.subtopics.offline import fit
from topictide.stories.subtopics.settings import SubtopicSettings

DOCUMENTS = 200_000
SAMPLE = 5000
SUBTOPICS = 8


def run(corpora: Path) -> Iterator[Row]:
    for name in (HEADLINES, "news", "crisislex_t26"):
        documents = load(corpora, name)[:DOCUMENTS]
        theirs = textclust_seconds(documents["text"].to_pylist(), SAMPLE)
        beside = f"river TextClust, from the first {SAMPLE:,}"
        for kind, subtopics, faster in (("stories", False, 50), ("stories and subtopics", True, None)):
            measured = measure(ours.stories, documents, load_config(subtopics={"enabled": subtopics}))
            work = f"Text to {kind}, {len(documents):,} of `{name}`"
            yield measured.row(work, len(documents), beside=beside, theirs=theirs, faster=faster)


def run_subtopics(corpora: Path) -> Iterator[Row]:
    """One model over the same tokens."""
    settings = SubtopicSettings(adaptive=False, max_subtopics=SUBTOPICS)
    for name in ("harvey_irma", ARTICLES):
        corpus = Corpus(load(corpora, name)["text"][:20_000], Config().text)
        measured = measure(fit, corpus.tokens, settings, warm_up=corpus.tokens.take(np.arange(WARM_UP)))
        yield measured.row(
            f"Training {SUBTOPICS} subtopics, {len(corpus.tokens):,} of `{name}`",
            len(corpus.tokens),
            beside="gensim online LDA, one pass",
            theirs=measure(_gensim_training, bags(corpus.counts), corpus.counts.shape[1]).seconds,
            faster=20,
        )


def _gensim_training(corpus: list[list[tuple[int, int]]], terms: int) -> None:
    from gensim.models import LdaModel
    from gensim.utils import FakeDict

    LdaModel(corpus, SUBTOPICS, FakeDict(terms), eval_every=None, random_state=0)


def run_options(corpora: Path) -> Iterator[Row]:
    documents = load(corpora, "harvey_irma")
    plain = measure(ours.stories, documents, Config()).seconds
    options = {"--sentiment": load_config(sentiment=True), "--query harvey": load_config(query="harvey")}
    for flag, config in options.items():
        measured = measure(ours.stories, documents, config, warm_up=documents[:3000])
        work = f"Stories of {len(documents):,} tweets with `{flag}`"
        yield measured.row(work, len(documents), beside="the same without", theirs=plain)
