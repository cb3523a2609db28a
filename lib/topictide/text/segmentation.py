"""Finds the words of scripts written without spaces. Each library is loaded when its script first appears."""

import re
from collections.abc import Iterator
from itertools import groupby

from topictide.text.stop_words import stop_words

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Thai, Lao, Burmese, Khmer and kana.
_OTHERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30ff\uff66-\uff9f"
UNSPACED = _HAN + _OTHERS
_RUN = re.compile(f"(@?)([{UNSPACED}]+)")
_HAN_CHARACTER = re.compile(f"[{_HAN}]")
_OTHER_CHARACTER = re.compile(f"[{_OTHERS}]")


def segment(text: str) -> str:
    """The text with a space between any two words."""
    unspaced = "".join(run for _, run in _RUN.findall(text))
    if not unspaced:
        return text
    words = _jieba_words if _is_simplified_chinese(unspaced) else _icu_words
    return _RUN.sub(lambda run: " , " if run[1] else f" {' '.join(words(run[2]))} ", text)  # @: a handle


def _is_simplified_chinese(characters: str) -> bool:
    """GB 2312 holds all the usual simplified characters, at two bytes each, and few traditional ones."""
    simplified = len(characters.encode("gb2312", "ignore")) // 2
    return simplified >= 0.9 * len(characters) and not _OTHER_CHARACTER.search(characters)


def _jieba_words(run: str) -> Iterator[str]:
    """jieba knows far more names than ICU. It also takes set phrases for words; those are halved."""
    import rjieba

    for word in rjieba.cut(run):
        halves = word[:2], word[2:]
        yield from halves if len(word) == 4 and set(halves) <= set(rjieba.cut_for_search(word)) else [word]


def _icu_words(run: str) -> Iterator[str]:
    """ICU spells out a word that its dictionary lacks, usually a name, one character at a time."""
    from icu4py.breakers import WordBreaker

    for is_stray, group in groupby(WordBreaker(run, "zh"), _is_stray):
        if is_stray:
            yield "".join(group)
        else:
            yield from group


def _is_stray(word: str) -> bool:
    return bool(_HAN_CHARACTER.fullmatch(word)) and word not in stop_words("zh")
