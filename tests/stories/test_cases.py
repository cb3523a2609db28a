"""Faults that users of other topic tools have met, each as a small feed."""

import numpy as np
import pytest

from stories.streams import DAY, HOUR, MINUTE, SUBJECTS, Feed, configure, filler, post


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_ids_hold_when_stories_swap_rank_and_a_fourth_starts(rng):
    feed, subjects = Feed(), []
    for counts in [(30, 15, 5, 0), (5, 30, 15, 0), (5, 5, 60, 0), (50, 5, 5, 0), (5, 60, 5, 20)]:
        batch = rng.permutation(np.repeat(list(SUBJECTS)[:4], counts))
        feed.add([post(rng, subject) for subject in batch])
        subjects += list(batch)
    on_arrival = feed.rows("story_documents").story_id[50:].groupby(np.array(subjects[50:])).unique()
    assert [len(ids) for ids in on_arrival] == [1, 1, 1, 1]
    assert list(feed.batches[-1]["story_events"].to_pandas().query("kind == 'born'").story_id) == [
        on_arrival["vaccine"][0]
    ]


def test_every_row_is_accounted_for(rng):
    feed = Feed(configure(text={"mute": ["daily crossword"]}))
    feed.add([post(rng, "volcano") for _ in range(30)] + [None, "", "   "])
    feed.add([None, "https://example.org/a", "the and of", "😀😀"])
    feed.add(["Daily Crossword answers", post(rng, "volcano"), post(rng, "volcano")], [HOUR, -30 * DAY, -DAY])
    documents = feed.rows("story_documents")
    assert list(documents.doc_id) == [str(number) for number in range(40)]
    assert documents.status.value_counts().to_dict() == {"assigned": 31, "empty": 7, "muted": 1, "late": 1}
    assert (documents.story_id.notna() == (documents.status == "assigned")).all()
    assert feed.rows("stories").label.str.strip().str.len().min() > 0


def test_a_hashtag_on_every_post_makes_no_giant_story(rng):
    subjects = rng.choice([*SUBJECTS, None], 400)
    feed = Feed().add([f"{post(rng, subject)} #breaking" for subject in subjects])
    found = {feed.story_of(subjects == subject) for subject in SUBJECTS}
    large = feed.latest().query("size >= 5 and state == 'live'")
    assert set(large.index) == found and len(found) == 5
    assert all(list(hashtags) == ["#breaking"] for hashtags in large.hashtags)
    assert not large.label.str.contains("breaking").any()


def test_retweets_stay_together_beside_a_small_story(rng):
    original = "Harbour bridge closed after oil tanker collision"
    copied = rng.permutation(510) < 500
    texts = [
        f"{' '.join(filler(rng, number % 3))} RT @user{number}: {original} https://t.co/{number}"
        if is_copy
        else post(rng, "vaccine")
        for number, is_copy in enumerate(copied)
    ]
    feed = Feed().add(texts)
    assert feed.final()[copied].nunique() == 1
    assert feed.story_of(copied) != feed.story_of(~copied)


def test_a_daily_column_is_flagged_and_the_news_is_not(rng):
    texts, times = [], []
    for day in range(20):
        texts += [f"Morning Briefing: {' '.join(filler(rng, 2))}", post(rng, "volcano"), post(rng, None)]
        times += [day * DAY + hour * HOUR for hour in (6, 9, 12)]
    feed = Feed().add(texts, times)
    assert list(feed.latest().query("recurring").index) == [feed.story_of(slice(0, None, 3))]


def test_months_of_even_pace_are_recurring_and_waves_are_not(rng):
    subjects, times = [], []
    for day in range(140):
        today = ["railway"] * 2 + ["volcano"] * (12 if day % 35 < 5 else day % 2)
        subjects, times = subjects + today, times + [day * DAY] * len(today)
    feed, subjects = Feed().add([post(rng, subject) for subject in subjects], times), np.array(subjects)
    assert feed.latest().recurring[feed.story_of(subjects == "railway")]
    assert not feed.latest().recurring[feed.story_of(subjects == "volcano")]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            ["四川发生强烈地震 救援队伍赶赴灾区", "四川地震灾区救援工作继续", "救援队伍抵达四川地震灾区"],
            ["中央银行宣布降低贷款利率", "贷款利率降低 银行股票上涨", "中央银行再次调整贷款利率"],
        ),
        (
            ["台風が沖縄に接近 暴風に警戒", "沖縄で台風による暴風被害", "台風の暴風で沖縄の空港が閉鎖"],
            ["日銀が金利を引き上げ 物価に対応", "日銀総裁が金利と物価を説明", "物価上昇で日銀が金利を判断"],
        ),
        (
            ["زلزال قوي يضرب مدينة مراكش", "ارتفاع ضحايا زلزال مدينة مراكش", "إنقاذ ضحايا زلزال مراكش"],
            ["البنك المركزي يرفع الفائدة", "قرار البنك المركزي بشأن الفائدة", "البنك المركزي يثبت الفائدة"],
        ),
        (
            [
                "Grève des cheminots à Orléans",
                "Orléans : la grève des cheminots dure",
                "Les cheminots en grève",
            ],
            [
                "Élection présidentielle : le débat",
                "Un débat avant l'élection",
                "Débat tendu pour l'élection",
            ],
        ),
    ],
)
def test_stories_are_found_in_other_languages(first, second):
    feed = Feed().add([text for pair in zip(first, second, strict=True) for text in pair] * 3)
    stories = feed.story_of(slice(0, None, 2)), feed.story_of(slice(1, None, 2))
    assert stories[0] != stories[1]
    for story, texts in zip(stories, (first, second), strict=True):
        words = feed.latest().label[story].replace(",", "").split()
        assert words and all(word in " ".join(texts) and len(word) < 15 for word in words)


def test_converging_stories_merge_and_their_sizes_add_up(rng):
    lava, town = "volcano eruption lava crater magma ash", "village evacuation shelter residents buses mayor"
    texts = [text for _ in range(30) for text in (lava, post(rng, town))]
    feed = Feed().add(texts)
    apart = {feed.story_of(slice(0, None, 2)), feed.story_of(slice(1, None, 2))}
    feed.add([post(rng, f"{lava} {town}", 8) for _ in range(80)])
    merge = feed.events("merged").iloc[-1]
    assert {merge.story_id, merge.other_story_id} == apart
    assert feed.latest().state[merge.story_id] == "merged"
    assert feed.latest()["size"][merge.other_story_id] == 140


def test_new_words_reach_an_old_story(rng):
    feed = Feed().add([post(rng, subject) for _ in range(400) for subject in ("volcano", "railway")])
    later = [f"{post(rng, 'volcano')} tsunami" for _ in range(100)]
    story = feed.add(later).story_of(slice(800, None))
    assert story == feed.story_of(slice(0, 800, 2))
    assert "tsunami" in feed.latest().keywords[story]


def test_a_story_that_stops_ends_and_its_id_is_not_used_again(rng):
    subjects = ["volcano"] * 30 + ["railway"] * 1000 + ["volcano"] * 30
    feed = Feed().add([post(rng, subject) for subject in subjects], np.arange(1060) * HOUR)
    first, second = feed.story_of(slice(0, 30)), feed.story_of(slice(1030, None))
    assert first != second
    assert (feed.latest().state[first], feed.latest().state[second]) == ("ended", "live")
    assert feed.events("born").story_id.is_unique


@pytest.mark.parametrize("traffic", [3, 300])
def test_an_hourly_story_survives_traffic_but_not_a_quiet_month(rng, traffic):
    count = 36 * (traffic + 1)
    planted = np.arange(count) % (traffic + 1) == 0
    texts = [post(rng, "volcano" if ours else None) for ours in planted]
    feed = Feed().add(texts, np.arange(count) * HOUR // (traffic + 1))
    story = feed.story_of(planted)
    assert feed.latest().state[story] == "live"
    feed.add([post(rng, "volcano")], [32 * DAY])
    assert list(feed.latest().query("state == 'live'").index) == [feed.final().iloc[-1]] != [story]


@pytest.mark.parametrize("tick", [MINUTE, DAY, 365 * DAY])
def test_one_set_of_defaults_serves_any_dating(rng, tick):
    subjects = np.tile(["volcano", "railway", None, None], 100)
    times = np.arange(400) // 8 * tick - 300 * 365 * DAY
    feed = Feed().add([post(rng, subject) for subject in subjects], times)
    assert feed.latest().state[feed.story_of(subjects == "volcano")] == "live"


def test_feeds_have_different_ids(rng):
    texts = [post(rng, subject) for subject in SUBJECTS]
    ids = [story for name in ("default", "acme", "Acme") for story in Feed(name=name).add(texts).final()]
    assert len(set(ids)) == 15
