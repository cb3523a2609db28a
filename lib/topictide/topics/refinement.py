"""Settling each item in the topic that it fits best, or in none.

HC^f+ decides from single pairs, so it leaves some items out and lets others in on a chance word or two.
"""

import numpy as np

from topictide.jit import kernel
from topictide.topics.join import Pairs
from topictide.topics.keywords import Items
from topictide.topics.settings import TopicSettings
from topictide.topics.sparse import (
    ZERO,
    Rows,
    accumulate,
    drain,
    multiply,
    new_accumulator,
    strongest,
    transpose,
)

PROFILE = 60  # keywords of a topic that an item is compared with
TOPICS_PER_KEYWORD = 10  # the strongest; bounds the cost of an item
DISCOUNT = 0.4  # of the largest term of a cosine: a single word in common is weak evidence
VOTE = 0.2  # what the agreement of all an item's neighbours adds to its cosine
ABSTAINING = 0.02  # weight of a neighbour who votes for nothing, so that faint neighbours decide little
SIZE_PRIOR = 0.1  # exponent of a topic's size in its fit: a large one's cosines are lower, but surer
TRIAL = 0.7  # of `membership`, the fit that is enough before the last pass
# An item is in a second topic too if that has this much of its best fit, and of `membership`.
SECOND, SECOND_FIT = 0.75, 2.5


def neighbour_votes(pairs: Pairs, items: int) -> Rows:
    """For each item, the items it is paired with and their say in its topic."""
    ends = np.concatenate([pairs.first, pairs.second])
    weights = np.tile(pairs.similarity.astype(np.float32) ** 2, 2)
    weights *= VOTE / (np.bincount(ends, weights, items) + ABSTAINING)[ends]
    by_end = transpose(Rows(np.arange(len(ends) + 1), ends, weights, items))
    return by_end._replace(columns=np.concatenate([pairs.second, pairs.first])[by_end.columns], width=items)


def refine(members: Rows, items: Items, votes: Rows, settings: TopicSettings, final: bool) -> Rows:
    """One pass over all items. Returns each topic's items with their fit."""
    keywords = items.keywords if settings.weighted else items.keywords.unit()
    profiles = multiply(members, keywords, PROFILE)
    index = strongest(transpose(profiles.unit()), TOPICS_PER_KEYWORD)
    shares = members.with_weights(members.weights / items.masses[members.columns])  # its copies stay in
    own = transpose(members.with_weights(cosines_without_self(shares, profiles, keywords)))
    homes = strongest(transpose(members), 1).binary()
    priors = (members.totals() ** SIZE_PRIOR).astype(np.float32)
    fits = _best_two(keywords, index, own, homes, votes, priors)

    best = np.repeat(fits.first(1).totals().astype(np.float32), fits.lengths)
    is_first = np.arange(len(best)) == np.repeat(fits.offsets[:-1], fits.lengths)
    if not final:
        return transpose(fits.where(is_first & (best >= TRIAL * settings.membership)))
    second = fits.weights >= np.maximum(SECOND * best, SECOND_FIT * settings.membership)
    return transpose(fits.where(np.where(is_first, best >= settings.membership, second)))


@kernel
def cosines_without_self(members: Rows, profiles: Rows, keywords: Rows) -> np.ndarray:
    """Each member's cosine to the rest of its topic. Counted with itself, any item fits a small topic."""
    cosines, dense = np.empty_like(members.weights), np.zeros(profiles.width, np.float32)
    for topic in range(len(members.offsets) - 1):
        square = 0.0
        for entry in range(profiles.offsets[topic], profiles.offsets[topic + 1]):
            dense[profiles.columns[entry]] = profiles.weights[entry]
            square += profiles.weights[entry] ** 2
        for member in range(members.offsets[topic], members.offsets[topic + 1]):
            item, dot, largest, rest_square = members.columns[member], 0.0, 0.0, square
            for entry in range(keywords.offsets[item], keywords.offsets[item + 1]):
                whole = dense[keywords.columns[entry]]
                rest = max(whole - members.weights[member] * keywords.weights[entry], np.float32(0))
                dot += rest * keywords.weights[entry]
                largest = max(largest, rest * keywords.weights[entry])
                rest_square += rest**2 - whole**2
            cosines[member] = (dot - DISCOUNT * largest) / np.sqrt(max(rest_square, 1e-3))
        for entry in range(profiles.offsets[topic], profiles.offsets[topic + 1]):
            dense[profiles.columns[entry]] = 0
    return cosines


@kernel
def _best_two(keywords: Rows, index: Rows, own: Rows, homes: Rows, votes: Rows, priors: np.ndarray) -> Rows:
    """Each item's two best topics by fit: its cosine times the topic's prior, plus its neighbours' votes."""
    height = len(keywords.offsets) - 1
    offsets = np.zeros(height + 1, np.int64)
    homes_each = min(2, index.width)
    topics, fits = np.empty(2 * height, np.int32), np.empty(2 * height, np.float32)
    scores, largest = new_accumulator(index.width), np.zeros(index.width, np.float32)
    for item in range(height):
        count = ZERO
        for entry in range(keywords.offsets[item], keywords.offsets[item + 1]):
            start, end = index.offsets[keywords.columns[entry]], index.offsets[keywords.columns[entry] + 1]
            count = accumulate(scores, count, index, start, end, keywords.weights[entry])
            for at in range(start, end):
                topic = np.uint32(index.columns[at])
                largest[topic] = max(largest[topic], keywords.weights[entry] * index.weights[at])
        for topic in scores.touched[:count]:
            scores.sums[topic] = (scores.sums[topic] - DISCOUNT * largest[topic]) * priors[topic]
            largest[topic] = 0
        for entry in range(own.offsets[item], own.offsets[item + 1]):
            if scores.sums[own.columns[entry]] > 0:
                scores.sums[own.columns[entry]] = max(own.weights[entry] * priors[own.columns[entry]], 1e-9)
        for entry in range(votes.offsets[item], votes.offsets[item + 1]):
            start, end = homes.offsets[votes.columns[entry]], homes.offsets[votes.columns[entry] + 1]
            count = accumulate(scores, count, homes, start, end, votes.weights[entry])
        offsets[item + 1] = drain(scores, count, homes_each, topics, fits, offsets[item])
    return Rows(offsets, topics[: offsets[-1]], fits[: offsets[-1]], index.width)
