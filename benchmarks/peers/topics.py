"""Topic models. Each takes a window's texts and a number of topics, and tokenises for itself."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from benchmarks.peers import cached

KEYWORDS = 10


class Partition(NamedTuple):
    topics: np.ndarray  # each document's strongest topic, or -1
    keywords: list[list[str]]  # by topic


def count_words(texts: list[str]) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Documents by words, and the words."""
    vectorizer = CountVectorizer(stop_words="english", min_df=2, token_pattern=r"(?u)\b[^\W\d_]{2,}\b")
    return vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()


def bags(counts: sparse.csr_matrix) -> list[list[tuple[int, int]]]:
    """gensim's form of a corpus."""
    from gensim.matutils import Sparse2Corpus

    return list(Sparse2Corpus(counts, documents_columns=False))


def top_words(weights: np.ndarray, words: np.ndarray) -> list[list[str]]:
    return [words[np.argsort(-row)[:KEYWORDS]].tolist() for row in weights]


def gensim_lda(texts: list[str], topics: int, **options: Any) -> Partition:
    from gensim.models import LdaModel

    counts, words = count_words(texts)
    corpus = bags(counts)
    model = LdaModel(corpus, topics, dict(enumerate(words)), eval_every=None, random_state=0, **options)
    return Partition(model.inference(corpus)[0].argmax(axis=1), top_words(model.get_topics(), words))


def gensim_hdp(texts: list[str]) -> Partition:
    from gensim.models import HdpModel

    counts, words = count_words(texts)
    corpus = bags(counts)
    model = HdpModel(corpus, dict(enumerate(words)), random_state=0)
    return Partition(model.inference(corpus).argmax(axis=1), top_words(model.get_topics(), words))


def tomotopy_lda(texts: list[str], topics: int, sweeps: int = 200) -> Partition:
    import tomotopy

    counts, words = count_words(texts)
    filled = np.flatnonzero(counts.getnnz(axis=1))
    model = tomotopy.LDAModel(k=topics, seed=0)
    for row in counts[filled]:
        model.add_doc(np.repeat(words[row.indices], row.data).tolist())
    model.train(sweeps, workers=1)
    assigned = np.full(len(texts), -1)
    assigned[filled] = [document.get_topic_dist().argmax() for document in model.docs]
    keywords = [[word for word, _ in model.get_topic_words(topic, KEYWORDS)] for topic in range(topics)]
    return Partition(assigned, keywords)


def minibatch_kmeans(texts: list[str], topics: int) -> Partition:
    from sklearn.cluster import MiniBatchKMeans

    counts, words = count_words(texts)
    model = MiniBatchKMeans(topics, random_state=0).fit(TfidfTransformer().fit_transform(counts))
    return Partition(model.labels_, top_words(model.cluster_centers_, words))


@cached
def spark_lda(texts: list[str], topics: int) -> Partition:
    from pyspark.ml.clustering import LDA
    from pyspark.ml.linalg import SparseVector
    from pyspark.sql import SparkSession

    counts, words = count_words(texts)
    counts.sort_indices()
    spark = SparkSession.builder.master("local[1]").config("spark.driver.memory", "3g").getOrCreate()
    rows = [(SparseVector(len(words), row.indices, row.data),) for row in counts]
    frame = spark.createDataFrame(rows, ["features"]).cache()
    model = LDA(k=topics, seed=0).fit(frame)
    mixes = model.transform(frame).select("topicDistribution").collect()
    assigned = np.array([mix.toArray().argmax() for (mix,) in mixes])
    return Partition(assigned, top_words(model.topicsMatrix().toArray().T, words))


@cached
def bertopic(texts: list[str]) -> Partition:
    from bertopic import BERTopic
    from umap import UMAP

    from benchmarks.peers.embeddings import embed

    # BERTopic's own defaults, seeded, with stop words kept out of the keywords.
    umap = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    model = BERTopic(umap_model=umap, vectorizer_model=CountVectorizer(stop_words="english"), language=None)
    assigned, _ = model.fit_transform(texts, embed(texts))
    keywords = [[word for word, _ in model.get_topic(topic) if word] for topic in range(max(assigned) + 1)]
    return Partition(np.array(assigned), keywords)


@cached
def lsa_kmeans(texts: list[str], topics: int) -> Partition:
    """On sparse vectors MiniBatchKMeans puts most documents in one cluster; its manual's cure is LSA."""
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.preprocessing import normalize

    counts, words = count_words(texts)
    lsa = TruncatedSVD(200, random_state=0)
    vectors = normalize(lsa.fit_transform(TfidfTransformer().fit_transform(counts)))
    model = MiniBatchKMeans(topics, random_state=0).fit(vectors)
    return Partition(model.labels_, top_words(lsa.inverse_transform(model.cluster_centers_), words))
