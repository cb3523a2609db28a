"""Rewrites the documents that cannot simply be cut at spaces: HTML, and scripts written without spaces."""

import html
import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.text.buffers import contiguous
from topictide.text.segmentation import segment

# An element that is never closed ends with the text, so that no match is tried twice.
_HIDDEN = re.compile(
    r"<(script|style)\b[^<>]*>.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE
)
# Mastodon also cuts handles and links into spans.
_INLINE_TAG = re.compile(
    r'</?(?:b|i|u|em|strong|mark|wbr)>|(?<=[@#])<span>|</span><span class="(?:ellipsis|invisible|)">',
    re.IGNORECASE,
)
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_TAG = re.compile(r"</?[a-zA-Z][\w:-]*+(?:\s[^<>]*+)?/?>|<![^<>]*+>")
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][0-9a-zA-Z]{1,31});")


def plain(text: str) -> str:
    """Text without HTML tags and entities. Feeds often escape their HTML, or escape it twice."""
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    if "<" not in text:
        return text
    return _TAG.sub(" ", _INLINE_TAG.sub("", _HIDDEN.sub(" ", _CDATA.sub(" ", text))))


def spaced(text: str) -> str:
    """Plain text with a space between any two words."""
    return segment(plain(text))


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
