"""Rewrites the documents that cannot simply be cut at spaces: HTML, and scripts written without spaces."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.text.buffers import contiguous
from topictide.text.stop_words import stop_words

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Thai, Lao, Burmese, Khmer, kana and Han.
_UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30ff\uff66-\uff9f{_HAN}"

# An element that is never closed ends with the text, so that no match is tried twice.
_HIDDEN = re.compile(
    r"<(script|style)\b[^<>]*>.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE
)
_INLINE_TAG = re.compile(r"</?(?:b|i|u|em|strong|mark|wbr)>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][\w:-]*+(?:\s[^<>]*+)?/?>|<![^<>]*+>")
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][0-9a-zA-Z]{1,31});")
_UNSPACED_RUN = re.compile(f"(@?)([{_UNSPACED}]+)")
_HAN_CHARACTER = re.compile(f"[{_HAN}]")
_HIRAGANA = re.compile("[\u3041-\u309f]+")


def plain(text: str) -> str:
    """Text without HTML tags and entities. Feeds often escape their HTML, or escape it twice."""
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    return _TAG.sub(" ", _INLINE_TAG.sub("", _HIDDEN.sub(" ", text))) if "<" in text else text


def spaced(text: str) -> str:
    """Plain text with a space between any two words."""
    return _UNSPACED_RUN.sub(_segment, plain(text))


def plain_texts(texts: pa.Array | pa.ChunkedArray) -> pa.LargeStringArray:
    """`plain` for a column. Nulls become empty."""
    texts = contiguous(texts)
    return rewrite(texts, np.asarray(pc.match_substring_regex(texts, "[<&]"), np.bool_), plain)


def rewrite(
    texts: pa.LargeStringArray, chosen: np.ndarray, change: Callable[[str], str]
) -> pa.LargeStringArray:
    if not chosen.any():
        return texts
    changed = pa.array(map(change, texts.filter(chosen).to_pylist()), pa.large_string())
    return pc.replace_with_mask(texts, chosen, changed)


def _segment(run: re.Match[str]) -> str:
    from icu4py.breakers import WordBreaker

    if run[1]:  # a handle
        return " , "
    return f" {' '.join(_join_names(WordBreaker(run[2], 'zh')))} "


def _join_names(segments: Iterable[str]) -> Iterator[str]:
    """ICU spells out a word that its dictionary lacks, usually a name, one character at a time."""
    for is_stray, group in groupby(segments, _is_stray):
        if is_stray:
            yield "".join(group)
        else:  # hiragana alone are particles and endings
            yield from ("," if _HIRAGANA.fullmatch(segment) else segment for segment in group)


def _is_stray(segment: str) -> bool:
    return bool(_HAN_CHARACTER.fullmatch(segment)) and segment not in stop_words("zh")
