import subprocess
import sys

import pytest

from text.reading import terms, words
from topictide.text.settings import TextSettings
from topictide.text.tokenize import search_terms

SENTENCES = [
    ("L'état d’urgence est prolongé après la grève", "état urgence prolongé grève"),
    ("El gobierno anuncia un acuerdo sobre el empleo", "gobierno anuncia acuerdo empleo"),
    ("Die Regierung war nach den Wahlen für die Reform", "Regierung Wahlen Reform"),
    ("Il governo approva la legge sull'energia", "governo approva legge energia"),
    ("Война и выборы в России", "Война выборы России"),
    ("زلزال قوي في المغرب", "زلزال قوي المغرب"),
    ("दिल्ली में भारी बारिश से नुकसान", "दिल्ली भारी बारिश नुकसान"),
    ("特朗普的贸易谈判，央行宣布降息", "特朗普 贸易 谈判 央行 宣布 降息"),
    ("华为和马斯克", "华为 马斯克"),
    ("颱風襲擊台灣", "颱風 襲擊 台灣"),
    ("台風が関東に上陸、ワクチン接種を延期している", "台風 関東 上陸 ワクチン 接種 延期"),
    ("苹果发布iPhone手机", "苹果 发布 iPhone 手机"),
    ("พายุถล่มกรุงเทพ", "พายุ ถล่ม กรุงเทพ"),
    ("Son of Los Angeles War Hero to Die", "Son Los Angeles War Hero Die"),
    ("car sale door health care war", "car sale door health care war"),
]


@pytest.mark.parametrize(("text", "expected"), SENTENCES)
def test_each_language_keeps_its_own_words(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("la réforme", "les réformes"),
        ("la inundación", "las inundaciones"),
        ("mit der Regierung", "mit den Regierungen"),
        ("della elezione", "delle elezioni"),
        ("выборы", "выборах"),
        ("المدينة", "مدينة"),
        ("四川省", "四川"),
        ("태풍이", "태풍을"),
        ("Cuba and Gaza", "di Cuba e della Gaza"),
        ("Ukraine and Macron", "Ukraine et Macron"),
    ],
)
def test_inflections_and_names_share_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(("text", "expected"), SENTENCES)
def test_a_search_finds_each_word_in_its_document(text, expected):
    for word, term in zip(expected.split(), terms(text), strict=True):
        (possible,) = search_terms(word, TextSettings())
        assert term in possible


def test_a_search_does_not_find_what_foreign_rules_would_make_of_an_english_word():
    (china,), (plane,) = (search_terms(word, TextSettings()) for word in ("the China", "plane"))
    assert not (china | plane) & set(terms("chin plan"))


def test_searching_loads_neither_numba_nor_the_segmenter():
    script = (
        "import sys; from topictide.text.tokenize import TextSettings, search_terms;"
        "print(search_terms('floods', TextSettings()), {'numba', 'icu4py'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "'flood'" in output
    assert output.endswith("set()\n")
