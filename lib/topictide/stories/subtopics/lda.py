"""One update of online variational Bayes for LDA (Algorithm 2.3, after Hoffman, Blei and Bach).

Topics are held as `counts`, the matrix λ - η with a row for each term, so that an unseen term is a zero row.
"""

import math

import numpy as np

from topictide.jit import kernel
from topictide.stories.subtopics.bags import Bags
from topictide.stories.subtopics.dirichlet import digamma, exp_digamma

MAX_ITERATIONS = 50


@kernel
def learning_rate(documents: int, seen: int, batch_size: int, delay: float, decay: float) -> float:
    """ρ of line 1 for a batch of any size, `seen` including it. It is never less than the batch's share."""
    return min(1.0, max(documents / seen, documents / batch_size * (delay + seen / batch_size) ** -decay))


@kernel
def topic_masses(counts: np.ndarray) -> np.ndarray:
    masses = np.zeros(counts.shape[1])
    for term in range(len(counts)):
        for topic in range(len(masses)):
            masses[topic] += counts[term, topic]
    return masses


@kernel
def _exp_log_beta(counts: np.ndarray, eta: float) -> np.ndarray:
    """exp(E[log β])."""
    scales = topic_masses(counts)
    for topic in range(len(scales)):
        scales[topic] = 1.0 / exp_digamma(scales[topic] + len(counts) * eta)
    unseen = exp_digamma(eta)
    beta = np.empty(counts.shape)
    for term in range(len(counts)):
        for topic in range(len(scales)):
            count = counts[term, topic]
            beta[term, topic] = scales[topic] * (exp_digamma(count + eta) if count > 1e-4 else unseen)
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
def expect(
    bags: Bags, counts: np.ndarray, alpha: np.ndarray, eta: float, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """The E-step, lines 4 to 8. Returns Σ n φ for each term and topic, and the mean of E[log θ]."""
    offsets, terms, repeats = bags
    topics, documents = len(alpha), len(offsets) - 1
    expected, mean_log_theta = np.zeros(counts.shape), np.zeros(topics)
    if topics == 1:
        for at in range(offsets[documents]):
            expected[terms[at], 0] += repeats[at]
        return expected, mean_log_theta
    beta = _exp_log_beta(counts, eta)
    gamma, theta, pull = np.empty(topics), np.empty(topics), np.empty(topics)
    for document in range(documents):
        for topic in range(topics):
            gamma[topic] = theta[topic] = 1.0  # θ is exp(E[log θ]) up to a factor, which φ does not feel
        last = False
        for iteration in range(MAX_ITERATIONS + 1):
            for topic in range(topics):
                pull[topic] = 0.0
            for at in range(offsets[document], offsets[document + 1]):
                term, norm = terms[at], 1e-300
                for topic in range(topics):
                    norm += theta[topic] * beta[term, topic]
                scale = repeats[at] / norm
                for topic in range(topics):
                    if last:
                        expected[term, topic] += scale * beta[term, topic] * theta[topic]
                    else:
                        pull[topic] += scale * beta[term, topic]
            if last:
                break
            change = 0.0
            for topic in range(topics):
                updated = alpha[topic] + theta[topic] * pull[topic]
                change += abs(updated - gamma[topic])
                gamma[topic], theta[topic] = updated, exp_digamma(updated)
            last = change < tolerance * topics or iteration == MAX_ITERATIONS - 1
        total = 0.0
        for topic in range(topics):
            total += gamma[topic]
        scale = 1.0 / exp_digamma(total)
        for topic in range(topics):
            mean_log_theta[topic] += math.log(theta[topic] * scale) / documents
    return expected, mean_log_theta


@kernel
def maximise(counts: np.ndarray, expected: np.ndarray, rate: float, scale: float) -> np.ndarray:
    """The M-step, lines 9 and 10. `scale` is D over the size of the batch."""
    blended = np.empty(counts.shape)
    for term in range(len(counts)):
        for topic in range(counts.shape[1]):
            blended[term, topic] = (1.0 - rate) * counts[term, topic] + rate * scale * expected[term, topic]
    return blended
