"""Growing a topic's strongest terms into the phrases that its documents use them in."""

from typing import NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.topics.sparse import ZERO, Rows

MAX_PHRASES, MAX_WORDS, PHRASE_WORDS = 4, 6, 4  # a label takes no further phrase once it has MAX_WORDS
WEAKEST = 0.25  # of the strongest term's weight, for a term to start a phrase
USES = 96  # of each term that are read
APART = 0.75  # what a use counts for if a stop word or punctuation parts the two terms
NONE = -1


class Reading(NamedTuple):
    """The arrays of `Tokens`, and what a use of each spelling counts for; hashtags count for nothing."""

    offsets: np.ndarray
    terms: np.ndarray
    words: np.ndarray
    adjacent: np.ndarray
    preference: np.ndarray


class Parts(NamedTuple):
    """The words of all labels."""

    offsets: np.ndarray  # of each label
    words: np.ndarray
    tokens: np.ndarray  # one use of the word in its phrase
    documents: np.ndarray  # the document of that use, or NONE for the first word of a phrase


class _Label(NamedTuple):
    """The label being made. The first and third are indexed by term."""

    used_by: np.ndarray  # equal to `stamp` if the term is in the label
    stamp: int
    slots: np.ndarray  # 1 + its place among the topic's keywords, or 0
    found: np.ndarray  # the uses of each keyword


@kernel
def respell(terms: np.ndarray, words: np.ndarray, preference: np.ndarray, vocabulary_size: int) -> np.ndarray:
    """The usual spelling of each term."""
    votes, most = np.zeros(len(preference), np.float32), np.zeros(vocabulary_size, np.float32)
    usual = np.zeros(vocabulary_size, np.int32)
    for token in range(len(terms)):
        term, word = terms[token], words[token]
        votes[word] += preference[word]
        if votes[word] >= most[term]:
            most[term], usual[term] = votes[word], word
    return usual


@kernel
def find_phrases(
    reading: Reading, terms: Rows, families: np.ndarray, examples: Rows, words: np.ndarray
) -> Parts:
    """Label each topic, with no two phrases from one family of terms.

    `families` and `words` have a value for each entry of `terms`. The words become the topic's own spellings.
    """
    height = len(terms.offsets) - 1
    offsets, parts = (
        np.zeros(height + 1, np.int64),
        np.empty((3, height * (MAX_WORDS + PHRASE_WORDS)), np.int64),
    )
    slots, used_by = np.zeros(terms.width, np.int64), np.zeros(terms.width, np.int64)
    votes, count = np.zeros(len(reading.preference), np.float32), 0
    for topic in range(height):
        start, end = terms.offsets[topic], terms.offsets[topic + 1]
        uses, found = _find_uses(reading, terms.columns[start:end], examples, topic, slots)
        phrases = 0
        for entry in range(start, end):
            own = uses[entry - start, : found[entry - start]]
            if not len(own):
                continue
            words[entry] = _spelling(reading, own, ZERO, votes)
            wanted = phrases < MAX_PHRASES and count - offsets[topic] < MAX_WORDS
            wanted &= (
                terms.weights[entry] >= WEAKEST * terms.weights[start]
                and reading.preference[words[entry]] > 0
            )
            for other in range(start, end):
                wanted &= families[other] != families[entry] or used_by[terms.columns[other]] != topic + 1
            label = _Label(used_by, topic + 1, slots, found)
            if not wanted or _is_remnant(reading, own, label):
                continue
            own, left, right = _grow(reading, own, label)
            for shift in range(left, right + 1):
                use = _closest_use(reading, own, shift)
                parts[0, count], parts[1, count] = _spelling(reading, own, shift, votes), own[use, 0] + shift
                parts[2, count] = NONE if shift == left else own[use, 1]
                count += 1
            phrases += 1
        if not phrases:  # only hashtags
            parts[0, count], parts[2, count] = words[start], NONE
            count += 1
        offsets[topic + 1] = count
        for entry in range(start, end):
            slots[terms.columns[entry]] = 0
    return Parts(offsets, parts[0, :count], parts[1, :count], parts[2, :count])


@kernel
def _find_uses(
    reading: Reading, terms: np.ndarray, examples: Rows, topic: int, slots: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's first uses in the examples, as (token, document), and their number. Fills `slots`."""
    uses, found = np.empty((len(terms), USES, 2), np.int64), np.zeros(len(terms), np.int64)
    for slot in range(len(terms) - 1, -1, -1):
        slots[terms[slot]] = slot + 1
    for document in examples.columns[examples.offsets[topic] : examples.offsets[topic + 1]]:
        for token in range(reading.offsets[document], reading.offsets[document + 1]):
            slot = slots[reading.terms[token]] - 1
            if slot >= 0 and found[slot] < USES:
                uses[slot, found[slot], 0], uses[slot, found[slot], 1] = token, document
                found[slot] += 1
    return uses, found


@kernel
def _is_remnant(reading: Reading, uses: np.ndarray, label: _Label) -> bool:
    """Whether a term nearly always adjoins one already in the label, as "Arabia" does "Saudi"."""
    beside = 0
    for use in range(len(uses)):
        for shift in range(-1, 2, 2):
            term = _term_beside(reading, uses[use, 0], uses[use, 1], shift)
            if term != NONE and label.used_by[term] == label.stamp:
                beside += reading.adjacent[uses[use, 0] + (shift > 0)]
    return beside >= 0.8 * len(uses) > 1


@kernel
def _closest_use(reading: Reading, uses: np.ndarray, shift: int) -> int:
    """A use in which the token `shift` places on directly follows the one before, if there is one."""
    for use in range(len(uses)):
        if reading.adjacent[uses[use, 0] + shift]:
            return use
    return 0


@kernel
def _spelling(reading: Reading, uses: np.ndarray, shift: int, votes: np.ndarray) -> int:
    """The usual spelling of the tokens `shift` places after these uses."""
    best = reading.words[uses[0, 0] + shift]
    for use in range(len(uses)):
        word = reading.words[uses[use, 0] + shift]
        votes[word] += reading.preference[word]
        if votes[word] > votes[best]:
            best = word
    for use in range(len(uses)):
        votes[reading.words[uses[use, 0] + shift]] = 0
    return best


@kernel
def _grow(reading: Reading, uses: np.ndarray, label: _Label) -> tuple[np.ndarray, int, int]:
    """Extend a term to either side while its uses agree. Returns those that do, and the phrase's extent."""
    left = right = ZERO
    all_uses = len(uses)
    label.used_by[reading.terms[uses[0, 0]]] = label.stamp
    while right - left + 1 < PHRASE_WORDS:
        before, before_support = _commonest(reading, uses, all_uses, left - 1, label)
        after, after_support = _commonest(reading, uses, all_uses, right + 1, label)
        if before == NONE and after == NONE:
            break
        if before_support >= after_support:
            left -= 1
            term, shift = before, left
        else:
            right += 1
            term, shift = after, right
        label.used_by[term], kept = label.stamp, 0
        for use in range(len(uses)):
            if _term_beside(reading, uses[use, 0], uses[use, 1], shift) == term:
                uses[kept, 0], uses[kept, 1] = uses[use, 0], uses[use, 1]
                kept += 1
        uses = uses[:kept]
    return uses, left, right


@kernel
def _commonest(
    reading: Reading, uses: np.ndarray, all_uses: int, shift: int, label: _Label
) -> tuple[int, float]:
    """The unused term that stands `shift` places from half of the uses, and its support.

    A quarter is enough for a keyword that mostly stands there, as a first name does.
    """
    beside = np.empty(len(uses), np.int64)
    for use in range(len(uses)):
        beside[use] = _term_beside(reading, uses[use, 0], uses[use, 1], shift)
    best, most = NONE, 0.0
    for first in range(min(len(uses), 12)):  # a frequent neighbour is among the first few
        term = beside[first]
        if term in (NONE, best) or label.used_by[term] == label.stamp:
            continue
        support = 0.0
        for use in range(first, len(uses)):
            if beside[use] == term:
                support += 1 if reading.adjacent[uses[use, 0] + shift + (shift < 0)] else APART
        needed = max(all_uses / 2, min(all_uses, 2 * APART))
        if label.slots[term] and abs(shift) == 1:
            needed = min(needed, max(all_uses / 4, 0.6 * label.found[label.slots[term] - 1], 2))
        if support > most and support >= needed:
            best, most = term, support
    return best, most


@kernel(forceinline=True)
def _term_beside(reading: Reading, token: int, document: int, shift: int) -> int:
    token += shift
    inside = reading.offsets[document] <= token < reading.offsets[document + 1]
    return reading.terms[token] if inside and reading.preference[reading.words[token]] > 0 else NONE
