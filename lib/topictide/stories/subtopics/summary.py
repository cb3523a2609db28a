"""The terms that stand for each subtopic of a model."""

import numpy as np

from topictide.jit import kernel
from topictide.stories.subtopics.bags import NO_WORD
from topictide.stories.subtopics.learning import FADED, Model
from topictide.stories.subtopics.settings import Rules


@kernel
def _scores(model: Model, masses: np.ndarray, distinctive: bool) -> np.ndarray:
    """p(w|k) p(k|w) for each weight, subtopics taken as equally likely. A pair counts for both its words."""
    weights = model.weights
    scores, start = np.empty(len(weights)), 0
    while start < len(weights):
        end, total = start, 0.0
        while end < len(weights) and weights[end].key == weights[start].key:
            scores[end] = weights[end]["count"] / masses[weights[end].topic]
            total += scores[end]
            end += 1
        for at in range(start, end):
            if distinctive:
                scores[at] *= scores[at] / total
            if weights[at].next_word != NO_WORD:
                scores[at] *= 2.0
        start = end
    return scores


@kernel
def _overlap(key: int, other: int) -> bool:
    """Whether two terms have a word in common."""
    first, last, other_first, other_last = key >> 32, key & 0xFFFFFFFF, other >> 32, other & 0xFFFFFFFF
    first, other_first = first & 0xFFFFFFFF, other_first & 0xFFFFFFFF
    return last in (other_first, other_last) or (first != 0 and first in (other_first, other_last))


@kernel
def summarise(model: Model, rules: Rules) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights to show, by subtopic and best first; every weight's score; each subtopic's share."""
    weights = model.weights
    shares, total = np.zeros(len(model.alpha)), 0.0
    for weight in weights:
        shares[weight.topic] += weight["count"]
        total += weight["count"]
    scores = _scores(model, shares, rules.distinctive)
    shown, candidates, used = np.empty(len(weights), np.int32), np.empty(len(weights), np.int32), 0
    for topic in range(len(shares)):
        shares[topic] /= total
        if not shares[topic] > FADED / len(shares):
            continue
        left = 0
        for at in range(len(weights)):
            if weights[at].topic == topic:
                candidates[left] = at
                left += 1
        start = used
        while left and used < start + rules.terms:
            best = 0
            for index in range(1, left):
                if scores[candidates[index]] > scores[candidates[best]]:
                    best = index
            shown[used] = candidates[best]
            left -= 1
            candidates[best] = candidates[left]
            repeated = False
            for earlier in range(start, used):
                repeated |= _overlap(weights[shown[earlier]].key, weights[shown[used]].key)
            used += not repeated
    return shown[:used], scores, shares
