"""Hashtags, mentions and links."""

import re

import pyarrow as pa

from topictide.columns import STRINGS

_PATTERNS = {"hashtags": r"(?<![\w&/])#\w+", "mentions": r"(?<![\w/])@\w+", "links": r"https?://\S+"}


def extract(texts: pa.Array | pa.ChunkedArray) -> pa.Table:
    rows = [text or "" for text in texts.to_pylist()]
    return pa.table(
        {name: pa.array([re.findall(p, row) for row in rows], STRINGS) for name, p in _PATTERNS.items()}
    )
