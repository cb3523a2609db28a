"""Coherence, diversity, perplexity and separation."""

import numpy as np
import pyarrow as pa
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from scipy import sparse

from topictide.evaluate.coherence import coherence, diversity
from topictide.evaluate.incidence import incidence
from topictide.evaluate.perplexity import completion_perplexity, group_perplexity
from topictide.evaluate.separation import MEMBERS, sample_members, separation, text_vectors
from topictide.evaluate.words import Corpus
from topictide.text.settings import TextSettings

SUBJECTS = [
    ["storm", "flood", "rain", "wind", "coast", "levee"],
    ["ballot", "senate", "poll", "voter", "debate", "campaign"],
    ["striker", "goal", "league", "coach", "stadium", "referee"],
]
GROUPS = np.arange(600) % 3


def corpus_of(texts):
    return Corpus(pa.array(texts), TextSettings())


@pytest.fixture(scope="module")
def words():
    random = np.random.default_rng(0)
    return [random.choice(SUBJECTS[group], 4, replace=False).tolist() for group in GROUPS]


@pytest.fixture(scope="module")
def corpus(words):
    return corpus_of([" ".join(row) for row in words])


def test_coherence_equals_gensims_on_the_plain_words(words, corpus):
    keywords = [SUBJECTS[0], ["goal", "poll", "coach", "rain"]]
    options = {"topics": keywords, "texts": words, "dictionary": Dictionary(words), "processes": 1}
    assert coherence(keywords, corpus) == pytest.approx(
        {
            "npmi": CoherenceModel(coherence="c_npmi", **options).get_coherence(),
            "umass": CoherenceModel(coherence="u_mass", **options).get_coherence(),
        }
    )


def test_keywords_are_found_in_any_spelling_and_unknown_ones_skipped(corpus):
    assert coherence([["Storms", "zebra", "FLOOD"]], corpus) == coherence([["storm", "flood"]], corpus)


def test_a_phrase_needs_all_its_words_and_earns_nothing_from_them():
    corpus = corpus_of(["red cross shelter", "red wine", "cross country", "wine country"])
    assert coherence([["red cross", "shelter"]], corpus)["npmi"] == pytest.approx(1)
    assert np.isnan(coherence([["red cross", "cross"]], corpus)["npmi"])


def test_diversity_is_the_share_of_distinct_keywords():
    assert diversity([["storm", "flood"], ["Storm", "rain"]]) == 0.75
    assert np.isnan(diversity([[]]))


def test_perplexity_of_a_uniform_model_is_the_size_of_the_vocabulary(corpus):
    uniform = np.ones(18)
    assert completion_perplexity(sparse.csr_array(uniform[None]), uniform, corpus.counts) == pytest.approx(18)


def test_true_groups_predict_and_separate_better_than_random_ones(corpus):
    shuffled = np.random.default_rng(1).permutation(GROUPS)
    true, random = (incidence(np.arange(600), groups, (600, 3)) for groups in (GROUPS, shuffled))
    informed, blind = (group_perplexity(members, corpus.counts) for members in (true, random))
    assert informed["perplexity"] < 0.7 * informed["perplexity_ungrouped"]
    assert blind["perplexity"] == pytest.approx(blind["perplexity_ungrouped"], rel=0.05)

    apart, mixed = (
        separation(text_vectors(corpus.counts[rows]), groups)
        for rows, groups in map(sample_members, (true, random))
    )
    assert apart["silhouette"] > 0.3 > 0.1 > mixed["silhouette"]
    assert apart["davies_bouldin"] < mixed["davies_bouldin"]


def test_the_sample_for_separation_is_bounded_and_has_no_lone_documents():
    rows, groups = sample_members(incidence(np.arange(103), [0] * 100 + [1, 1, 2], (103, 3)))
    assert np.bincount(groups).tolist() == [MEMBERS, 2]
    assert rows[groups == 1].tolist() == [100, 101]
