"""Milestones, profiles and genealogy on planted behaviour."""

import numpy as np
import pytest

from stories.streams import DAY, HOUR, MINUTE, SUBJECTS, Feed, post
from topictide.stories.settings import StorySettings

WINDOW = StorySettings().regression_window


def planted(seed, gaps):
    """A story with Poisson arrivals at these mean gaps, beside a steady one that runs on for days."""
    rng = np.random.default_rng(seed)
    ours = np.cumsum(rng.exponential(gaps)).astype(np.int64)
    times = np.concatenate([ours, np.arange(0, ours[-1] + 5 * DAY, 2 * HOUR)])
    order = np.argsort(times, kind="stable")
    is_ours = order < len(ours)
    feed = Feed().add([post(rng, "volcano" if mine else "railway") for mine in is_ours], times[order])
    story, arrivals = feed.story_of(is_ours), feed.rows("story_documents").timestamp[is_ours]
    milestones = feed.events("milestone").loc[lambda events: events.story_id == story].timestamp
    return list(arrivals), milestones, feed.rows("stories").loc[lambda rows: rows.story_id == story]


@pytest.mark.parametrize("seed", range(5))
def test_a_burst_gives_a_milestone_within_two_windows(seed):
    arrivals, milestones, rows = planted(seed, np.repeat([HOUR, 10 * MINUTE], [120, 60]))
    caught = milestones[milestones.between(arrivals[120], arrivals[120 + 2 * WINDOW])]
    assert len(caught)
    assert rows[rows.timestamp == caught.iloc[0]].profile.iloc[0] == "rising"


def test_a_steady_story_seldom_gives_one():
    runs = [planted(seed, np.full(190, HOUR)) for seed in range(12)]
    false_alarms = sum((milestones <= arrivals[-1]).sum() for arrivals, milestones, _ in runs)
    assert false_alarms < 0.05 * 12 * (190 // WINDOW)
    profiles = [rows[rows.timestamp <= arrivals[-1]].profile.iloc[-1] for arrivals, _, rows in runs]
    assert profiles.count("stable") >= 11


@pytest.mark.parametrize(("first", "last", "profile"), [(120, 10, "rising"), (10, 120, "falling")])
def test_a_gradual_change_shows_in_the_profile(first, last, profile):
    arrivals, _, rows = planted(0, np.geomspace(first * MINUTE, last * MINUTE, 190))
    assert rows[rows.timestamp <= arrivals[-1]].profile.iloc[-1] == profile


def test_a_story_that_stops_is_falling_before_it_ends():
    arrivals, milestones, rows = planted(0, np.full(100, 30 * MINUTE))
    assert (milestones > arrivals[-1]).sum() == 1
    assert (rows.state.iloc[-1], rows.profile.iloc[-1]) == ("live", "falling")


def test_three_stories_merge_into_one():
    rng = np.random.default_rng(0)
    subjects = np.tile(list(SUBJECTS), 20)
    feed = Feed().add([post(rng, subject) for subject in subjects])
    three = {feed.story_of(subjects == subject) for subject in list(SUBJECTS)[:3]}
    common = " ".join(list(SUBJECTS.values())[:3])
    feed.add([post(rng, common, 12) if number % 2 else post(rng, "railway") for number in range(300)])
    merges = feed.events("merged").query("size >= 20")
    assert len(merges) == 2 and {*merges.story_id, *merges.other_story_id} == three


def test_one_story_splits_into_three():
    rng = np.random.default_rng(0)
    branches = [
        "airline flights grounded airport passengers runway",
        "farmers harvest crops orchards cattle soil",
    ]
    feed = Feed().add([post(rng, subject) for subject in np.tile(list(SUBJECTS), 40)])
    parent, texts = feed.story_of(slice(0, None, 5)), []
    for number in range(20):
        shared = 2 if 0 < number < 6 else 0  # for a while they still speak of the volcano
        texts += [f"{post(rng, 'volcano', shared)} {post(rng, branch)}" for branch in branches]
        texts += [post(rng, subject) for subject in SUBJECTS]
    splits = feed.add(texts).events("split")
    assert list(splits.other_story_id) == [parent, parent]
    assert set(splits.story_id) == {feed.story_of(slice(200 + branch, None, 7)) for branch in range(2)}
