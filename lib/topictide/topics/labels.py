"""Topics in people's words: keywords as they are spelled, and a label of a few phrases."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.text.tokens import Tokens
from topictide.topics.keywords import Vocabulary
from topictide.topics.phrases import Reading, find_phrases, respell
from topictide.topics.sparse import Rows, offsets_of

# What may stand inside a phrase between two of its terms: "Game of Thrones", "coupe du monde", "Ocasio-Cortez".
_JOINT = re.compile(r"-?|(?:['’]s)? (?:[^\W\d_]{1,3}[ '’]){0,2}| & ")
_UNSPACED = r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]) ([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー])"


class Wording(NamedTuple):
    labels: pa.Array
    keywords: pa.Array
    terms: pa.Array


class Speller:
    """Writes the keywords of one window."""

    def __init__(self, tokens: Tokens, vocabulary: Vocabulary) -> None:
        self.tokens, self.vocabulary = tokens, vocabulary
        self.preference = _preference(tokens.spellings)
        self.usual = respell(tokens.terms, tokens.words, self.preference, len(tokens.vocabulary))

    def write(self, keywords: Rows) -> pa.Array:
        """Each row's keywords, as the window mostly spells them."""
        terms, ends = self._terms_of(keywords)
        return lists(keywords.offsets, _joined(ends, self.tokens.spellings.take(self.usual[terms.columns])))

    def describe(self, keywords: Rows, examples: Rows, texts: pa.Array) -> Wording:
        """Word each topic from its keywords, strongest first, as its most typical documents write them."""
        tokens = self.tokens
        terms, ends = self._terms_of(keywords)
        reading = Reading(tokens.offsets, tokens.terms, tokens.words, tokens.adjacent, self.preference)
        words = self.usual[terms.columns]
        parts = find_phrases(reading, terms, examples, words)

        written = tokens.spellings.take(parts.words)
        separators = np.where(parts.starts_phrase, ", ", " ").astype(object)
        gaps = np.flatnonzero(parts.gap_in >= 0)
        sources = texts.take(parts.gap_in[gaps]).to_pylist()
        lefts, rights = (
            tokens.spellings.take(tokens.words[parts.tokens[gaps] - back]).to_pylist() for back in (1, 0)
        )
        separators[gaps] = [_between(*gap) for gap in zip(sources, lefts, rights, strict=True)]
        separators[parts.offsets[:-1]] = ""
        pieces = pc.binary_join_element_wise(pa.array(separators, pa.string()), written, "")
        labels = pc.binary_join(lists(parts.offsets, pieces), "")
        if not pc.all(pc.string_is_ascii(labels), min_count=0).as_py():
            for _ in range(2):  # matches cannot overlap
                labels = pc.replace_substring_regex(labels, _UNSPACED, r"\1\2")
        return Wording(
            labels,
            lists(keywords.offsets, _joined(ends, tokens.spellings.take(words))),
            lists(keywords.offsets, _joined(ends, tokens.vocabulary.take(terms.columns))),
        )

    def _terms_of(self, keywords: Rows) -> tuple[Rows, np.ndarray]:
        """The rows with each compound replaced by its two terms, and the offsets of each keyword's terms."""
        pairs = self.vocabulary.terms[keywords.columns]
        lengths = 1 + (pairs[:, 1] >= 0)
        ends = offsets_of(lengths)
        terms = pairs[pairs >= 0].astype(np.int32)
        return Rows(
            ends[keywords.offsets], terms, np.repeat(keywords.weights, lengths), len(self.usual)
        ), ends


def _preference(spellings: pa.Array) -> np.ndarray:
    """What one use of each spelling counts for. Headlines capitalise every word, and posts shout."""
    lower, upper = (
        test(spellings).to_numpy(zero_copy_only=False) for test in (pc.utf8_is_lower, pc.utf8_is_upper)
    )
    tag = pc.starts_with(spellings, "#").to_numpy(zero_copy_only=False)
    return np.where(tag, 0, np.where(lower, 2.5, np.where(upper, 0.5, 1))).astype(np.float32)


def _between(text: str, left: str, right: str) -> str:
    """The small words that the text has between two terms, or a comma if they do not form a phrase there."""
    end = text.find(right, max(text.find(left), 0) + len(left))
    start = text.rfind(left, 0, max(end, 0))
    joint = text[start + len(left) : end]
    return joint.lower() if start >= 0 and _JOINT.fullmatch(joint) else ", "


def lists(offsets: np.ndarray, values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(offsets.astype(np.int32), values)


def _joined(offsets: np.ndarray, words: pa.Array) -> pa.Array:
    return words if len(offsets) == len(words) + 1 else pc.binary_join(lists(offsets, words), " ")
