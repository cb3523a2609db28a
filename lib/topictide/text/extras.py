"""What a post holds besides its words: hashtags, mentions and links (section 4.2.2 of Nutakki's thesis)."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from topictide.columns import STRINGS
from topictide.text.markup import plain_texts

_LINK = re.compile(r"""[hH]ttps?://[^\s<>"“”‘’，。、）]+""")
_HASHTAG = regex.compile(r"(?<![A-Za-z0-9&/])#(?=[\d_]*+\p{L})\w++")
_MENTION = regex.compile(r"(?<!(?<!\bRT)(?<=[A-Za-z0-9/]))@\w++(?:[.@]\w++)*+")


def extract(texts: pa.Array | pa.ChunkedArray) -> pa.Table:
    """A row for each text, with its distinct hashtags, mentions and links, as written and in order."""
    columns = {
        "hashtags": _find(texts, "#", _HASHTAG.findall, in_markup=False),
        "mentions": _find(texts, "@", _MENTION.findall, in_markup=False),
        "links": _find(texts, "://", _links, in_markup=True),
    }
    return pa.table(columns)


def _find(
    texts: pa.Array | pa.ChunkedArray, sign: str, find: Callable[[str], list[str]], in_markup: bool
) -> pa.ListArray:
    """Python sees only the texts that hold the sign. The others get an empty list."""
    has_sign = np.asarray(pc.match_substring(texts.cast(pa.large_string()), sign).fill_null(False), np.bool_)
    chosen = texts.filter(has_sign)
    rows = (
        chosen.to_pylist()
        if in_markup
        else [_LINK.sub(" ", text) for text in plain_texts(chosen).to_pylist()]
    )
    found = pa.array([[], *(list(dict.fromkeys(find(text))) for text in rows)], STRINGS)
    return found.take(np.cumsum(has_sign) * has_sign)


def _links(text: str) -> list[str]:
    """Without the sentence's punctuation, and without links that a retweet has cut short."""
    links = []
    for link in _LINK.findall(text):
        if not link.endswith("…"):
            links.append(link.rstrip(".,;:!?']" if "(" in link else ".,;:!?'])").replace("&amp;", "&"))
    return links
