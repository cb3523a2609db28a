"""Words that say nothing about a subject."""

from functools import cache


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Published English lists either stop at pronouns or go on to "fire", "bill" and "state".
ENGLISH = word_set(
    """about above according across actually after again against ago ahead all almost along already also
    although always am amid among an and another any anybody anyone anything are around as at away be
    became because become becomes been before behind being below beside besides between beyond both but by
    came can cannot come comes coming could despite did do does doing done down during each either else
    enough especially etc even ever every everybody everyone everything few for four five from further get
    gets getting go goes going gone got had has have having he her here hers herself him himself his how
    however if in including instead into is it its itself just least less let lets like likely made make
    makes making many may maybe me might more most much must my myself nearly neither never no nobody none
    nor not nothing now of off often on once one ones only onto or other others our ours ourselves out
    over own per perhaps quite rather really said same say saying says seem seemed seems several shall she
    should since so some somebody someone something sometimes soon still such take taken takes taking than
    that the their theirs them themselves then there these they this those though three through throughout
    thus to together too took toward towards two under unless until up upon us versus very vs was we well
    went were what whatever when whenever where whether which while who whom whose why will with within
    without would yes yet you your yours yourself
    aint arent cant couldnt didnt doesnt dont hasnt havent heres im isnt ive shouldnt thats theres
    theyre wasnt werent weve whats wont wouldnt youll youre youve
    mr mrs ms dr jr pm a.m. p.m. e.g. i.e. amp rt mt via ht htt http https www
    lol omg pls plz ur gonna oh ok"""
)

# Written just so, these are names and not the stop words that they look like.
NAMES = frozenset({"US", "UN", "EU", "WHO", "May"})

# The library's lists were made from word counts, and hold words that news is about.
_SUBJECTS = word_set(
    """droite essai état force mine parole pièce retour valeur voie naturel naturelle naturelles tente neuf
    acuerdo embargo empleo estado estados final general pais sal tiempo trabaja trabajan trabajar trabajo
    trata valor usa verdad mayor
    ernst gott mann mittel ordnung recht rechte rechten rechter rechtes suche tat
    accidenti citta città consiglio forza futuro generale gruppo mondo paese stati stato tempo titolo
    uomo vita
    apoio conselho direita grupo maioria obra povo sistema trabalhar trabalho viagem área
    белый вода война глаз голова голос город дверь дело деньги дом дорога друг душа жена женщина жизнь земля
    книга комната лицо мать машина мир мира москва народ нога ночь окно отец правда путь работа работать
    ребенок россия рука русский свет сила советский стол страна улица
    زيارة قوة وقف لقاء للامم عين घर"""
)


@cache
def stop_words(language: str) -> frozenset[str]:
    """The stop words of a language other than English, by its ISO 639-1 code."""
    import stopwordsiso

    return frozenset(map(str.casefold, stopwordsiso.stopwords(language))) - _SUBJECTS
