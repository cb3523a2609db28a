"""Finds a user's phrases in text, for muting."""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.text.segmentation import UNSPACED

# Spaces, punctuation and emoji. As Unicode properties, a few dozen phrases would outgrow the regex engine.
_GAP = (
    "[\x01-/:-@\\[-`{-\xbf\u2000-\u2bff\u3000-\u3004\u3008-\u303f"
    "\ufe0f\uff01-\uff0f\uff1a-\uff20\U0001f000-\U0001faff]"
)
_UNIT = re.compile(f"([{UNSPACED}])|((?:(?!{_GAP})[^{UNSPACED}])+)")
_PHRASES_A_PATTERN = 100


def holds_phrase(texts: pa.Array, phrases: tuple[str, ...]) -> np.ndarray:
    """Whether each text holds a phrase as whole words, in any case and with any punctuation between."""
    found = np.zeros(len(texts), np.bool_)
    for pattern in _patterns(phrases):
        found |= np.asarray(pc.match_substring_regex(texts, pattern, ignore_case=True), np.bool_)
    return found


@lru_cache(maxsize=16)
def _patterns(phrases: tuple[str, ...]) -> list[str]:
    choices = [choice for phrase in phrases if (choice := _pattern(phrase))]
    groups = (
        choices[start : start + _PHRASES_A_PATTERN] for start in range(0, len(choices), _PHRASES_A_PATTERN)
    )
    return [f"(?:^|{_GAP})(?:{'|'.join(group)})(?:$|{_GAP})" for group in groups]


def _pattern(phrase: str) -> str:
    """The segmenter may have put a space between any two characters of a script that has none."""
    pattern = ""
    for character, word in _UNIT.findall(phrase):
        if pattern:
            pattern += _GAP + ("*" if character else "+")
        pattern += character or word
    return pattern
