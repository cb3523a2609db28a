"""Topics in people's words: keywords as they are spelled, and a label of a few phrases."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.text.tokens import Tokens
from topictide.topics.keywords import Vocabulary
from topictide.topics.phrases import NONE, Parts, Reading, find_phrases, respell
from topictide.topics.sparse import Rows, offsets_of

LOWER_CASE = 3.5  # uses with a capital that one use without outweighs
FAMILY = 4  # letters that two terms begin with if they say the same: Iran, Iranian
# What may stand inside a phrase: "Game of Thrones", "coupe du monde", "Valentine's Day".
_SMALL_WORDS = re.compile(r"(?:['’]s)? (?:[^\W\d_]{1,3}[ '’]){0,2}| & |的|の")


class Speller:
    """Writes the keywords of one window."""

    def __init__(self, tokens: Tokens, vocabulary: Vocabulary) -> None:
        self.tokens, self.vocabulary = tokens, vocabulary
        self.preference = _preference(tokens.spellings)
        self.usual = respell(tokens.terms, tokens.words, self.preference, len(tokens.vocabulary))

    def names(self) -> np.ndarray:
        """For each keyword, whether it is mostly written with a capital."""
        return self.preference[self.usual[self.vocabulary.terms[:, 0]]] < LOWER_CASE

    def write(self, keywords: Rows) -> pa.Array:
        """Each row's keywords, as the window mostly spells them."""
        terms, ends = self._terms_of(keywords)
        return lists(keywords.offsets, _joined(ends, self.tokens.spellings.take(self.usual[terms.columns])))

    def describe(self, keywords: Rows, examples: Rows, texts: pa.Array) -> pa.RecordBatch:
        """Word each topic from its keywords, strongest first, as its most typical documents write them."""
        tokens = self.tokens
        terms, ends = self._terms_of(keywords)
        stems = tokens.vocabulary.take(terms.columns)
        families = pc.dictionary_encode(pc.utf8_slice_codeunits(stems, 0, FAMILY)).indices.to_numpy().copy()
        reading = Reading(tokens.offsets, tokens.terms, tokens.words, tokens.adjacent, self.preference)
        words = self.usual[terms.columns]
        parts = find_phrases(reading, terms, families, examples, words)
        columns = {
            "label": self._labels(parts, texts),
            "keywords": lists(keywords.offsets, _joined(ends, tokens.spellings.take(words))),
            "terms": lists(keywords.offsets, _joined(ends, stems)),
        }
        return pa.record_batch(columns)

    def _labels(self, parts: Parts, texts: pa.Array) -> pa.Array:
        """Commas part the phrases, and within one the words are joined as in a document that has it."""
        tokens, inner = self.tokens, np.flatnonzero(parts.documents != NONE)
        at = parts.tokens[inner]
        lefts, rights = (tokens.spellings.take(tokens.words[at - back]).to_pylist() for back in (1, 0))
        sources = texts.take(parts.documents[inner]).to_pylist()
        separators = np.full(len(parts.words), ", ", object)
        separators[inner] = list(map(_joint, sources, lefts, rights, tokens.adjacent[at].tolist()))
        separators[parts.offsets[:-1]] = ""
        pieces = pc.binary_join_element_wise(
            pa.array(separators, pa.string()), tokens.spellings.take(parts.words), ""
        )
        return pc.binary_join(lists(parts.offsets, pieces), "")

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
    return np.where(tag, 0, np.where(lower, LOWER_CASE, np.where(upper, 0.5, 1))).astype(np.float32)


def _joint(text: str, left: str, right: str, adjacent: bool) -> str:
    """What the text has between two words, or a comma if they do not form a phrase there."""
    if adjacent:
        if f"{left}-{right}" in text:
            return "-"
        has_case = left.lower() != left.upper()  # Chinese, Japanese and Thai have neither case nor spaces
        return "" if not has_case and left + right in text else " "
    end = text.find(right, max(text.find(left), 0) + len(left))
    start = text.rfind(left, 0, max(end, 0))
    joint = text[start + len(left) : end]
    return joint.lower() if start >= 0 and _SMALL_WORDS.fullmatch(joint) else ", "


def lists(offsets: np.ndarray, values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(offsets.astype(np.int32), values)


def _joined(offsets: np.ndarray, words: pa.Array) -> pa.Array:
    return words if len(offsets) == len(words) + 1 else pc.binary_join(lists(offsets, words), " ")
