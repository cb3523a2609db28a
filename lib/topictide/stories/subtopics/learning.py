"""The LDA model of one story: how it learns from a buffer, grows, stays bounded and merges."""

import math
from typing import NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.stories.subtopics.bags import Corpus, Vocabulary, count_tokens, enter, new_vocabulary, to_bags
from topictide.stories.subtopics.dirichlet import tune_alpha, tuned_eta
from topictide.stories.subtopics.lda import expect, learning_rate, maximise, mean_log_beta, topic_masses
from topictide.stories.subtopics.seeds import seed
from topictide.stories.subtopics.settings import Rules

# One cell of λ - η. The cells of a term lie together, and those left out are zero.
WEIGHT = np.dtype([("key", "i8"), ("word", "i4"), ("next_word", "i4"), ("topic", "i2"), ("count", "f4")])

LEAST_COUNT = 0.25
FADED = 0.15  # a subtopic with less than this part of an even share is started afresh
SAME_TOPIC = 0.5  # the cosine from which two stories' subtopics are one


class Model(NamedTuple):
    weights: np.ndarray
    alpha: np.ndarray  # one for each subtopic
    eta: float
    documents: int  # D


@kernel
def new_model(rules: Rules) -> Model:
    return Model(np.empty(0, WEIGHT), np.empty(0), rules.eta, 0)


@kernel
def _topic_count(documents: int, rules: Rules) -> int:
    if not rules.adaptive:
        return rules.max_subtopics
    return max(1, min(rules.max_subtopics, int(math.log2(documents / rules.min_documents)) + 1))


@kernel
def _enter_terms(model: Model, vocabulary: Vocabulary) -> np.ndarray:
    numbers = np.empty(len(model.weights), np.int32)
    for at, weight in enumerate(model.weights):
        votes = int(min(weight["count"], 1e4)) + 1
        numbers[at] = enter(vocabulary, weight.key, weight.word, weight.next_word, votes)
    return numbers


@kernel
def _dense(model: Model, numbers: np.ndarray, terms: int, topics: int) -> np.ndarray:
    counts = np.zeros((terms, topics))
    for at, weight in enumerate(model.weights):
        counts[numbers[at], weight.topic] = weight["count"]
    return counts


@kernel
def _heaviest(counts: np.ndarray, terms: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` weights: rare terms leave the vocabulary here (section 2.3.5)."""
    levels = np.zeros(256, np.int32)  # a histogram of the counts, eight levels to a doubling
    level_of = np.zeros(counts.shape, np.int32)
    for term in range(len(counts)):
        for topic in range(counts.shape[1]):
            if counts[term, topic] >= LEAST_COUNT:
                level_of[term, topic] = min(255, 1 + int(8 * math.log2(counts[term, topic] / LEAST_COUNT)))
                levels[level_of[term, topic]] += 1
    room = limit
    for level in range(255, 0, -1):
        levels[level] = min(levels[level], room)
        room -= levels[level]
    weights, used = np.empty(limit - room, WEIGHT), 0
    for term in range(len(counts)):
        for topic in range(counts.shape[1]):
            if levels[level_of[term, topic]]:
                levels[level_of[term, topic]] -= 1
                weight, source = weights[used], terms[term]
                weight.key, weight.word, weight.next_word = source.key, source.word, source.next_word
                weight.topic, weight["count"] = topic, counts[term, topic]
                used += 1
    return weights


@kernel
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


@kernel
def learn(model: Model, corpus: Corpus, documents: np.ndarray, rules: Rules) -> Model:
    """The model after one mini-batch, which must hold a token. The given model is left as it was."""
    vocabulary = new_vocabulary(len(model.weights) + 2 * count_tokens(corpus, documents))
    numbers = _enter_terms(model, vocabulary)
    bags = to_bags(corpus, documents, vocabulary, rules.pair_documents)
    seen = model.documents + len(documents)
    alpha, eta = np.empty(max(len(model.alpha), _topic_count(seen, rules))), model.eta
    for topic, value in enumerate(model.alpha):
        alpha[topic] = value
    old = _dense(model, numbers, vocabulary.size[0], len(alpha))
    vacant = _vacate_faded(old, alpha, rules.alpha)
    rate = learning_rate(len(documents), seen, rules.buffer_documents, rules.delay, rules.decay)
    scale = seen / len(documents)
    counts, passes = old, 1
    if len(alpha) > 1 and 1 in vacant:
        counts, passes = maximise(old, seed(bags, old, vacant), rate, scale), rules.passes
    mean_log_theta = alpha
    for _ in range(passes):
        expected, mean_log_theta = expect(bags, counts, alpha, eta, rules.tolerance)
        counts = maximise(old, expected, rate, scale)
    if rules.tune_priors and len(alpha) > 1 and len(counts) > 1:
        tune_alpha(alpha, mean_log_theta, rate)
        eta = tuned_eta(eta, len(counts), mean_log_beta(counts, eta), rate)
    return Model(_heaviest(counts, vocabulary.terms, rules.model_weights), alpha, eta, seen)


@kernel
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


@kernel
def merge(model: Model, other: Model, rules: Rules) -> Model:
    """Algorithm 4.1, with ρ the other model's share of the words, which makes both scales 1.

    The order of topics is arbitrary, so each of the other's joins its nearest, or stays apart if it is far.
    """
    vocabulary = new_vocabulary(len(model.weights) + len(other.weights))
    numbers, other_numbers = _enter_terms(model, vocabulary), _enter_terms(other, vocabulary)
    terms, topics, seen = vocabulary.size[0], len(model.alpha), model.documents + other.documents
    alpha = np.empty(max(topics, min(rules.max_subtopics, topics + len(other.alpha))))
    for topic, value in enumerate(model.alpha):
        alpha[topic] = value
    counts, others = (
        _dense(model, numbers, terms, len(alpha)),
        _dense(other, other_numbers, terms, len(other.alpha)),
    )
    for source in range(len(other.alpha)):
        target, cosine = _nearest_topic(counts, len(model.alpha), others, source)
        if cosine < SAME_TOPIC and topics < len(alpha):
            target, alpha[topics] = topics, other.alpha[source]
            topics += 1
        for term in range(terms):
            counts[term, target] += others[term, source]
    eta = (model.eta * model.documents + other.eta * other.documents) / seen
    return Model(_heaviest(counts, vocabulary.terms, rules.model_weights), alpha[:topics], eta, seen)
