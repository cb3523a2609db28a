"""Documents as bags of words and word pairs, over a vocabulary that is made anew for each update."""

from typing import Any, NamedTuple

import numpy as np

from topictide.stories.compiled import small_step, step
from topictide.stories.subtopics.compiled import routine

# `term` is a hash, never 0; `word` is its spelling, as an index into the lexicon.
TOKEN = np.dtype([("term", "u4"), ("word", "i4"), ("adjacent", "?")])
# The key of a word is its hash. That of a pair has the first word's hash in its upper half.
TERM = np.dtype([("key", "i8"), ("word", "i4"), ("next_word", "i4"), ("votes", "i4")])
NO_WORD = -1


class Corpus(NamedTuple):
    offsets: np.ndarray
    tokens: np.ndarray


class Vocabulary(NamedTuple):
    """A hash table that numbers terms in order of first appearance."""

    cells: np.ndarray  # a term's number plus one; 0 if vacant
    terms: np.ndarray
    size: np.ndarray  # one element


class Bags(NamedTuple):
    offsets: np.ndarray
    terms: np.ndarray
    counts: np.ndarray


def term_keys(hashes: np.ndarray) -> np.ndarray:
    """Half a hash is ample to tell apart the terms of one story."""
    return np.maximum(hashes.astype(np.uint32), 1)


@routine
def new_vocabulary(capacity: int) -> Vocabulary:
    cells = 8
    while cells < 2 * capacity:
        cells *= 2
    return Vocabulary(np.zeros(cells, np.int32), np.empty(capacity, TERM), np.zeros(1, np.int64))


@small_step
def _pair_key(first: int, second: int) -> Any:
    return np.int64(first) << 32 | np.int64(second)


@small_step
def words_of(key: int) -> tuple[int, int]:
    """The hashes of a pair's words, or a word's twice."""
    first, last = key >> 32 & 0xFFFFFFFF, key & 0xFFFFFFFF
    return first if first else last, last


@small_step
def _cell(cells: np.ndarray, terms: np.ndarray, key: int) -> int:
    cell = ((key ^ (key >> 29)) * 0x2545F4914F6CDD1D >> 32) & (len(cells) - 1)
    while cells[cell] and terms[cells[cell] - 1].key != key:
        cell = (cell + 1) & (len(cells) - 1)
    return cell


@small_step
def enter(vocabulary: Vocabulary, key: int, word: int, next_word: int, votes: int) -> int:
    """The number of a term, which is added if new. Its spelling is settled by a running majority vote."""
    cells, terms, size = vocabulary
    cell = _cell(cells, terms, key)
    if not cells[cell]:
        terms[size[0]].key, terms[size[0]].votes = key, 0
        size[0] += 1
        cells[cell] = size[0]
    term = terms[cells[cell] - 1]
    if term.votes <= 0:
        term.word, term.next_word, term.votes = word, next_word, 0
    term.votes += votes if term.word == word and term.next_word == next_word else -votes
    return cells[cell] - 1


@step
def count_tokens(corpus: Corpus, documents: np.ndarray) -> int:
    total = 0
    for document in documents:
        total += corpus.offsets[document + 1] - corpus.offsets[document]
    return total


@routine
def _enter_frequent_pairs(corpus: Corpus, documents: np.ndarray, vocabulary: Vocabulary, least: int) -> None:
    tokens = corpus.tokens
    total = count_tokens(corpus, documents)
    pairs = new_vocabulary(total)
    holders, last_holder = np.zeros(total, np.int32), np.zeros(total, np.int32)
    for document in documents:
        for at in range(corpus.offsets[document] + 1, corpus.offsets[document + 1]):
            first, second = tokens[at - 1], tokens[at]
            if second.adjacent and first.term != second.term:
                key = _pair_key(first.term, second.term)
                pair = enter(pairs, key, first.word, second.word, 1)
                if last_holder[pair] != document + 1:
                    last_holder[pair] = document + 1
                    holders[pair] += 1
    for pair in range(pairs.size[0]):
        if holders[pair] >= least:
            term = pairs.terms[pair]
            enter(vocabulary, term.key, term.word, term.next_word, 1)


@routine
def to_bags(corpus: Corpus, documents: np.ndarray, vocabulary: Vocabulary, pair_documents: int) -> Bags:
    """Each document's words, and its word pairs that are frequent or already known (section 4.3.2.1).

    The vocabulary must have room for two more terms per token.
    """
    _enter_frequent_pairs(corpus, documents, vocabulary, pair_documents)
    tokens, cells, known = corpus.tokens, vocabulary.cells, vocabulary.terms
    capacity = 2 * count_tokens(corpus, documents)
    offsets, terms, counts = (
        np.zeros(len(documents) + 1, np.int32),
        np.empty(capacity, np.int32),
        np.empty(capacity),
    )
    places = np.zeros(len(known), np.int32)  # one past where each term was last put
    used = 0
    for index, document in enumerate(documents):
        for at in range(corpus.offsets[document], corpus.offsets[document + 1]):
            token = tokens[at]
            word = enter(vocabulary, token.term, token.word, NO_WORD, 1)
            pair = -1
            if token.adjacent and at > corpus.offsets[document]:
                pair = cells[_cell(cells, known, _pair_key(tokens[at - 1].term, token.term))] - 1
            for term in (word, pair):
                if term < 0:
                    continue
                if places[term] <= offsets[index]:
                    terms[used], counts[used] = term, 0.0
                    used += 1
                    places[term] = used
                counts[places[term] - 1] += 1.0
        offsets[index + 1] = used
    return Bags(offsets, terms, counts)
