import pytest

from text.reading import listed, read, terms, words
from topictide.text.settings import TextSettings


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The senators are voting on a bill", "senators voting bill"),
        ("Fire at the state house as soldiers die in war", "Fire state house soldiers die war"),
        ("RT @desk_7: Dam bursts https://t.co/aB3 via @wire", "Dam bursts"),
        ("RT@desk: Dam bursts htt…", "Dam bursts"),
        ("Dam bursts pic.example.com/aB3 www.example.org tips@example.org", "Dam bursts"),
        ("Shares of Bookshop.com fall", "Shares Bookshop fall"),
        ('<p class="lead">Salt &amp; pepper</p><p>pri<b>ces</b>&nbsp;rise</p>', "Salt pepper prices rise"),
        ("&lt;p&gt;Caf&eacute; owners&amp;#39; strike&lt;/p&gt;", "Café owners strike"),
        ("<style>p {color: red}</style><script>var x</script><!-- menu -->Budget", "Budget"),
        ("<![CDATA[Dam bursts]]>", "Dam bursts"),
        ('<a href="x">@<span>desk</span></a> Dam <a href="x">#<span>bursts</span></a>', "Dam bursts"),
        (
            'Dam <span class="invisible">https://</span><span class="ellipsis">a.org/fl</span>'
            '<span class="invisible">ooding</span>',
            "Dam",
        ),
        ("Wages < prices, rents > savings", "Wages prices rents savings"),
        ("Flood🌊waters❤️ rise 👩‍🚒 Brand™", "Flood waters rise Brand"),
        ("ＮＡＳＡ ﬁnds 𝐰𝐚𝐭𝐞𝐫 under\u00adground\u200blakes", "NASA finds water underground lakes"),
        ("The mayor’s aides don't know O'Neill's plan", "mayor aides know O'Neill plan"),
        ("U.S. and G.O.P. leaders meet at 9 a.m.", "U.S. G.O.P. leaders meet"),
        ("WHO warns US, who tells us", "WHO warns US tells"),
        ("737 and F-35 jets, 5G, H1N1, AT&T", "737 F-35 jets 5G H1N1 AT&T"),
        ("1,500 homes, $737 each, 12% in 2019, 3rd year of the 1990s", "homes year"),
        ("A long-term cease-fire—talks/deal", "long term cease fire talks deal"),
        ("#StormNadia #NYCMarathon #flood #2020", "#StormNadia Storm Nadia #NYCMarathon NYC Marathon flood"),
        ("xbqfkx zz_top9 w12", "xbqfkx zz_top9 w12"),
        ("Budget " + "a" * 65, "Budget"),
    ],
)
def test_words_kept(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    "spellings",
    [
        ["flood", "Floods", "FLOODING", "#flooded", "flood's", "“flood”"],
        ["U.S.", "US", "U.S"],
        ["COVID-19", "covid19", "#Covid19"],
        ["#StormNadia", "#stormnadia", "#STORMNADIA", "#storm_nadia"],
        ["café", "cafe\u0301", "CAFÉ", "cafe"],
    ],
)
def test_spellings_of_one_word_share_a_term(spellings):
    assert len({terms(spelling)[0] for spelling in spellings}) == 1


def test_adjacency_stops_at_punctuation_stop_words_and_line_ends():
    tokens = listed(read(["New York mayor, city council of elders\nBudget vote @desk today"]))[0]
    assert [word for word, _, adjacent in tokens if adjacent] == ["York", "mayor", "council", "vote"]


@pytest.mark.parametrize(
    "text", [None, "", " \n\t", "https://t.co/x", "😀🎉", "of the and", "...", "<br>", "\x00"]
)
def test_a_batch_without_words_has_no_tokens(text):
    tokens = read([text] * 3)
    assert listed(tokens) == [[], [], []]
    assert len(tokens.vocabulary) == len(tokens.hashes) == 0


def test_retweets_with_other_prefixes_and_links_are_copies():
    retweets = [f"RT @fan{n}: Bridge closed tonight http://t.co/{n}x" for n in range(3)]
    assert listed(read(retweets)) == listed(read(["Bridge closed tonight"])) * 3


def test_added_stop_words_go_in_any_case_and_inflection():
    assert words("BREAKING: Reporters see #acme fire", stop_words=("breaking", "reporter", "#Acme")) == [
        "see",
        "fire",
    ]


def test_an_added_hashtag_takes_its_words_with_it():
    assert words("Dam bursts #CityWatch #citywatch", stop_words=("#CityWatch",)) == ["Dam", "bursts"]


def test_muting_matches_whole_phrases_whatever_the_case_and_punctuation():
    texts = [
        "Your MORNING  briefing: rain",
        "Morning briefings end",
        "What’s on TV (C++)",
        "每日简报：降雨",
        "Rain",
    ]
    tokens = read(texts, mute=("Morning Briefing", "What's on TV", "每日简报"))
    assert tokens.muted.tolist() == [True, False, True, True, False]
    assert [len(document) for document in listed(tokens)] == [0, 3, 0, 0, 1]


def test_hundreds_of_phrases_can_be_muted():
    phrases = (*(f"the (daily) column no. {n}" for n in range(400)), "きょうの天気")
    tokens = read(
        ["The Daily Column No 399", "The daily column no. 400", "【きょうの天気】晴れ"], mute=phrases
    )
    assert tokens.muted.tolist() == [True, False, True]


def test_a_phrase_that_would_mute_everything_is_refused():
    with pytest.raises(ValueError, match=r"text\.mute"):
        TextSettings(mute=(" * ",))


@pytest.mark.parametrize(
    "unit", ["<a ", "<script>", "<!--", "&a", "a.", "a-", "a@", "a'", "#A", "1,", "A", "洪"]
)
def test_long_repetitive_text_is_read_to_its_end(unit):
    assert words("Start " + unit * 30_000)[0] == "Start"
