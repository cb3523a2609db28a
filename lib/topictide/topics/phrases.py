"""Growing a topic's strongest terms into the phrases that its documents use them in."""

from typing import NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.topics.sparse import Rows

MAX_PHRASES, MAX_WORDS, PHRASE_WORDS = 4, 6, 4  # a label takes no further phrase once it has MAX_WORDS
WEAKEST = 0.25  # of the strongest term's weight, for a term to start a phrase
USES = 32  # of each term that are read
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
    starts_phrase: np.ndarray
    tokens: np.ndarray  # one use of the word in its phrase
    gap_in: np.ndarray  # the document of that use, if something stands between it and the word before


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
def find_phrases(reading: Reading, terms: Rows, examples: Rows, words: np.ndarray) -> Parts:
    """Label each topic. `words` holds a spelling for every entry of `terms`, which is changed to the topic's own."""
    height = len(terms.offsets) - 1
    room = height * (MAX_WORDS + PHRASE_WORDS)
    parts = Parts(
        np.zeros(height + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.bool_),
        np.empty(room, np.int64),
        np.empty(room, np.int64),
    )
    slots, used_by = np.zeros(terms.width, np.int64), np.zeros(terms.width, np.int64)
    votes, count = np.zeros(len(reading.preference), np.float32), 0
    for topic in range(height):
        start, end = terms.offsets[topic], terms.offsets[topic + 1]
        uses, found = _find_uses(reading, terms.columns[start:end], examples, topic, slots)
        phrases = 0
        for entry in range(start, end):
            own = uses[entry - start, : found[entry - start]]
            if len(own):
                words[entry] = _spelling(reading, own, 0, votes)
            wanted = phrases < MAX_PHRASES and count - parts.offsets[topic] < MAX_WORDS
            wanted &= (
                terms.weights[entry] >= WEAKEST * terms.weights[start]
                and reading.preference[words[entry]] > 0
            )
            if not len(own) or not wanted or used_by[terms.columns[entry]] == topic + 1:
                continue
            own, left, right = _grow(reading, own, used_by, topic + 1)
            for shift in range(left, right + 1):
                token = own[0, 0] + shift
                parts.words[count], parts.tokens[count] = _spelling(reading, own, shift, votes), token
                parts.starts_phrase[count] = shift == left
                parts.gap_in[count] = NONE if shift == left or reading.adjacent[token] else own[0, 1]
                count += 1
            phrases += 1
        if not phrases:  # only hashtags
            parts.words[count], parts.starts_phrase[count], parts.gap_in[count] = words[start], True, NONE
            count += 1
        parts.offsets[topic + 1] = count
    return Parts(
        parts.offsets,
        parts.words[:count],
        parts.starts_phrase[:count],
        parts.tokens[:count],
        parts.gap_in[:count],
    )


@kernel
def _find_uses(
    reading: Reading, terms: np.ndarray, examples: Rows, topic: int, slots: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each term, its first uses in the topic's examples as (token, document), and their number."""
    uses, found = np.empty((len(terms), USES, 2), np.int64), np.zeros(len(terms), np.int64)
    for slot in range(len(terms) - 1, -1, -1):
        slots[terms[slot]] = slot + 1
    for document in examples.columns[examples.offsets[topic] : examples.offsets[topic + 1]]:
        for token in range(reading.offsets[document], reading.offsets[document + 1]):
            slot = slots[reading.terms[token]] - 1
            if slot >= 0 and found[slot] < USES:
                uses[slot, found[slot], 0], uses[slot, found[slot], 1] = token, document
                found[slot] += 1
    for term in terms:
        slots[term] = 0
    return uses, found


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
def _grow(reading: Reading, uses: np.ndarray, used_by: np.ndarray, stamp: int) -> tuple[np.ndarray, int, int]:
    """Extend a term to either side while half of its uses agree. Returns those uses and the phrase's extent."""
    left = right = np.int64(0)
    needed = max((len(uses) + 1) // 2, min(len(uses), 2))
    used_by[reading.terms[uses[0, 0]]] = stamp
    while right - left + 1 < PHRASE_WORDS:
        before, before_support = _commonest(reading, uses, left - 1, used_by, stamp)
        after, after_support = _commonest(reading, uses, right + 1, used_by, stamp)
        if max(before_support, after_support) < needed:
            break
        if before_support >= after_support:
            left -= 1
            term, shift = before, left
        else:
            right += 1
            term, shift = after, right
        used_by[term], kept = stamp, 0
        for use in range(len(uses)):
            if _term_beside(reading, uses[use, 0], uses[use, 1], shift) == term:
                uses[kept, 0], uses[kept, 1] = uses[use, 0], uses[use, 1]
                kept += 1
        uses = uses[:kept]
    return uses, left, right


@kernel
def _commonest(
    reading: Reading, uses: np.ndarray, shift: int, used_by: np.ndarray, stamp: int
) -> tuple[int, float]:
    """The unused term that most often stands `shift` places from these uses, and its support."""
    beside = np.empty(len(uses), np.int64)
    for use in range(len(uses)):
        beside[use] = _term_beside(reading, uses[use, 0], uses[use, 1], shift)
    best, most = NONE, 0.0
    for first in range(len(uses) // 2 + 1):
        if beside[first] == NONE or beside[first] == best or used_by[beside[first]] == stamp:
            continue
        support = 0.0
        for use in range(first, len(uses)):
            if beside[use] == beside[first]:  # across a stop word or punctuation, more must agree
                support += 1 if reading.adjacent[uses[use, 0] + shift + (shift < 0)] else 0.75
        if support > most:
            best, most = beside[first], support
    return best, most


@kernel(forceinline=True)
def _term_beside(reading: Reading, token: int, document: int, shift: int) -> int:
    token += shift
    inside = reading.offsets[document] <= token < reading.offsets[document + 1]
    return reading.terms[token] if inside and reading.preference[reading.words[token]] > 0 else NONE
