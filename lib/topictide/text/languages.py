"""Which language a document is in, and what that means for its words.

Headlines and posts are often too short to tell. So as little as possible rests on the answer: a word in a script
other than Latin is treated by its script, and English stop words go from every document.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

import Stemmer

from topictide.text.stop_words import ENGLISH, NAMES, stop_words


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
        "o os da das dos de e em um uma é por para com que se ao na nas nos não após sobre mais foi à pelo pela",
        "ãõçáéêíóú",
    ),
    Language("ca", None, "el la els les del dels de en un una amb per que al és més pel l' d'"),
    Language(
        "it",
        "italian",
        "il lo la gli le di del della dei delle degli e è un una con che non si da al alla nel nella sul sulla "
        "dopo tra sono più l' dell' all' nell' sull'",
        "àèìòù",
    ),
    Language(
        "de",
        "german",
        "der das und ist nicht ein eine einen einer mit von für auf dem den des zu zum zur bei nach aus sich "
        "wird werden sind über gegen vor auch wegen ich",
        "äöüß",
    ),
    Language(
        "nl", "dutch", "de het een en voor niet zijn op naar bij uit aan ook dat te wordt door tegen ik"
    ),
    Language("sv", "swedish", "och att det som är på för med inte av en ett har om efter från jag", "åäö"),
    Language("da", "danish", "og det som er på med ikke af en et har om efter fra til jeg", "åæø"),
    Language("no", "norwegian", "og det som er på med ikke av en et har om etter fra til jeg å", "åæø"),
    Language("fi", "finnish", "ja ei että oli ovat se myös mutta kun mukaan jälkeen kanssa ole", "äö"),
    Language("pl", "polish", "w z na nie się że po od jest przez dla jak ale oraz", "ąćęłńśźż"),
    Language("cs", "czech", "v na se je že z ve po pro za od ale jak jsou podle", "ěřůčšž"),
    Language("hu", "hungarian", "az és hogy nem egy meg már csak még szerint után miatt", "őű"),
    Language("ro", "romanian", "și şi în de la cu pe din care pentru este nu un că după", "ăîșțţ"),
    Language("tr", "turkish", "ve bir bu için ile da de çok daha sonra olarak gibi", "ığşçöü"),
    Language("id", "indonesian", "yang dan di ke dari ini itu untuk dengan tidak pada akan ada dalam"),
    Language("tl", None, "ang ng mga sa na ay ko po yung lang mo naman ito kami"),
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
_NOT_ONLY_ENGLISH = frozenset(["am", "an", "as", "come", "do", "im", "in", "me", "no", "on", "per", "so", "was", "will", "amp", "rt", "via"])
_SHORTEST_OWN_STEM = 5  # shorter ones are other words: Italian rules make "cub" of "Cuba" and "gaz" of "Gaza"
_ACCENTS = re.compile("[\u0300-\u036f]")
_KOREAN_PARTICLE = re.compile("(?<=..)(?:에서|으로|에게|까지|부터|[은는이가을를의에와과로])$")


def fold(word: str) -> str:
    return word.casefold().replace("'", "").replace("’", "").replace("-", "").replace(".", "").lstrip("#")


def stop_languages(word: str) -> int:
    """The languages in which a word is dropped."""
    if word in NAMES:
        return 0
    if len(word) < 2 or word[-1] == "'":
        return EVERY_LANGUAGE
    return _stop_table().get(word.casefold(), 0)


def votes(word: str) -> int:
    """The languages that a word is evidence of."""
    marked = _marker_table().get(word.lower(), 0) if word not in NAMES else 0
    if marked or word.isascii() or not word.islower():
        return marked
    return sum(
        1 << n for n, language in enumerate(LANGUAGES) if any(map(word.__contains__, language.letters))
    )


def own_stemmer(elected: int) -> str | None:
    """The stemmer of a document's language, if it has only one."""
    return LANGUAGES[elected.bit_length() - 1].stemmer if elected.bit_count() == 1 else None


def default_term(word: str) -> str:
    """A word's term in English, in the languages that share its stemmer, and in a document that gives no clue."""
    key = fold(word)
    return _stemmer("english").stemWord(key) if key.isascii() else _term_by_script(key)


def own_term(word: str, stemmer: str) -> str:
    """A word's term in a language with a stemmer of its own."""
    key = fold(word)
    if _script(key) == "LATIN" and len(stem := _stemmer(stemmer).stemWord(key)) >= _SHORTEST_OWN_STEM:
        return _without_accents(stem)
    return default_term(word)


def possible_terms(word: str) -> set[str]:
    """The terms that a word becomes in one language or another."""
    return {default_term(word), *(own_term(word, each.stemmer) for each in LANGUAGES if each.stemmer)}


@lru_cache(maxsize=1 << 16)
def _term_by_script(key: str) -> str:
    script = _script(key)
    if script == "LATIN":
        return _stemmer("english").stemWord(_without_accents(key)) or key
    if script == "HANGUL":
        return _KOREAN_PARTICLE.sub("", key)
    return (script in _SCRIPT_STEMMERS and _stemmer(_SCRIPT_STEMMERS[script]).stemWord(key)) or key


def _script(key: str) -> str:
    return unicodedata.name(key[0], "").partition(" ")[0] if key else ""


def _without_accents(key: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", key)))


@cache
def _stemmer(name: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(name, 0)  # its cache is slower than stemming again


@cache
def _stop_table() -> dict[str, int]:
    table: dict[str, int] = defaultdict(int)
    for n, language in enumerate(LANGUAGES[1:], 1):
        for word in stop_words(language.code).union(language.markers.split()):
            table[word] |= 1 << n
    by_script = (word for code in _SCRIPT_STOP_WORDS for word in stop_words(code) if not word.isascii())
    return table | dict.fromkeys([*ENGLISH, *by_script], EVERY_LANGUAGE)


@cache
def _marker_table() -> dict[str, int]:
    table = defaultdict(int, dict.fromkeys(ENGLISH - _NOT_ONLY_ENGLISH, 1))
    for n, language in enumerate(LANGUAGES):
        for word in language.markers.split():
            table[word] |= 1 << n
    return table
