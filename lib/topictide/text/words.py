"""Cuts text into words as written, leaving out links, handles, emoji and most numbers."""

import re
import unicodedata

import regex

from topictide.text.stop_words import word_set

BREAK = ""  # stands for whatever was left out, so that no phrase runs across it
LONGEST_WORD = 64

_WORD = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+"
_PIECES = regex.compile(
    rf"""
    (?i:https?:|www\.)\S*+                                # a link
    | [\w.+-]{{1,64}}+@[\w-]++\.[\w.-]++ | @\w++            # an e-mail address or a handle
    | (?:[\w-]{{1,63}}+\.){{1,4}}[a-z]{{2,6}}/\S*+          # a link without its scheme
    | \.(?:com|org|net|gov|edu)\b
    | \p{{Sc}}\d[\d.,]*+\w*+ | \d++(?:[.,:]\d++)++\w*+ | \d++%  # an amount
    | \#(?P<hashtag>\w++)
    | (?P<abbreviation>\p{{L}}(?:\.\p{{L}}(?![\p{{L}}\p{{N}}]))++)\.?
    | (?P<word>[A-Za-z]{{1,2}}&[A-Za-z]\b | \p{{L}}++-\d{{1,3}}(?![\w-]|[.,]\d)
               | {_WORD}(?:(?:['’]|_++){_WORD})*+)
    | (?<=\w)(?P<hyphen>-)(?=\w)
    | \S
    """,
    regex.VERBOSE,
)
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\u0640]")
_SYMBOL = regex.compile(r"[\p{So}\p{No}\u200b]")  # which NFKC would turn into letters and digits
_HASHTAG_PART = regex.compile(
    r"\p{Lu}++(?![\p{Ll}\p{M}])|\p{Lu}+(?=\p{Lu}\p{Ll})|\p{L}[\p{Ll}\p{Lo}\p{M}]*+|\d++"
)
_APOSTROPHE = re.compile("['’]")
_CLITICS = word_set("s d m ll re ve")
_ELIDED = word_set("c d j l m n s t qu jusqu lorsqu puisqu un all dall dell nell sull quest")
# A count, year, ordinal or measure. Three digits that are not round more often name something: 737, 911.
_QUANTITY = r"(?![1-9]\d[1-9]$)\d+(?i:st|nd|rd|th|s|am|pm|k|m|km|kg|ft|mph|bn|h|e|er)?"
_NOT_A_WORD = re.compile(f"{_QUANTITY}|[ぁ-ゟ]+")  # hiragana alone are particles and endings
_SHORTEST_COMPOUND = 8


def split_words(text: str) -> list[str]:
    """The words of plain text, with BREAK for punctuation. An elided article ends in an apostrophe."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", _SYMBOL.sub(",", text.replace("´", "'"))))
    if text.isalpha():
        return [_checked(text)]
    words: list[str] = []
    for hashtag, abbreviation, word, hyphen in _PIECES.findall(text):
        if word:
            words += _split_apostrophe(word)
        elif hashtag:
            words += _split_hashtag(hashtag)
        elif abbreviation:
            words.append(abbreviation + ".")
        elif not hyphen:
            words.append(BREAK)
    return list(map(_checked, words))


def _checked(word: str) -> str:
    return BREAK if len(word) > LONGEST_WORD or _NOT_A_WORD.fullmatch(word) else word


def _split_apostrophe(word: str) -> list[str]:
    if "'" not in word and "’" not in word:
        return [word]
    head, *tail = _APOSTROPHE.split(word)
    if tail[0].lower() == "t":  # don't, won't
        return [BREAK]
    has_suffix = len(tail[-1]) <= 2 and len(head) > 1 and head.lower() not in _ELIDED  # Turkish: İzmir'de
    if has_suffix or tail[-1].lower() in _CLITICS:
        return [word[: -len(tail[-1]) - 1], BREAK]
    if head.lower() in _ELIDED:
        return [head + "'", word[len(head) + 1 :]]
    return [word]


def _split_hashtag(tag: str) -> list[str]:
    """#StormNadia gives its words, and also itself, which is all that it shares with #stormnadia."""
    parts = _HASHTAG_PART.findall(tag)
    if not any(map(str.isalpha, tag)):
        return [BREAK]
    if len(parts) > 1:
        return [BREAK, "#" + tag.replace("_", ""), BREAK, *parts, BREAK]
    # The sign stays where the tag may be several words run together.
    return ["#" + parts[0] if len(tag) >= _SHORTEST_COMPOUND and not tag.istitle() else parts[0]]
