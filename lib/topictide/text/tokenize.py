"""Text to tokens. Compiled loops handle every occurrence of a word, and Python sees each distinct word once."""

from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.text import languages
from topictide.text.buffers import from_buffers, in_use, number, string_buffers
from topictide.text.markup import spaced, spaced_texts
from topictide.text.settings import TextSettings
from topictide.text.tokens import Tokens
from topictide.text.words import LONGEST_WORD, split_words

if TYPE_CHECKING:
    from topictide.text.scan import Lexicon


def tokenize(texts: pa.Array | pa.ChunkedArray, settings: TextSettings) -> Tokens:
    """The tokens of each text, which never depend on the other texts."""
    from topictide.text import scan  # numba takes a while to load, and searching needs none

    texts = spaced_texts(texts)
    document_offsets, after_break, *chunk_text = scan.cut_at_spaces(*string_buffers(texts))
    numbers, distinct_chunks = number(from_buffers(*chunk_text))
    chunks = scan.Chunks(document_offsets, numbers, after_break)
    lexicon, spellings, default_terms = _read_chunks(distinct_chunks, settings)

    elected = scan.elect_languages(chunks, lexicon)
    muted = _muted(texts, settings.mute)
    offsets, words, adjacent = scan.drop_stop_words(chunks, lexicon, elected, muted)
    terms, vocabulary = _stem(offsets, words, elected, spellings, default_terms)
    used, words = in_use(words, len(spellings))
    return Tokens(offsets, terms, words, adjacent, vocabulary, spellings.take(used), muted)


def search_words(phrase: str, settings: TextSettings) -> list[str]:
    """The words of a phrase that a document would keep, as written."""
    unwanted = _unwanted_terms(settings.stop_words)
    return [
        word
        for word in split_words(spaced(phrase))
        if languages.stop_languages(word) != languages.EVERY_LANGUAGE
        and languages.default_term(word) not in unwanted
    ]


def search_terms(phrase: str, settings: TextSettings) -> list[set[str]]:
    """For each of `search_words`, the terms that it may have become in a document of any language."""
    return [languages.possible_terms(word) for word in search_words(phrase, settings)]


def _read_chunks(chunks: pa.Array, settings: TextSettings) -> tuple["Lexicon", pa.StringArray, list[str]]:
    """The lexicon, and the spelling and default term of each of its words."""
    from topictide.text.scan import Lexicon

    bare = pc.and_(pc.ascii_is_alpha(chunks), pc.less_equal(pc.binary_length(chunks), LONGEST_WORD))
    others = np.flatnonzero(~bare.to_numpy(zero_copy_only=False))
    split = list(map(split_words, chunks.take(others).to_pylist()))
    pieces = pa.array(list(chain.from_iterable(split)), pa.string())
    words, spellings = number(pa.concat_arrays([pc.if_else(bare, chunks, "").cast(pa.string()), pieces]))
    lengths = np.fromiter(map(len, split), np.int64, len(split))
    starts, ends = np.arange(len(chunks)), np.arange(len(chunks)) + 1
    ends[others] = len(chunks) + np.cumsum(lengths)
    starts[others] = ends[others] - lengths

    written = spellings.to_pylist()
    terms = list(map(languages.default_term, written))
    stop_languages = np.fromiter(map(languages.stop_languages, written), np.int64, len(written))
    if unwanted := _unwanted_terms(settings.stop_words):
        stop_languages[np.fromiter(map(unwanted.__contains__, terms), np.bool_)] = languages.EVERY_LANGUAGE
    votes = np.fromiter(map(languages.votes, written), np.int64, len(written))
    capitalised = ~pc.utf8_is_lower(spellings).to_numpy(zero_copy_only=False)
    return Lexicon(starts, ends, words, stop_languages, votes, capitalised), spellings, terms


def _stem(
    offsets: np.ndarray, words: np.ndarray, elected: np.ndarray, spellings: pa.StringArray, terms: list[str]
) -> tuple[np.ndarray, pa.StringArray]:
    """Each token's term, and the vocabulary. `terms` has each word's default, and is extended."""
    slots = words.copy()
    for winners in pc.unique(elected).to_pylist():
        if stemmer := languages.own_stemmer(winners):
            chosen = np.repeat(elected == winners, np.diff(offsets))
            used, positions = in_use(words[chosen], len(spellings))
            slots[chosen] = len(terms) + positions
            terms += [languages.own_term(word, stemmer) for word in spellings.take(used).to_pylist()]
    used, slots = in_use(slots, len(terms))
    numbers, vocabulary = number(pa.array(terms, pa.string()).take(used))
    return numbers.take(slots), vocabulary


@lru_cache(maxsize=16)
def _unwanted_terms(stop_words: tuple[str, ...]) -> frozenset[str]:
    """A hashtag that is a stop word takes the words that it is made of with it."""
    words = chain(stop_words, *(split_words(spaced(entry)) for entry in stop_words))
    return frozenset(map(languages.default_term, words))


def _muted(texts: pa.Array, phrases: tuple[str, ...]) -> np.ndarray:
    """Whether each text holds a phrase as whole words, in any letter case and with any punctuation between."""
    if not phrases:
        return np.zeros(len(texts), np.bool_)
    gap = r"[^\pL\pN\pM]"
    words = (pc.split_pattern_regex(spaced(phrase), gap).as_py() for phrase in phrases)
    choices = "|".join(f"{gap}+".join(filter(None, each)) for each in words)
    found = pc.match_substring_regex(texts, f"(?:^|{gap})(?:{choices})(?:$|{gap})", ignore_case=True)
    return found.to_numpy(zero_copy_only=False)
