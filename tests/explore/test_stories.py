"""The stories that explore/example.py lays out, and the bridge to topics."""

import math

import numpy as np
import pandas as pd
import pytest

from explore.example import add_story, add_topic, append, day, document, new_output
from topictide.errors import TopictideError
from topictide.explore import history, rising, subtopics
from topictide.explore.documents import distinct
from topictide.explore.results import Results
from topictide.window_size import DAY


def rows(frame, *columns):
    return frame[list(columns)].values.tolist()


def test_stories_now_leave_out_those_that_merged(example):
    assert rows(example.stories(), "label", "size", "state") == [
        ["market news", 60, "live"],
        ["flood news", 43, "live"],
        ["levee news", 6, "live"],
        ["parade news", 3, "ended"],
    ]
    assert list(example.stories(live=True, min_size=1)["story_id"]) == ["market", "flood", "levee", "lone"]
    assert list(example.stories("Floods", "parade", limit=1)["story_id"]) == ["flood"]


@pytest.mark.parametrize(
    ("as_of", "expected"),
    [
        ("2019", []),
        ("2020-01-02", [["flood", 4, "live"], ["parade", 3, "live"], ["tiny", 2, "live"]]),
        ("2020-01-04", [["flood", 8, "live"], ["surge", 5, "live"], ["parade", 3, "live"]]),
        ("2020-01-06", [["flood", 17, "live"], ["market", 12, "live"], ["parade", 3, "ended"]]),
    ],
)
def test_stories_as_of_a_time_count_only_the_merges_before_it(example, as_of, expected):
    assert rows(example.stories(as_of=as_of), "story_id", "size", "state") == expected


def test_an_earlier_story_has_its_earlier_label(example):
    assert rows(example.stories("flood", as_of="2020-01-04"), "label", "last_seen") == [
        ["young flood", day(2020, 1, 4)]
    ]


def test_a_recurring_column_ranks_below_smaller_news(tmp_path):
    output = new_output(tmp_path)
    for story_id, size in (("briefing", 9), ("flood", 4)):
        add_story(output, story_id, [day(2020)] * size, recurring=story_id == "briefing")
        append(output, "story_documents", [{"timestamp": day(2020), "story_id": story_id}] * size)
    results = Results(tmp_path)
    for found in (results.stories(), results.stories(as_of=2021), results.rising()):
        assert list(found["story_id"]) == ["flood", "briefing"]


def test_a_storys_examples_are_those_with_its_keywords(tmp_path):
    output = new_output(tmp_path)
    texts = ["nothing to the point", "more news", "Flood news", "a flood"]
    append(output, "documents", [document(str(n), day(2020), text) for n, text in enumerate(texts)])
    append(
        output,
        "story_documents",
        [{"doc_id": n, "timestamp": day(2020), "story_id": "flood"} for n in "0123"],
    )
    add_story(output, "flood", [day(2020)] * 4)
    assert list(Results(tmp_path).examples("flood")["id"]) == ["2", "3", "1", "0"]


def test_a_merged_id_leads_down_the_chain(example):
    assert example.story("tiny").id == "flood"
    assert len(example.documents("tiny")) == 43


def test_rising_is_against_a_storys_own_past(example):
    # `market` is larger than `levee` but level. `levee` has had only one earlier day.
    assert rows(example.rising(period="day"), "story_id", "signal", "recent", "expected", "score") == [
        ["flood", "strong", 20, pytest.approx(8 / 3), pytest.approx((20 - 8 / 3) / math.sqrt(8 / 3 + 1))],
        ["levee", "weak", 5, 1, pytest.approx(4 / math.sqrt(2))],
    ]


def test_rising_as_of_a_time_and_by_keyword(example):
    then = example.rising(period="day", as_of="2020-01-06")
    assert rows(then, "story_id", "recent", "expected") == [["market", 12, 0]]
    assert then.attrs["period"] == "the day to 2020-01-06"
    assert list(example.rising("levee")["story_id"]) == ["levee"]
    assert example.rising(as_of="2021", period="week").empty
    with pytest.raises(TopictideError, match="period"):
        example.rising(period="soon")


@pytest.mark.parametrize(
    ("step", "copies", "expected"), [(DAY // 24_000, 1, "hour"), (DAY, 1000, "day"), (DAY, 100, "week")]
)
def test_the_period_follows_the_pace_of_the_feed(step, copies, expected):
    times = np.repeat(np.arange(100_000 // copies) * step, copies)
    assert rising.choose_period(times, None, None).name == expected


def test_volume_and_sentiment_include_what_merged_in(example):
    volume = example.story("flood").volume()
    assert list(volume["documents"]) == [2, 5, 3, 3, 2, 2, 2, 2, 2, 20]
    assert rows(volume[1:2], "negative", "neutral", "positive", "sentiment") == [
        [3, 0, 2, pytest.approx(-0.2)]
    ]


def test_volume_takes_calendar_steps_long_before_1970():
    times = np.array(["1500-06-01", "1500-12-31", "1502-01-01", "1560-01-01"], "datetime64[us]")
    volume = history.volume(times, np.full(4, np.nan))
    assert (volume.step, list(volume.documents[:3]), volume.sentiment) == ("year", [2, 0, 1], None)
    assert str(volume.edges[0]).startswith("1500-01-01")


def test_milestones_and_genealogy(example):
    story = example.story("flood")
    assert list(story.milestones()["timestamp"]) == [day(2020, 1, 10)]
    assert set(story.genealogy().edges(data="kind")) == {
        ("tiny", "surge", "merged"),
        ("surge", "flood", "merged"),
        ("flood", "levee", "split"),
    }
    assert list(example.story("levee").genealogy().edges) == [("flood", "levee")]


def test_the_relatives_that_are_drawn_hang_together():
    ties, sizes = [("b", "a"), ("c", "b"), ("d", "a")], {"a": 9, "b": 2, "c": 8, "d": 3}
    assert history.relatives("a", ties, sizes, 3) == ["a", "d", "b"]


def test_subtopics_are_the_latest_revision(example):
    assert list(example.story("flood").subtopics()["share"]) == [0.4, 0.3, 0.2, 0.1]
    assert list(example.story("flood").subtopics(as_of="2020-01-05")["terms"]) == [["rain"]]


def test_agglomeration_is_ward_on_jensen_shannon(example):
    tree = subtopics.agglomerate(example.story("flood").subtopics())

    def entropy(p):
        return -p * math.log2(p) - (1 - p) * math.log2(1 - p)

    near = entropy(0.55) - (entropy(0.5) + entropy(0.6)) / 2
    assert tree.divergence[0] == pytest.approx([0, 1, 0.5, 1])  # sharing half the mass costs half a bit
    assert tree.divergence[1, 3] == pytest.approx(near)
    # Ward's last height for two pairs, from their inner and the four cross distances.
    assert tree.linkage[:, 2] == pytest.approx(np.sqrt([near, 0.5, 2 - (near + 0.5) / 2]))


def test_the_summary_mixes_each_group_by_share(example):
    assert rows(example.story("flood").summary(), "terms", "share", "members") == [
        [["rescue", "boat", "roof"], pytest.approx(0.6), [0, 2]],
        [["donate", "shelter"], pytest.approx(0.4), [1, 3]],
    ]
    assert len(example.story("flood").summary(groups=9)) == 4
    assert example.story("lone").summary().empty


def test_subtopics_with_nothing_in_common_are_not_grouped_by_default():
    apart = pd.DataFrame({"terms": [[term] for term in "abcd"], "weights": [[1.0]] * 4, "share": 0.25})
    assert len(subtopics.summarise(apart, subtopics.agglomerate(apart))) == 4


def test_the_querys_history(example):
    assert rows(example.queries(), "added", "dropped") == [
        [["flood"], []],
        [["surge"], []],
        [["levee"], ["surge"]],
    ]


def test_the_bridge_between_the_halves(example):
    assert rows(example.stories_of("water"), "story_id", "documents", "share") == [
        ["flood", 3, 0.75],
        ["levee", 1, 0.25],
    ]
    assert rows(example.topics_of("flood"), "topic_id", "documents", "share") == [["water", 3, 3 / 43]]


def test_documents_are_those_of_the_topics_own_window(example):
    assert list(example.documents("china")["url"]) == [f"https://example.org/2018/d{n}" for n in range(6)]


def test_a_document_has_its_topics_and_story(example):
    assert rows(example.document("tiny0"), "topic_ids", "story_id") == [[["water"], "flood"]]
    assert sorted(example.document("d0")["topic_ids"]) == [["china"], ["phone"], ["steel"]]


def test_examples_are_distinct(tmp_path):
    post = "the river has burst its banks near the old mill"
    texts = [post, f"RT @ann: {post} https://t.example/1", f"Wow, {post}", "boats are out on Mill Street"]
    output = new_output(tmp_path)
    append(output, "documents", [document(str(n), day(2020), text) for n, text in enumerate(texts)])
    add_topic(output, "t", 2020, "river", list("0123"))
    assert list(Results(tmp_path).examples("t")["id"]) == ["0", "3"]
    assert distinct([None, "", "a", "b", "c"], 3) == [0, 2, 3]


def test_feeds_never_mix(tmp_path):
    output = new_output(tmp_path)
    for feed in ("north", "south"):
        append(output, "documents", [document("1", day(2020), f"text of {feed}")], feed)
        append(output, "story_documents", [{"doc_id": "1", "timestamp": day(2020), "story_id": feed}], feed)
        add_topic(output, f"{feed} topic", 2020, "river", ["1"], feed)
        add_story(output, feed, [day(2020)], feed)
    results = Results(tmp_path)
    assert results.feeds() == ["north", "south"]
    assert list(results.feed("south").topics()["topic_id"]) == ["south topic"]
    assert (
        list(results.documents("north topic")["text"])
        == list(results.documents("north")["text"])
        == ["text of north"]
    )
    assert list(results.stories_of("south topic")["story_id"]) == ["south"]


@pytest.mark.parametrize(
    "method", ["trend", "expand", "story", "documents", "document", "stories_of", "feed"]
)
def test_an_unknown_name_says_so(example, method):
    with pytest.raises(TopictideError, match=r"^no .*'nonesuch'"):
        getattr(example, method)("nonesuch")
