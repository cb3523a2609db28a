"""What a user's query means. Nothing here loads numba, so a query can be checked before a job starts."""

import re
from typing import NamedTuple

from topictide.errors import TopictideError
from topictide.text.settings import TextSettings
from topictide.text.stop_words import word_set
from topictide.text.tokenize import search_words

# People leave these out once a name is known: Hurricane Nadia becomes Nadia.
_TITLES = word_set(
    """hurricane typhoon cyclone storm superstorm tropical president senator governor chancellor mayor prime
    minister judge pope huracán tormenta tifón ouragan tempête président presidente furacão uragano orkan"""
)
_ALTERNATIVES = re.compile(r"[,;，、\n]|\bOR\b")
_HASHTAG = re.compile(r"#\w+")
_NEGATION = re.compile(r"(?:^|\s)(?:-\w|NOT\s)")


class Clause(NamedTuple):
    """One alternative of a query. A document matches by holding all its words, in any order."""

    text: str
    words: list[str]
    titles: int  # so many leading words may be missing, if the last word is a name


def parse(query: str, settings: TextSettings) -> list[Clause]:
    if _NEGATION.search(query):
        raise TopictideError(f"the query {query!r} has a negation: put words to leave out in query.exclude")
    texts = [text.strip() for text in _ALTERNATIVES.split(query) if text.strip()]
    return [_clause(text, settings) for text in texts or query.split()]  # separators alone are an error


def _clause(text: str, settings: TextSettings) -> Clause:
    # In lower case a hashtag stays one word, which every spelling of it shares.
    words = search_words(_HASHTAG.sub(lambda tag: tag[0].lower().replace("_", ""), text), settings)
    if not words:
        raise TopictideError(
            f"the query {text!r} has no word to look for: stop words (text.stop_words too), handles, links, "
            "single characters and most numbers are not searched"
        )
    titles = 0
    while '"' not in text and titles < len(words) - 1 and words[titles].lower() in _TITLES:
        titles += 1
    return Clause(text, words, titles)
