"""Topics beside LDA, HDP, k-means and BERTopic, and the links between windows."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks import ours
from benchmarks.corpora import ARTICLES, HEADLINES, by_months, load, quarter
from benchmarks.peers import cached
from benchmarks.peers import topics as peers
from benchmarks.quality.table import Table, figure, figures
from topictide.config import Config, load_config
from topictide.evaluate.scores import link_scores
from topictide.evaluate.subjects import Scores, score_clusters, score_topics
from topictide.topics.assimilation import assimilate

PEERS: dict[str, Callable[[list[str], int], peers.Partition]] = {
    "BERTopic": lambda texts, _: peers.bertopic(texts),
    "MiniBatchKMeans": peers.lsa_kmeans,
    "tomotopy LDA": cached(peers.tomotopy_lda),
    "gensim LDA": lambda texts, count: cached(peers.gensim_lda)(texts, count, alpha=0.1, eta=0.1, passes=3),
    "gensim HDP": lambda texts, _: cached(peers.gensim_hdp)(texts),
    "Spark MLlib LDA": peers.spark_lda,
}


def configs() -> dict[str, Config]:
    return {"topictide": Config(), "`castano.toml`": load_config(ours.CONF / "castano.toml")}


def run(corpora: Path) -> Iterator[Table]:
    windows = {
        "The first quarter of 2019": (quarter(corpora), 400),
        "`news` as one window": (load(corpora, "news"), 152),
    }
    for title, (documents, count) in windows.items():
        scores = {name: _score_ours(documents, config) for name, config in configs().items()}
        texts = documents["text"].to_pylist()
        scores |= {name: _score_peer(documents, peer(texts, count)) for name, peer in PEERS.items()}
        yield title, [{"Method": name} | _cells(each) for name, each in scores.items()]

    others = {
        "The second quarter of 2017": by_months(load(corpora, ARTICLES), 3)[1][2],
        "Headlines of January 2002": by_months(load(corpora, HEADLINES), 1)[60][2],
        "`crisislex_t26` as one window": load(corpora, "crisislex_t26"),
    }
    rows = [{"Window": name} | _cells(_score_ours(documents, Config())) for name, documents in others.items()]
    yield "topictide on other windows", rows


def _score_ours(documents: pa.Table, config: Config) -> Scores:
    found = ours.topics(documents, config)
    topics, _ = assimilate(None, found.summary, None, config)
    return score_topics(documents, topics, found.topic_documents, config, pair_sample=None)


def _score_peer(documents: pa.Table, found: peers.Partition) -> Scores:
    members = pa.table({"doc_id": documents["id"], "topic_id": found.topics}).filter(found.topics >= 0)
    count = len(found.keywords)
    topics = pa.table(
        {"topic_id": np.arange(count), "keywords": found.keywords, "specificity": [np.nan] * count}
    )
    return score_topics(documents, topics, members, Config(), pair_sample=None)


def _cells(scores: Scores) -> dict[str, object]:
    return {
        "Best match / precision / coverage": figures(
            scores[name] for name in ("best_match", "precision", "coverage")
        ),
        "Topics": scores["topics"],
        "Within limits": "yes" if scores["within_limits"] else "no",
        "Rand": figure(scores["rand"]),
        "Pair precision": figure(scores["pair_precision"], 2),
        "Keyword quality": figure(scores["keyword_quality"], 2),
        "NPMI": figure(scores["npmi"], 2),
    }


def run_links(corpora: Path) -> Iterator[Table]:
    articles, rows = load(corpora, ARTICLES), []
    start, _, window = by_months(articles, 3)[8]
    inside = pc.field("window_start") == pa.scalar(start, articles.schema.field("timestamp").type)
    for name, config in configs().items():
        tables = ours.linked_topics(articles, 3, config)
        links = link_scores(articles, tables["topic_documents"], tables["links"])
        topics = score_topics(
            window, tables["topics"].filter(inside), tables["topic_documents"].filter(inside), config
        )
        clusters = score_clusters(window, tables["clusters"].filter(inside))
        rows.append(
            {
                "Method": name,
                "Links right": figure(links.accuracy),
                "Links a topic": figure(links.links_per_topic),
                "Kendall τ": figure(topics["kendall_tau"], 2),
                "Clusters: coverage": figure(clusters["coverage"], 2),
                "Pair precision": figure(clusters["pair_precision"], 2),
                "Rand": figure(clusters["rand"], 4),
                "Rand, no clusters": figure(clusters["rand_ungrouped"], 4),
            }
        )
    yield "Links between the twelve quarters; τ and clusters in the first quarter of 2019", rows
