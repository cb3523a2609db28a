"""Text to tokens."""

import html
import re
from functools import cache

import pyarrow as pa
import Stemmer

from topictide.text.settings import TextSettings
from topictide.text.tokens import Tokens

_PIECE = re.compile(r"https?://\S+|@\w+|[^\W_]+(?:['’][^\W_]+)?|[^\w\s]")
_STOP = frozenset(
    """a about after again against all also am an and any are as at be because been before being between both but
    by can could did do does during each for from had has have he her here him his how i if in into is it its just
    me more most mr mrs ms my no not now of off on once one only or other our out over rt said says she should so some such than
    that the their them then there these they this those through to too under until up very via was we were what when
    where which while who whom why will with would you your""".split()
)
_STEMMER = Stemmer.Stemmer("english", 0)


@cache
def _clean(piece: str) -> tuple[str, str] | None:
    word = re.sub(r"['’]s$", "", piece)
    key = word.lower()
    if len(key) < 2 or key in _STOP or not key.isalnum() or key.isdigit():
        return None
    return word, _STEMMER.stemWord(key)


def tokenize(texts: pa.Array | pa.ChunkedArray, settings: TextSettings) -> Tokens:
    documents = []
    for text in texts.to_pylist():
        tokens, adjacent = [], "0"
        for token in map(_clean, _PIECE.findall(html.unescape(text or ""))):
            if token:
                tokens.append((*token, adjacent))
            adjacent = "1" if token else "0"
        documents.append(tokens)
    return Tokens.from_lists(documents)


def search_terms(phrase: str, settings: TextSettings) -> list[set[str]]:
    return [{token[1]} for token in map(_clean, _PIECE.findall(phrase)) if token]
