"""One window from text to topics. Every side tokenises, trains and assigns its documents."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import ours
from benchmarks.corpora import HEADLINES, by_months, load, quarter
from benchmarks.measure import Row, measure
from benchmarks.peers.timing import TOPICS
from benchmarks.peers.topics import gensim_lda, minibatch_kmeans
from topictide.config import Config

PEERS = (("gensim LDA", gensim_lda, 10), ("MiniBatchKMeans", minibatch_kmeans, 4))


def run(corpora: Path) -> Iterator[Row]:
    windows = {"articles": quarter(corpora), "headlines": by_months(load(corpora, HEADLINES), 1)[60][2]}
    for kind, documents in windows.items():
        work = f"One window of {len(documents):,} {kind}, text to topics"
        measured = measure(ours.topics, documents, Config())
        for name, peer, faster in PEERS:
            theirs = measure(peer, documents["text"].to_pylist(), TOPICS).seconds
            yield measured.row(
                work, len(documents), beside=f"{name}, {TOPICS} topics", theirs=theirs, faster=faster
            )
