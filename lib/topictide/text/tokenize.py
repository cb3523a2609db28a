"""Text to tokens. Compiled loops handle every occurrence of a word; Python sees each distinct word once."""

from functools import lru_cache
from itertools import chain, compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import STRINGS
from topictide.text import languages
from topictide.text.buffers import contiguous, from_buffers, in_use, number, string_buffers
from topictide.text.markup import rewrite, spaced
from topictide.text.phrases import holds_phrase
from topictide.text.settings import TextSettings
from topictide.text.tokens import Tokens
from topictide.text.words import LONGEST_WORD, split_words


def tokenize(texts: pa.Array | pa.ChunkedArray, settings: TextSettings) -> Tokens:
    """The tokens of each text, which never depend on the other texts."""
    from topictide.text import scan  # numba takes a while to load, and searching needs none

    texts = contiguous(texts)
    texts = rewrite(texts, scan.may_need_spacing(*string_buffers(texts)), spaced)
    chunks, distinct_offsets, distinct_bytes = scan.cut_at_spaces(*string_buffers(texts))

    starts, ends, pieces = _split_chunks(from_buffers(distinct_offsets, distinct_bytes).cast(pa.string()))
    piece_words, spellings = number(pieces)
    written = spellings.to_pylist()
    default_terms = languages.default_terms(written)
    lexicon = scan.Lexicon(
        starts,
        ends,
        piece_words,
        *_classify(written, default_terms, settings),
        ~pc.utf8_is_lower(spellings).to_numpy(zero_copy_only=False),
    )

    elected = scan.elect_languages(chunks, lexicon)
    muted = holds_phrase(texts, settings.mute)
    offsets, words, adjacent = scan.drop_stop_words(chunks, lexicon, elected, muted)
    terms, vocabulary = _stem(offsets, words, elected, spellings, default_terms)
    used, words = in_use(words, len(spellings))
    return Tokens(offsets, terms, words, adjacent, vocabulary, spellings.take(used), muted)


def search_words(phrase: str, settings: TextSettings) -> list[str]:
    """The words of a phrase that a document would keep, as written."""
    words = split_words(spaced(phrase))
    dropped, _ = _classify(words, languages.default_terms(words), settings)
    return list(compress(words, dropped != languages.EVERY_LANGUAGE))


def search_terms(phrase: str, settings: TextSettings) -> list[set[str]]:
    """For each of `search_words`, the terms that it may have become in a document of any language."""
    return languages.possible_terms(search_words(phrase, settings))


def _split_chunks(chunks: pa.StringArray) -> tuple[np.ndarray, np.ndarray, pa.StringArray]:
    """Where each chunk's words start and end, and the words. Arrow splits the many plain chunks."""
    is_plain = pc.and_(
        pc.ascii_is_alpha(pc.replace_substring(chunks, "-", "")),
        pc.less_equal(pc.binary_length(chunks), LONGEST_WORD),
    ).to_numpy(zero_copy_only=False)
    order = np.argsort(~is_plain, kind="stable")
    chunks, plain_count = chunks.take(order), np.count_nonzero(is_plain)
    others = pa.array(map(split_words, chunks[plain_count:].to_pylist()), STRINGS)
    split = pa.concat_arrays([pc.split_pattern(chunks[:plain_count], "-"), others])
    starts, ends = np.empty(len(order), np.int32), np.empty(len(order), np.int32)
    starts[order], ends[order] = split.offsets[:-1], split.offsets[1:]
    return starts, ends, split.values


def _classify(words: list[str], terms: list[str], settings: TextSettings) -> tuple[np.ndarray, np.ndarray]:
    """`languages.classify`, with the user's stop words added."""
    dropped, votes = languages.classify(words)
    if unwanted := _unwanted_terms(settings.stop_words):
        dropped[np.fromiter(map(unwanted.__contains__, terms), np.bool_)] = languages.EVERY_LANGUAGE
    return dropped, votes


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
            terms += languages.own_terms(spellings.take(used).to_pylist(), stemmer)
    used, slots = in_use(slots, len(terms))
    numbers, vocabulary = number(pa.array(terms, pa.string()).take(used))
    return numbers.take(slots), vocabulary


@lru_cache(maxsize=16)
def _unwanted_terms(stop_words: tuple[str, ...]) -> frozenset[str]:
    """A hashtag that is a stop word takes the words that it is made of with it."""
    words = chain(stop_words, *(split_words(spaced(entry)) for entry in stop_words))
    return frozenset(languages.default_terms(list(words)))
