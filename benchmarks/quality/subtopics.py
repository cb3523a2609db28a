"""Subtopics beside LDA over the whole corpus, and the experiments of the thesis's chapter 4."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse

from benchmarks import ours
from benchmarks.corpora import ARTICLES, load
from benchmarks.peers import cached
from benchmarks.peers.topics import gensim_lda, tomotopy_lda
from benchmarks.quality.points import RINO
from benchmarks.quality.table import Table, figure
from topictide.config import Config, amend, load_config
from topictide.evaluate import subjects
from topictide.evaluate.incidence import positions
from topictide.evaluate.perplexity import HELD_OUT_EVERY, completion_perplexity
from topictide.evaluate.words import Corpus
from topictide.stories.subtopics.offline import fit
from topictide.stories.subtopics.settings import SubtopicSettings

PEERS = {"gensim online LDA": gensim_lda, "tomotopy LDA": tomotopy_lda}


def run(corpora: Path) -> Iterator[Table]:
    rows = []
    for name in ("harvey_irma", ARTICLES):
        documents = load(corpora, name)
        corpus, texts = subjects.reference(documents, Config()), documents["text"].to_pylist()
        scores = {"topictide": _score(documents, corpus, Config())}
        count = max(round(int(scores["topictide"]["subtopics"]), -1), 10)  # so that the cache serves
        for peer, train in PEERS.items():
            scores[peer] = subjects.score_subtopics([cached(train)(texts, count).keywords], corpus)
            scores[peer]["diversity_in_story"] = np.nan
        rows += [{"Corpus": f"`{name}`", "Method": method} | _cells(each) for method, each in scores.items()]
    yield "Subtopics", rows


def _score(documents: pa.Table, corpus: Corpus, config: Config) -> subjects.Scores:
    tables = ours.stories(documents, config)
    leading = subjects.leading_subtopics(ours.story_ids(documents, tables), tables["subtopics"])
    return subjects.score_subtopics(leading, corpus)


def _cells(scores: subjects.Scores) -> dict[str, object]:
    return {
        "Topics": scores["subtopics"],
        "NPMI": figure(scores["npmi"]),
        "UMass": figure(scores["umass"], 2),
        "Distinct in a story": figure(scores["diversity_in_story"], 2),
        "Distinct in all": figure(scores["diversity"], 2),
    }


def run_framework(corpora: Path) -> Iterator[Table]:
    documents = load(corpora, "harvey_irma")
    corpus = subjects.reference(documents, Config())
    configs = {
        "Defaults": Config(),
        "Fixed α and η": load_config(subtopics={"tune_priors": False}),
        "RINO-Streams": amend(Config(), RINO),
        "`nutakki.toml`": load_config(ours.CONF / "nutakki.toml"),
        "Query `harvey`, fixed": load_config(query="harvey", reformulate=False),
        "Query `harvey`, reformulated": load_config(query="harvey"),
    }
    rows = [{"Setting": name} | _cells(_score(documents, corpus, config)) for name, config in configs.items()]
    yield "Subtopics of `harvey_irma` by setting", rows

    story_ids = ours.assign(documents, Config())
    story = positions(story_ids, subjects.largest_stories(story_ids, subjects.SUBTOPIC_STORIES))
    groupings = {"One LDA a story": story, "One LDA for all": np.minimum(story, 0)}
    rows = [
        {"Models": name}
        | {
            priors: f"{_perplexity(corpus, groups, tuned):,.0f}"
            for priors, tuned in (("Tuned", True), ("Fixed", False))
        }
        for name, groups in groupings.items()
    ]
    yield "Held-out perplexity in its ten largest stories, at 50 topics in all, by α and η", rows


def _perplexity(corpus: Corpus, groups: np.ndarray, tuned: bool) -> float:
    """Of one model for each group of documents; -1 is no group."""
    held = np.arange(len(groups)) % HELD_OUT_EVERY == 0
    models = groups.max() + 1
    topics = subjects.SUBTOPIC_STORIES * subjects.SUBTOPICS_EACH // int(models)
    settings = SubtopicSettings(
        adaptive=False,
        max_subtopics=topics,
        tune_priors=tuned,
        model_weights=400 * topics,
        buffer_documents=40 * topics,
    )
    fitted = [
        fit(corpus.tokens.take(np.flatnonzero(~held & (groups == group))), settings)
        for group in range(models)
    ]
    topic_words = sparse.csr_array(np.vstack([model.topic_words - model.eta for model in fitted]))
    background = corpus.counts[np.flatnonzero(~held & (groups >= 0))].sum(axis=0)
    return completion_perplexity(topic_words, background, corpus.counts[np.flatnonzero(held & (groups >= 0))])
