"""The terms that stand for each subtopic of a model."""

import math

import numpy as np

from topictide.stories.compiled import small_step
from topictide.stories.subtopics.bags import NO_WORD, Corpus, words_of
from topictide.stories.subtopics.compiled import routine
from topictide.stories.subtopics.learning import FADED, Model
from topictide.stories.subtopics.settings import Rules

BUCKETS = 1 << 15
HORIZON = 1 << 24  # tokens
TOGETHER = 4.0  # the log of the gain for a term that was written together with all those chosen before it
LONE, LONE_FACTOR = 1.5, 1e-3  # a term seen once says little, and only fills a short list


def new_background() -> np.ndarray:
    """How often the whole feed uses each term, by hash. The last element is the total."""
    return np.zeros(BUCKETS + 1, np.int32)


@small_step
def count_background(background: np.ndarray, corpus: Corpus, document: int) -> None:
    for at in range(corpus.offsets[document], corpus.offsets[document + 1]):
        background[corpus.tokens[at].term % BUCKETS] += 1
        background[BUCKETS] += 1
    if background[BUCKETS] > HORIZON:
        for bucket in range(BUCKETS + 1):
            background[bucket] //= 2


@routine
def _scores(weights: np.ndarray, masses: np.ndarray, background: np.ndarray, distinctive: bool) -> np.ndarray:
    """p(w|k), raised for terms that the story's other subtopics and the rest of the feed use less."""
    scores, start = np.empty(len(weights)), 0
    while start < len(weights):
        end, total = start, 0.0
        while end < len(weights) and weights[end].key == weights[start].key:
            scores[end] = weights[end]["count"] / masses[weights[end].topic]
            total += scores[end]
            end += 1
        first, last = words_of(weights[start].key)
        rarity = background[BUCKETS] / (1.0 + min(background[first % BUCKETS], background[last % BUCKETS]))
        for at in range(start, end if distinctive else start):
            scores[at] *= math.sqrt(scores[at] / total) * math.log(1.0 + scores[at] * rarity) ** 2
            if weights[at].next_word != NO_WORD:  # a pair is shown if it is about half of its words' use
                scores[at] *= 3.0
            if weights[at]["count"] < LONE:
                scores[at] *= LONE_FACTOR
        start = end
    return scores


@routine
def _choose(
    weights: np.ndarray, scores: np.ndarray, candidates: np.ndarray, shown: np.ndarray, gain: float
) -> int:
    """Fill `shown` from `candidates`, best first. Returns how many there are.

    Terms that were written together with those already chosen are preferred, so that a subtopic of several
    threads reads as its main one. No word is shown twice, alone and in a pair.
    """
    partners, bonus = np.zeros(len(candidates), np.int32), np.empty(len(shown) + 1)
    left, used, best = len(candidates), 0, 0
    for index in range(left):
        if scores[candidates[index]] > scores[candidates[best]]:
            best = index
    while left and used < len(shown):
        chosen, place = candidates[best], used
        while place and scores[shown[place - 1]] < scores[chosen]:
            shown[place], place = shown[place - 1], place - 1
        shown[place], used = chosen, used + 1
        bonus[0], step = 1.0, math.exp(gain / used)
        for count in range(used):
            bonus[count + 1] = bonus[count] * step
        (first, last), recent = words_of(weights[chosen].key), weights[chosen].recent
        kept, strongest = 0, -1.0
        for index in range(left):
            at = candidates[index]
            one, other = words_of(weights[at].key)
            if (one != first) & (one != last) & (other != first) & (other != last):
                candidates[kept], partners[kept] = at, partners[index] + (weights[at].recent & recent != 0)
                if scores[at] * bonus[partners[kept]] > strongest:
                    best, strongest = kept, scores[at] * bonus[partners[kept]]
                kept += 1
        left = kept
    return used


@routine
def summarise(
    model: Model, background: np.ndarray, rules: Rules
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights to show, by subtopic; each weight's part of its subtopic's score; each subtopic's share."""
    weights = model.weights
    shares, total = np.zeros(len(model.alpha)), 0.0
    for weight in weights:
        shares[weight.topic] += weight["count"]
        total += weight["count"]
    scores = _scores(weights, shares, background, rules.distinctive)
    shown, candidates, used = np.empty(len(weights), np.int32), np.empty(len(weights), np.int32), 0
    for topic in range(len(shares)):
        shares[topic] /= total
        if not shares[topic] > FADED / len(shares):
            continue
        count, score = 0, 1e-300
        for at in range(len(weights)):
            candidates[count] = at
            count += weights[at].topic == topic
        for index in range(count):
            score += scores[candidates[index]]
        for index in range(count):
            scores[candidates[index]] /= score
        gain = TOGETHER if rules.distinctive else 0.0
        used += _choose(weights, scores, candidates[:count], shown[used : used + rules.terms], gain)
    return shown[:used], scores, shares
