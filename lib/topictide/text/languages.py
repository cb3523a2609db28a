"""Which language a document is in, and what that means for its words.

Headlines and posts are often too short to tell. So little rests on the answer: a word in a script other
than Latin is treated by its script, and English stop words go from every document.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache, reduce
from itertools import repeat
from operator import or_
from typing import NamedTuple

import numpy as np
import Stemmer

from topictide.text.stop_words import ENGLISH, NAMES, stop_words, word_set


class Language(NamedTuple):
    code: str
    stemmer: str | None  # None: the default one, which keeps names equal across languages
    markers: str  # frequent function words that English does not have
    letters: str = ""  # in a lower-case word, these mark the language too


LANGUAGES = (
    Language("en", None, ""),
    Language(
        "fr",
        None,
        "le la les des du de et un une est dans pour sur au aux à en qui que pas avec après contre ce cette "
        "sont ont ne se il elle selon l' d' qu' n' c' j'",
        "éèêàçù",
    ),
    Language(
        "es",
        None,
        "el la los las del de y en un una es por para con que se al su sus lo tras sobre más como pero está",
        "ñáéíóú",
    ),
    Language(
        "pt",
        None,
        "o os da das dos de e em um uma é por para com que se ao na nas nos não após sobre mais foi à",
        "ãõçáéêíóú",
    ),
    Language("ca", None, "el la els les del dels de en un una amb per que al és més pel l' d'"),
    Language(
        "it",
        "italian",
        "il lo la gli le di del della dei delle degli e è un una con che si da al alla nel nella sul "
        "sulla dopo tra sono più l' dell' all' nell' sull'",
        "àèìòù",
    ),
    Language(
        "de",
        "german",
        "der das und ist nicht ein eine einen einer mit von für auf dem den des zu zum zur bei nach aus sich "
        "wird werden sind über gegen vor auch wegen ich",
        "äöüß",
    ),
    Language("nl", "dutch", "de het een en voor niet zijn op naar bij uit aan ook dat te wordt tegen ik"),
    Language("sv", "swedish", "och att det som är på för med inte av en ett har om efter från jag", "åäö"),
    Language("da", "danish", "og det som er på med ikke af en et har om efter fra til jeg", "åæø"),
    Language("no", "norwegian", "og det som er på med ikke av en et har om etter fra til jeg å", "åæø"),
    Language("fi", "finnish", "ja ei että oli ovat se myös mutta kun mukaan jälkeen kanssa", "äö"),
    Language("pl", "polish", "w z na nie się że po od przez dla jak oraz", "ąćęłńśźż"),
    Language("cs", "czech", "v na se je že z ve po za od jak jsou podle", "ěřůčšž"),
    Language("hu", "hungarian", "az és hogy nem egy már csak még szerint után miatt", "őű"),
    Language("ro", "romanian", "și şi în de la cu pe din pentru este nu un că după", "ăîșțţ"),
    Language("tr", "turkish", "ve bir bu için ile da de çok daha sonra olarak gibi", "ığşçöü"),
    Language("id", "indonesian", "yang dan di ke dari ini itu untuk dengan tidak pada akan ada dalam"),
    Language("tl", None, "ang ng mga sa na ay ko po yung lang naman ito kami"),
    Language("vi", None, "và của là các có trong được cho không với những một", "ơưđ"),
    Language("uk", None, "і що це від та як про після", "їєґі"),
    Language("fa", None, "از که را این است برای با در"),
    Language("ur", None, "کے میں کی ہے اور سے کا نے"),
)
EVERY_LANGUAGE = (1 << len(LANGUAGES)) - 1  # sets of languages are bits, English being the lowest

_SCRIPT_STOP_WORDS = ("ru", "el", "ar", "he", "hi", "bn", "th", "ko", "zh", "ja")
_SCRIPT_STEMMERS = {
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "DEVANAGARI": "hindi",
    "ARMENIAN": "armenian",
    "TAMIL": "tamil",
}
_NOT_ONLY_ENGLISH = word_set("am an as come do im in me no on per so was will amp rt via")
_SHORTEST_OWN_STEM = 5  # shorter ones are other words: Italian rules make "cub" of "Cuba" and "gaz" of "Gaza"
_INNER_PUNCTUATION = re.compile("['’.#-]")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Korean particles, and "province", "city" or "county" after the name of one.
_ENDING = re.compile("(?<=..)(?:에서|으로|에게|까지|부터|[은는이가을를의에와과로省市县縣県])$")


def classify(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each word, the languages in which it is dropped, and those that it is evidence of."""
    keys = [word if word in NAMES else word.casefold() for word in words]
    found = np.fromiter(map(_word_table().get, keys, repeat(0)), np.int64, len(words))
    dropped, votes = found & EVERY_LANGUAGE, found >> len(LANGUAGES)
    for n in [n for n, word in enumerate(words) if len(word) < 2 or not (word.isascii() and word[-1] != "'")]:
        word = words[n]
        if len(word) < 2 or word[-1] == "'":
            dropped[n] = EVERY_LANGUAGE
        if word.islower() and not votes[n]:
            votes[n] = reduce(or_, map(_letter_table().get, word, repeat(0)))
    return dropped, votes


def own_stemmer(elected: int) -> str | None:
    """The stemmer of a document's language, if it has only one."""
    return LANGUAGES[elected.bit_length() - 1].stemmer if elected.bit_count() == 1 else None


def default_terms(words: list[str]) -> list[str]:
    """The terms in English, in the languages that share its stemmer, and where a document gives no clue."""
    stem = _stemmer("english").stemWord
    return [
        stem(word.lower()) if word.isascii() and word.isalnum() else _term_by_script(word) for word in words
    ]


def own_terms(words: list[str], stemmer: str) -> list[str]:
    """The terms in a language with a stemmer of its own."""
    stems = _stemmer(stemmer).stemWords(list(map(_fold, words)))
    return [
        _without_accents(stem) if len(stem) >= _SHORTEST_OWN_STEM and _script(stem) == "LATIN" else default
        for stem, default in zip(stems, default_terms(words), strict=True)
    ]


def possible_terms(words: list[str]) -> list[set[str]]:
    """For each word, the terms that it becomes in one language or another."""
    own = (own_terms(words, language.stemmer) for language in LANGUAGES if language.stemmer)
    return list(map(set, zip(default_terms(words), *own, strict=True)))


def _fold(word: str) -> str:
    return _INNER_PUNCTUATION.sub("", word.casefold())


@lru_cache(maxsize=1 << 16)
def _term_by_script(word: str) -> str:
    key = _fold(word)
    script = _script(key)
    if script == "LATIN":
        return _stemmer("english").stemWord(_without_accents(key)) or key
    if script in ("HANGUL", "CJK"):
        return _ENDING.sub("", key)
    return (_stemmer(_SCRIPT_STEMMERS[script]).stemWord(key) or key) if script in _SCRIPT_STEMMERS else key


def _script(key: str) -> str:
    return unicodedata.name(key[0], "").partition(" ")[0] if key else ""


def _without_accents(key: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", key)))


@cache
def _stemmer(name: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(name, 0)  # its cache is slower than stemming again


@cache
def _word_table() -> dict[str, int]:
    """For each known word, the languages that drop it and, in the bits above, those that it marks."""
    own = (stop_words(language.code) | word_set(language.markers) for language in LANGUAGES[1:])
    by_script = (word for code in _SCRIPT_STOP_WORDS for word in stop_words(code) if not word.isascii())
    dropped = _table(ENGLISH, own) | dict.fromkeys([*ENGLISH, *by_script], EVERY_LANGUAGE)
    marked = _table(ENGLISH - _NOT_ONLY_ENGLISH, (language.markers.split() for language in LANGUAGES[1:]))
    return {word: languages | marked.get(word, 0) << len(LANGUAGES) for word, languages in dropped.items()}


@cache
def _letter_table() -> dict[str, int]:
    return _table("", (language.letters for language in LANGUAGES[1:]))


def _table(english: Iterable[str], others: Iterable[Iterable[str]]) -> dict[str, int]:
    """For each entry, the languages that list it."""
    table: dict[str, int] = {}
    for n, entries in enumerate([english, *others]):
        for entry in entries:
            table[entry] = table.get(entry, 0) | 1 << n
    return table
