"""The kernels of Algorithm 2.3 beside SciPy and gensim."""

import numpy as np
import pytest
from gensim.models import LdaModel
from gensim.models.ldamodel import update_dir_prior
from gensim.utils import FakeDict
from scipy import optimize, special

from topictide.stories.subtopics.bags import Bags
from topictide.stories.subtopics.dirichlet import digamma, quick_exp_digamma, trigamma, tune_alpha, tuned_eta
from topictide.stories.subtopics.lda import expect, learning_rate, maximise, mean_log_beta, mean_log_theta

TERMS, ETA = 60, 0.3


def random_corpus(random, documents):
    counts = random.poisson(0.2, (documents, TERMS))
    counts[:, 0] += 1
    corpus = [[(int(term), int(row[term])) for term in np.flatnonzero(row)] for row in counts]
    offsets = np.cumsum([0, *map(len, corpus)]).astype(np.int32)
    return corpus, Bags(offsets, np.nonzero(counts)[1].astype(np.int32), counts[counts > 0].astype(float))


def gensim_model(counts, alpha):
    options = {"gamma_threshold": 1e-9, "iterations": 500, "dtype": np.float64, "random_state": 0}
    model = LdaModel(None, len(alpha), FakeDict(TERMS), alpha=alpha, eta=ETA, decay=0.7, offset=2, **options)
    model.state.sstats[:] = counts.T
    model.sync_state()
    return model


def test_digamma_and_trigamma_equal_scipy():
    points = np.geomspace(0.01, 1e9, 500)
    assert [digamma(x) for x in points] == pytest.approx(special.digamma(points), abs=5e-6)
    assert [trigamma(x) for x in points] == pytest.approx(special.polygamma(1, points), rel=1e-6)
    assert [quick_exp_digamma(x) for x in points] == pytest.approx(
        np.exp(special.digamma(points)), 1e-5, 1e-5
    )


@pytest.mark.parametrize("topics", [1, 2, 7])
def test_the_e_step_equals_gensim(topics):
    random = np.random.default_rng(topics)
    corpus, bags = random_corpus(random, 30)
    counts = random.gamma(0.3, 30, (TERMS, topics)) * (random.random((TERMS, topics)) < 0.7)
    alpha = random.uniform(1, 2, topics)  # from 1 up there is one optimum, wherever gensim starts
    gamma, statistics = gensim_model(counts, alpha).inference(corpus, collect_sstats=True)
    expected, our_gamma = expect(bags, counts, alpha, ETA, 1e-9)
    assert expected == pytest.approx(statistics.T, abs=1e-3)
    log_theta = special.digamma(gamma) - special.digamma(gamma.sum(axis=1, keepdims=True))
    assert mean_log_theta(gamma) == pytest.approx(log_theta.mean(axis=0), abs=1e-4)
    assert topics == 1 or our_gamma == pytest.approx(gamma, abs=1e-3)


def test_a_run_of_updates_equals_gensim():
    random = np.random.default_rng(0)
    counts, alpha, size = random.gamma(0.3, 30, (TERMS, 4)), np.full(4, 1.5), 20
    model = gensim_model(counts, alpha)
    for step in range(1, 6):
        corpus, bags = random_corpus(random, size)
        model.update(corpus, chunksize=size, eval_every=0)
        rate = learning_rate(size, step * size, size, 1.0, 0.7)  # gensim counts t from 0, and we from 1
        rate = (1.0 + step) ** -0.7 if rate == 1 / step else rate  # nor does it have our floor
        counts = maximise(counts, expect(bags, counts, alpha, ETA, 1e-9)[0], rate, float(step))
        assert counts == pytest.approx(model.state.sstats.T, abs=5e-3)


def test_a_small_batch_moves_the_model_in_proportion():
    assert learning_rate(10, 6400, 100, 0.0, 0.5) == pytest.approx(0.1 / 8)
    assert learning_rate(10, 40, 100, 0.0, 0.5) == 0.25
    assert learning_rate(10, 10, 100, 64.0, 0.5) == 1.0


def test_newton_on_alpha_equals_gensim_and_finds_a_planted_prior():
    planted = np.array([0.2, 0.6, 2.0])
    statistics = special.digamma(planted) - special.digamma(planted.sum())
    alpha = np.array([0.3, 0.5, 1.5])
    theirs = update_dir_prior(alpha.copy(), 50, statistics, 0.4)
    tune_alpha(alpha, statistics, 0.4)
    assert alpha == pytest.approx(theirs, rel=1e-4)
    alpha = np.full(3, 50.0)
    for _ in range(40):
        tune_alpha(alpha, statistics, 1.0)
    assert alpha == pytest.approx(planted, rel=1e-3)


def test_newton_on_eta_finds_the_maximum_of_the_bound():
    counts = np.random.default_rng(0).gamma(0.2, 20, (TERMS, 3))
    weights = counts + ETA
    mean = (special.digamma(weights) - special.digamma(weights.sum(axis=0))).mean()
    assert mean_log_beta(counts, ETA) == pytest.approx(mean, abs=1e-4)

    def loss(eta):
        return TERMS * special.gammaln(eta) - special.gammaln(TERMS * eta) - TERMS * eta * mean

    eta = 20.0
    for _ in range(40):
        eta = tuned_eta(eta, TERMS, mean, 1.0)
    assert eta == pytest.approx(optimize.minimize_scalar(loss, bounds=(0.01, 10)).x, rel=1e-3)
