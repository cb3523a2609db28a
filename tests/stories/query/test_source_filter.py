import pytest

from stories.query.feeds import Driver
from topictide.errors import TopictideError
from topictide.stories.query.settings import QuerySettings


@pytest.mark.parametrize(
    ("terms", "passing", "failing"),
    [
        ("flood", ["Floods hit", "#Flooding", "#cityflood", "#FloodRelief"], ["Floodlights fail", "@flood"]),
        (
            "hurricane nadia",
            ["Hurricane Nadia nears", "#HurricaneNadia", "#hurricanenadia", "Nadia weakens", "nadia is here"],
            ["Hurricane Oskar nears", "#HurricaneOskar", "A hurricane forms"],
        ),
        ('"hurricane nadia"', ["Nadia is a hurricane"], ["Nadia weakens"]),
        ("storm damage", ["Heavy damage in the storm"], ["Fire does damage", "Damage to a car"]),
        ("north korea", ["Korea, North and South"], ["South Korea votes", "North wind"]),
        ("quake, lava flow OR ash", ["A quake", "Lava flows", "Ash falls"], ["Lava lamp", "Cash flow"]),
        ("#SaveTheOldPier", ["#savetheoldpier", "#SaveTheOldPier now"], ["Save the old pier"]),
        ("élections", ["Les elections", "une élection"], ["la grève"]),
        ("Regierung", ["Streit mit den Regierungen"], ["Streik bei der Bahn"]),
        ("地震，台风", ["四川发生地震", "台风登陆", "地震局发布警告"], ["央行宣布降息"]),
    ],
)
def test_what_a_query_matches(terms, passing, failing):
    admitted = Driver(terms=terms, reformulate=False).feed(passing + failing)
    assert admitted.tolist() == [True] * len(passing) + [False] * len(failing)


def test_exclusions_beat_the_query_and_work_alone():
    texts = ["Nadia floods a town", "Nadia Smith sings", "Smith on Nadia", "Tickets on sale", "Rain"]
    assert Driver(terms="nadia", exclude="nadia smith").feed(texts).tolist() == [1, 0, 0, 0, 0]
    assert Driver(exclude="smith, tickets").feed(texts).tolist() == [1, 0, 0, 0, 1]


def test_no_query_is_inactive():
    assert not Driver().query.active


@pytest.mark.parametrize(
    ("terms", "message"),
    [("the", "no word"), ("flood, @desk", "no word"), (" , ", "no word"), ("nadia -smith", "query.exclude")],
)
def test_a_query_that_cannot_do_what_it_says_is_refused(terms, message):
    with pytest.raises(TopictideError, match=message):
        Driver(terms=terms)


@pytest.mark.parametrize(
    "settings",
    [{"relevant": ("levee",)}, {"terms": "nadia", "relevant_ids": ("1",), "irrelevant_ids": ("1",)}],
)
def test_feedback_that_makes_no_sense_is_refused(settings):
    with pytest.raises(ValueError, match=r"query\."):
        QuerySettings(**settings)
