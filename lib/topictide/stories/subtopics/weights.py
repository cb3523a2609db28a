"""A model's matrix as it is stored, sparse and bounded, and as it is computed with."""

import math
from typing import NamedTuple

import numpy as np

from topictide.stories.subtopics.bags import Bags, Vocabulary, enter
from topictide.stories.subtopics.compiled import routine

# One cell of λ - η. The cells of a term lie together, and those left out are zero.
# `recent` has a bit for each of the subtopic's last 64 documents, set if it holds the term.
WEIGHT = np.dtype(
    [("key", "i8"), ("recent", "i8"), ("word", "i4"), ("next_word", "i4"), ("topic", "i4"), ("count", "f4")]
)
LEAST_COUNT = 0.25


class Matrix(NamedTuple):
    """By term and topic."""

    counts: np.ndarray
    recent: np.ndarray


@routine
def enter_terms(weights: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """The number of each weight's term."""
    numbers = np.empty(len(weights), np.int32)
    for at, weight in enumerate(weights):
        votes = int(min(weight["count"], 1e4)) + 1
        numbers[at] = enter(vocabulary, weight.key, weight.word, weight.next_word, votes)
    return numbers


@routine
def to_matrix(weights: np.ndarray, numbers: np.ndarray, terms: int, topics: int) -> Matrix:
    counts, recent = np.zeros((terms, topics)), np.zeros((terms, topics), np.int64)
    for at, weight in enumerate(weights):
        counts[numbers[at], weight.topic], recent[numbers[at], weight.topic] = weight["count"], weight.recent
    return Matrix(counts, recent)


@routine
def note_documents(recent: np.ndarray, bags: Bags, gamma: np.ndarray) -> None:
    """Shift a batch's documents into the `recent` bits of their main topics."""
    strongest, later = np.zeros(len(gamma), np.int32), np.zeros(recent.shape[1], np.int32)
    for document in range(len(gamma)):
        for topic in range(len(later)):
            if gamma[document, topic] > gamma[document, strongest[document]]:
                strongest[document] = topic
        later[strongest[document]] += 1
    for term in range(len(recent)):
        for topic in range(len(later)):
            recent[term, topic] = recent[term, topic] << later[topic] if later[topic] < 64 else 0
    for document in range(len(gamma)):
        topic = strongest[document]
        later[topic] -= 1
        if later[topic] < 64:
            for at in range(bags.offsets[document], bags.offsets[document + 1]):
                recent[bags.terms[at], topic] |= 1 << later[topic]


@routine
def heaviest(matrix: Matrix, terms: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` weights: rare terms leave the vocabulary here (section 2.3.5)."""
    counts, recent = matrix
    quota = np.zeros(256, np.int32)  # first a histogram of the counts, eight levels to a doubling
    level_of = np.zeros(counts.shape, np.int32)
    for term in range(len(counts)):
        for topic in range(counts.shape[1]):
            if counts[term, topic] >= LEAST_COUNT:
                level_of[term, topic] = min(255, 1 + int(8 * math.log2(counts[term, topic] / LEAST_COUNT)))
                quota[level_of[term, topic]] += 1
    room = limit
    for level in range(255, 0, -1):
        quota[level] = min(quota[level], room)
        room -= quota[level]
    weights, used = np.empty(limit - room, WEIGHT), 0
    for term in range(len(counts)):
        for topic in range(counts.shape[1]):
            if quota[level_of[term, topic]]:
                quota[level_of[term, topic]] -= 1
                weight, source = weights[used], terms[term]
                weight.key, weight.word, weight.next_word = source.key, source.word, source.next_word
                weight.topic, weight["count"], weight.recent = topic, counts[term, topic], recent[term, topic]
                used += 1
    return weights
