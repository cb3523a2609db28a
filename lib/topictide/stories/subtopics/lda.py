"""One update of online variational Bayes for LDA (Algorithm 2.3, after Hoffman, Blei and Bach).

Topics are held as `counts`, the matrix λ - η with a row for each term, so that an unseen term is a zero row.
"""

from typing import NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.stories.compiled import small_step
from topictide.stories.subtopics.bags import Bags
from topictide.stories.subtopics.compiled import routine
from topictide.stories.subtopics.dirichlet import digamma, exp_digamma, quick_exp_digamma

MAX_ITERATIONS = 50


class Expectation(NamedTuple):
    counts: np.ndarray  # Σ n φ for each term and topic
    gamma: np.ndarray  # γ by document and topic; left at 0 if there is one topic


@kernel
def learning_rate(documents: int, seen: int, batch_size: int, delay: float, decay: float) -> float:
    """ρ of line 1 for a batch of any size, `seen` including it. It is never less than the batch's share."""
    return min(1.0, max(documents / seen, documents / batch_size * (delay + seen / batch_size) ** -decay))


@routine
def topic_masses(counts: np.ndarray) -> np.ndarray:
    masses = np.zeros(counts.shape[1])
    for term in range(len(counts)):
        for topic in range(len(masses)):
            masses[topic] += counts[term, topic]
    return masses


@routine
def _exp_log_beta(counts: np.ndarray, eta: float) -> np.ndarray:
    """exp(E[log β]). An empty topic gets zeros, and so stays empty until it is seeded."""
    scales = topic_masses(counts)
    for topic in range(len(scales)):
        if scales[topic]:
            scales[topic] = 1.0 / exp_digamma(scales[topic] + len(counts) * eta)
    beta = np.empty(counts.shape)
    for term in range(len(counts)):
        for topic in range(len(scales)):
            beta[term, topic] = scales[topic] * quick_exp_digamma(counts[term, topic] + eta)
    return beta


@kernel
def mean_log_beta(counts: np.ndarray, eta: float) -> float:
    """The mean of E[log β] over terms and topics, from which η is tuned."""
    total, unseen = 0.0, digamma(eta)
    for topic, mass in enumerate(topic_masses(counts)):
        total -= len(counts) * digamma(mass + len(counts) * eta)
        for term in range(len(counts)):
            total += digamma(counts[term, topic] + eta) if counts[term, topic] > 1e-4 else unseen
    return total / counts.size


@kernel
def mean_log_theta(gamma: np.ndarray) -> np.ndarray:
    """The mean of E[log θ] over documents, from which α is tuned."""
    means = np.zeros(gamma.shape[1])
    for row in gamma:
        total = 0.0
        for value in row:
            total += value
        whole = digamma(total)
        for topic, value in enumerate(row):
            means[topic] += (digamma(value) - whole) / len(gamma)
    return means


@small_step
def _normaliser(theta: np.ndarray, beta: np.ndarray, term: int) -> float:
    total = 1e-300
    for topic in range(len(theta)):
        total += theta[topic] * beta[term, topic]
    return total


@kernel
def expect(bags: Bags, counts: np.ndarray, alpha: np.ndarray, eta: float, tolerance: float) -> Expectation:
    """The E-step, lines 4 to 8. θ stands for exp(E[log θ]) up to a factor, which φ does not feel."""
    offsets, terms, repeats = bags
    topics, documents = len(alpha), len(offsets) - 1
    expected, gamma = np.zeros(counts.shape), np.zeros((documents, topics))
    if topics == 1:
        for at in range(offsets[documents]):
            expected[terms[at], 0] += repeats[at]
        return Expectation(expected, gamma)
    beta, theta, pull = _exp_log_beta(counts, eta), np.zeros(topics), np.zeros(topics)
    for document in range(documents):
        for topic in range(topics):
            gamma[document, topic] = theta[topic] = 1.0
        for _ in range(MAX_ITERATIONS):
            for at in range(offsets[document], offsets[document + 1]):
                scale = repeats[at] / _normaliser(theta, beta, terms[at])
                for topic in range(topics):
                    pull[topic] += scale * beta[terms[at], topic]
            change = 0.0
            for topic in range(topics):
                updated = alpha[topic] + theta[topic] * pull[topic]
                change += abs(updated - gamma[document, topic])
                gamma[document, topic], theta[topic], pull[topic] = updated, quick_exp_digamma(updated), 0.0
            if change < tolerance * topics:
                break
        for at in range(offsets[document], offsets[document + 1]):
            scale = repeats[at] / _normaliser(theta, beta, terms[at])
            for topic in range(topics):
                expected[terms[at], topic] += scale * beta[terms[at], topic] * theta[topic]
    return Expectation(expected, gamma)


@kernel
def maximise(counts: np.ndarray, expected: np.ndarray, rate: float, scale: float) -> np.ndarray:
    """The M-step, lines 9 and 10. `scale` is D over the size of the batch."""
    blended = np.empty(counts.shape)
    for term in range(len(counts)):
        for topic in range(counts.shape[1]):
            blended[term, topic] = (1.0 - rate) * counts[term, topic] + rate * scale * expected[term, topic]
    return blended
