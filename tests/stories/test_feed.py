"""The promises of a feed's model, on streams of every awkward shape."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from stories.streams import DAY, HOUR, MINUTE, SUBJECTS, Feed, configure, filler, post, table
from topictide.errors import TopictideError
from topictide.stories import state
from topictide.stories.feed import FeedModel

WORDS = " ".join(SUBJECTS.values()).split()
CONFIGS = [
    configure(),
    configure(stories={"max_stories": 2}),
    configure(
        stories={"max_stories": 24, "regression_window": 3, "forgetting": "constant", "temporal_scale": 9}
    ),
    configure(stories={"regression_window": 4}, query={"terms": "volcano"}, subtopics={"enabled": True}),
    configure(stories={"vector_column": "vector", "max_stories": 16}),
]


def rough_stream(seed, count=500):
    """Drifting subjects, noise, blanks, long texts, ties, late documents and silences."""
    rng = np.random.default_rng(seed)
    texts, centres = [], rng.choice([0, 9, 20], count) + np.arange(count) // 40
    for centre in centres:
        near = [WORDS[(centre + step) % len(WORDS)] for step in rng.integers(0, 7, rng.choice([0, 2, 4, 6]))]
        texts.append(
            " ".join(near + filler(rng, rng.choice([0, 1, 5, 60]))) + rng.choice(["", " #tag @name"])
        )
    steps = rng.choice([0, MINUTE, HOUR, DAY, 20 * DAY], count, p=[0.4, 0.3, 0.275, 0.02, 0.005])
    delays = rng.choice([0, HOUR, 9 * DAY], count, p=[0.9, 0.07, 0.03])
    vectors = centres[:, None] + rng.normal(0, 0.3, (count, 3))
    return table(texts, np.cumsum(steps) - delays).append_column("vector", pa.array(vectors.tolist()))


def in_batches(documents, config, cuts):
    feed, edges = Feed(config), [0, *sorted(cuts), len(documents)]
    for start, end in pairwise(edges):
        feed.add_table(documents.slice(start, end - start))
    return feed


@pytest.mark.parametrize("config", CONFIGS)
@settings(max_examples=5, deadline=None, derandomize=True)
@given(seed=st.integers(0, 1000), cuts=st.lists(st.integers(0, 500), min_size=1, max_size=6))
def test_results_do_not_depend_on_cuts_and_the_books_balance(config, seed, cuts):
    documents = rough_stream(seed)
    whole, cut = in_batches(documents, config, []), in_batches(documents, config, cuts)
    for name in ("story_documents", "story_events", "queries"):
        assert_frame_equal(whole.rows(name), cut.rows(name), check_exact=True)

    latest = cut.latest()
    assert sorted(cut.events("born").story_id) == sorted(latest.index)
    assert not cut.rows("stories").duplicated(["story_id", "revision"]).any()
    assert latest.query("state != 'merged'")["size"].to_dict() == cut.final().value_counts().to_dict()
    for closing in ("merged", "ended"):
        assert sorted(cut.events(closing).story_id) == sorted(latest.query("state == @closing").index)
    live = FeedModel.from_bytes(cut.state, "default", config).live_stories
    assert live == (latest.state == "live").sum() < config.stories.max_stories
    assert cut.rows("story_documents").query("status == 'assigned'").weight.between(0, 1, "right").all()


def test_late_documents_change_nothing():
    rng = np.random.default_rng(0)
    feed = Feed().add([post(rng, "volcano") for _ in range(20)])
    before = feed.state
    feed.add([post(rng, "railway") for _ in range(50)], np.full(50, -8 * DAY))
    assert set(feed.batches[-1]["story_documents"]["status"].to_pylist()) == {"late"}
    assert feed.state == before


def test_state_starts_small_and_has_a_ceiling():
    rng = np.random.default_rng(0)
    feed = Feed(configure(stories={"max_stories": 64})).add([post(rng, "volcano") for _ in range(10)])
    assert len(feed.state) < 5_000
    sizes = []
    for _ in range(4):
        feed.add([f"{post(rng, rng.choice([*SUBJECTS, None]))} #{filler(rng, 1)[0]}" for _ in range(1000)])
        parts = state.decode(feed.state)
        sizes.append(sum(array.nbytes for part in parts.values() for array in part.values()))
    assert max(sizes) < 1.02 * sizes[0]


def test_newer_or_damaged_state_is_refused(monkeypatch):
    config = configure()
    stored = FeedModel("default", config).to_bytes()
    for damaged in (b"", b"something else entirely", stored[:-9]):
        with pytest.raises(TopictideError, match="damaged"):
            FeedModel.from_bytes(damaged, "default", config)
    monkeypatch.setattr(state, "FORMAT_VERSION", state.FORMAT_VERSION - 1)
    with pytest.raises(TopictideError, match="Upgrade"):
        FeedModel.from_bytes(stored, "default", config)


def test_one_long_batch_answers_for_the_times_within_it():
    rng = np.random.default_rng(0)
    feed = Feed().add([post(rng, "volcano") for _ in range(600)])
    rows, documents = feed.rows("stories"), feed.rows("story_documents")
    rows = rows[rows.story_id == feed.story_of(slice(None))]
    for count in (50, 200, 450):
        assert 0.8 * count <= rows[rows.timestamp <= documents.timestamp[count - 1]]["size"].max() <= count
    assert len(rows) < 50


def test_labels_are_phrases_as_written_and_extras_are_ranked():
    rng = np.random.default_rng(0)
    texts = []
    for number in range(30):
        tail = "#Tolls @transit https://example.org/tolls" if number % 3 else "#traffic"
        texts += [f"Golden Gate Bridge, {filler(rng, 1)[0]}, and its closures. {tail}"]
        texts += [post(rng, subject) for subject in SUBJECTS]
    feed = Feed().add(texts)
    story = feed.latest().loc[feed.story_of(slice(0, None, 6))]
    assert story.label == "Golden Gate Bridge, closures"
    assert list(story.hashtags) == ["#Tolls", "#traffic"]
    assert (list(story.mentions), list(story.links)) == (["@transit"], ["https://example.org/tolls"])


def test_a_storys_sentiment_is_the_mean_of_its_scored_members():
    documents = table(["Harbour bridge closed"] * 4).append_column("mood", pa.array([1.0, None, -0.5, 0.25]))
    feed = Feed(configure(sentiment={"column": "mood"})).add_table(documents)
    assert list(feed.latest().sentiment) == [0.25]
    assert list(feed.rows("story_documents").sentiment.isna()) == [False, True, False, False]


def test_forgotten_documents_leave_no_words_and_no_rows():
    rng = np.random.default_rng(0)
    texts = [post(rng, "volcano") for _ in range(5)]
    feed = Feed().add([*texts, "Zebedee Quartermaine arrested", f"{texts[0]} Ignatius https://example.org/x"])
    lone = feed.final()[5]
    feed.forget(np.array([5, 6]), story_ids=[lone])
    kept = b"".join(array.tobytes() for part in state.decode(feed.state).values() for array in part.values())
    assert b"volcano" in kept
    assert not any(word in kept.lower() for word in (b"zebedee", b"ignatius", b"example.org"))
    feed.add([post(rng, "railway")], [60 * DAY])
    assert set(feed.events("ended").story_id) == set(feed.final()[:7]) - {lone}


def test_only_a_feeds_own_stories_are_dropped():
    rng = np.random.default_rng(0)
    texts = [post(rng, subject) for subject in SUBJECTS]
    ours, theirs = Feed(name="ours").add(texts), Feed().add(texts)
    ours.forget(story_ids=[*ours.final()[:2], *theirs.final(), "s99"])
    assert FeedModel.from_bytes(ours.state, "ours", ours.config).live_stories == 3
