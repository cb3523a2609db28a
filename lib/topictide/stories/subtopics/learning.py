"""The LDA model of one story: how it learns from a buffer, grows, stays bounded and merges."""

import math
from typing import NamedTuple

import numpy as np

from topictide.stories.compiled import step
from topictide.stories.subtopics.bags import Corpus, count_tokens, new_vocabulary, to_bags
from topictide.stories.subtopics.compiled import routine
from topictide.stories.subtopics.dirichlet import tune_alpha, tuned_eta
from topictide.stories.subtopics.lda import (
    expect,
    learning_rate,
    maximise,
    mean_log_beta,
    mean_log_theta,
    topic_masses,
)
from topictide.stories.subtopics.seeds import seed
from topictide.stories.subtopics.settings import Rules
from topictide.stories.subtopics.weights import (
    WEIGHT,
    Matrix,
    enter_terms,
    heaviest,
    note_documents,
    to_matrix,
)

FADED = 0.15  # a subtopic with less than this part of an even share is started afresh
SAME_TOPIC = 0.5  # the cosine from which two stories' subtopics are one


class Model(NamedTuple):
    weights: np.ndarray
    alpha: np.ndarray  # one for each subtopic
    eta: float
    documents: int  # D


@routine
def new_model(rules: Rules) -> Model:
    return Model(np.empty(0, WEIGHT), np.empty(0), rules.eta, 0)


@routine
def _topic_count(documents: int, rules: Rules) -> int:
    if not rules.adaptive:
        return rules.max_subtopics
    return max(1, min(rules.max_subtopics, int(math.log2(documents / rules.min_documents)) + 1))


@routine
def _vacate_faded(counts: np.ndarray, alpha: np.ndarray, initial_alpha: float) -> np.ndarray:
    masses, total = topic_masses(counts), 0.0
    for mass in masses:
        total += mass
    vacant = np.zeros(len(alpha), np.int32)
    for topic in range(len(alpha)):
        if masses[topic] <= FADED * total / len(alpha):
            vacant[topic], alpha[topic] = 1, initial_alpha
            for term in range(len(counts)):
                counts[term, topic] = 0.0
    return vacant


@routine
def learn(model: Model, corpus: Corpus, documents: np.ndarray, tune: bool, rules: Rules) -> Model:
    """The model after one mini-batch, which must hold a token. The given model is left as it was."""
    vocabulary = new_vocabulary(len(model.weights) + 2 * count_tokens(corpus, documents))
    numbers = enter_terms(model.weights, vocabulary)
    bags = to_bags(corpus, documents, vocabulary, rules.pair_documents)
    seen = model.documents + len(documents)
    alpha, eta = np.empty(max(len(model.alpha), _topic_count(seen, rules))), model.eta
    for topic, value in enumerate(model.alpha):
        alpha[topic] = value
    old, recent = to_matrix(model.weights, numbers, vocabulary.size[0], len(alpha))
    vacant = _vacate_faded(old, alpha, rules.alpha)
    rate = learning_rate(len(documents), seen, rules.buffer_documents, rules.delay, rules.decay)
    scale = seen / len(documents)
    counts = old
    if len(alpha) > 1 and 1 in vacant:  # seeds are rough, so they get a round of their own
        counts = maximise(old, seed(bags, old, vacant), rate, scale)
        counts = maximise(old, expect(bags, counts, alpha, eta, rules.tolerance).counts, rate, scale)
    expected = expect(bags, counts, alpha, eta, rules.tolerance)
    counts = maximise(old, expected.counts, rate, scale)
    note_documents(recent, bags, expected.gamma)
    if tune and len(alpha) > 1 and len(counts) > 1:
        tune_alpha(alpha, mean_log_theta(expected.gamma), rate)
        eta = tuned_eta(eta, len(counts), mean_log_beta(counts, eta), rate)
    return Model(heaviest(Matrix(counts, recent), vocabulary.terms, rules.model_weights), alpha, eta, seen)


@step
def _nearest_topic(counts: np.ndarray, topics: int, others: np.ndarray, other: int) -> tuple[int, float]:
    nearest, best = 0, 0.0
    for topic in range(topics):
        dot, own_square, other_square = 0.0, 1e-300, 1e-300
        for term in range(len(counts)):  # roots, or the words of the whole story would decide alone
            dot += math.sqrt(counts[term, topic] * others[term, other])
            own_square += counts[term, topic]
            other_square += others[term, other]
        cosine = dot / math.sqrt(own_square) / math.sqrt(other_square)
        if cosine > best:
            nearest, best = topic, cosine
    return nearest, best


@routine
def merge(model: Model, other: Model, rules: Rules) -> Model:
    """Algorithm 4.1, with ρ the other model's share of the words, which makes both scales 1.

    The order of topics is arbitrary, so each of the other's joins its nearest, or stays apart if it is far.
    """
    vocabulary = new_vocabulary(len(model.weights) + len(other.weights))
    numbers, other_numbers = enter_terms(model.weights, vocabulary), enter_terms(other.weights, vocabulary)
    terms, topics, seen = vocabulary.size[0], len(model.alpha), model.documents + other.documents
    alpha = np.empty(max(topics, min(rules.max_subtopics, topics + len(other.alpha))))
    for topic, value in enumerate(model.alpha):
        alpha[topic] = value
    counts, recent = to_matrix(model.weights, numbers, terms, len(alpha))
    others, other_recent = to_matrix(other.weights, other_numbers, terms, len(other.alpha))
    for source in range(len(other.alpha)):
        target, cosine = _nearest_topic(counts, len(model.alpha), others, source)
        if cosine < SAME_TOPIC and topics < len(alpha):
            target, alpha[topics] = topics, other.alpha[source]
            topics += 1
        for term in range(terms):
            counts[term, target] += others[term, source]
            recent[term, target] |= other_recent[term, source] << (32 if target < len(model.alpha) else 0)
    eta = (model.eta * model.documents + other.eta * other.documents) / seen
    return Model(
        heaviest(Matrix(counts, recent), vocabulary.terms, rules.model_weights), alpha[:topics], eta, seen
    )
