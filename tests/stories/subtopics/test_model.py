"""Subtopics of planted stories, through the class that a feed uses."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from topictide.config import Config
from topictide.stories import state
from topictide.stories.contracts import ENDED, MERGED, MILESTONE, NONE, Run
from topictide.stories.subtopics.model import Subtopics
from topictide.stories.subtopics.offline import fit
from topictide.stories.subtopics.settings import SubtopicSettings
from topictide.text.tokenize import tokenize

PARTS = {
    "rescue": "boats helicopter stranded rooftop volunteers crews",
    "money": "donations charity million pledged fundraiser cheque",
    "power": "outage electricity grid utility generators blackout",
    "school": "pupils classes teachers reopening campus exams",
}
WORDS = {name: words.split() for name, words in PARTS.items()}


def posts(parts, count, seed=0):
    """Commas keep the words from forming pairs."""
    random = np.random.default_rng(seed)
    return [", ".join(["storm", *random.permutation(WORDS[random.choice(parts)])[:4]]) for _ in range(count)]


def made_up(random, count):
    return ["".join(random.choice(list("bdfgkmptvz"), 6)) for _ in range(count)]


def tokens_of(texts):
    return tokenize(pa.array(texts, pa.string()), Config().text)


class Feed:
    """Stores and restores the state around every batch."""

    def __init__(self, **settings):
        self.config = Config(subtopics=SubtopicSettings(**settings))
        self.model, self.count, self.rows = Subtopics(self.config), 0, []

    def stored(self):
        return state.encode({"subtopics": self.model.to_arrays()})

    def send(self, texts, story=0, events=(), polarity=None):
        arrivals = self.count + np.arange(len(texts))
        stories = np.broadcast_to(story, len(texts)).astype(np.int64)
        run = Run(stories, arrivals, np.array(events, np.int64).reshape(-1, 4))
        rows = self.model.update(run, tokens_of(texts), arrivals, arrivals, polarity).to_pylist()
        stored, self.model = self.stored(), Subtopics(self.config)
        self.model.restore(state.decode(stored)["subtopics"])
        self.count += len(texts)
        self.rows += rows
        return rows

    def current(self, story=0):
        rows = [row for row in self.rows if row["story"] == story]
        return [row for row in rows if row["revision"] == max(row["revision"] for row in rows)]


def parts_of(rows):
    """The planted part that each subtopic's first three terms come from, if they agree."""
    found = [{name for name in WORDS for term in row["terms"][:3] if term in WORDS[name]} for row in rows]
    return sorted(names.pop() if len(names) == 1 else "mixed" for names in found)


@pytest.mark.parametrize("seed", range(3))
def test_planted_parts_are_told_apart_in_words_as_written(seed):
    feed = Feed(max_subtopics=4)
    feed.send(posts(list(WORDS), 700, seed))
    rows = feed.current()
    assert parts_of(rows) == sorted(WORDS)
    assert all(set(row["terms"][:6]) in map(set, WORDS.values()) for row in rows)
    assert all(row["weights"] == sorted(row["weights"], reverse=True) for row in rows)
    assert [row["share"] for row in rows] == pytest.approx([0.25] * 4, abs=0.08)


def test_ranking_by_probability_puts_the_shared_word_first():
    feed = Feed(max_subtopics=2, ranking="probable")
    assert {row["terms"][0] for row in feed.send(posts(["money", "power"], 100))} == {"storm"}


def test_the_number_of_subtopics_follows_the_story():
    counts = [len(Feed().send(posts(list(WORDS), size))) for size in (4, 6, 25, 100)]
    assert counts[:2] == [0, 1]
    assert 1 < counts[2] < counts[3]


def test_training_comes_at_milestones_full_buffers_and_ends():
    feed = Feed(buffer_documents=40)
    events = [(2, MILESTONE, 0, NONE), (9, MILESTONE, 0, NONE), (59, ENDED, 0, NONE)]
    rows = feed.send(posts(["money"], 60), events=events)
    assert sorted({row["timestamp"].microsecond for row in rows}) == [9, 49, 59]
    assert not any(row["provisional"] for row in rows)
    assert len(feed.model.tokens) == len(feed.model.weights) == len(feed.model.lexicon) == 0


def test_only_changed_stories_get_provisional_rows_and_revisions_grow():
    feed = Feed()
    first = feed.send(posts(["money"], 20), story=[0, 1] * 10)
    second = feed.send(posts(["money"], 1), story=1)
    assert {(row["story"], row["provisional"]) for row in first} == {(0, True), (1, True)}
    assert {row["story"] for row in second} == {1}
    last = feed.send(["other"], story=2, events=[(0, ENDED, 1, NONE)])
    assert first[0]["revision"] < second[0]["revision"] < last[0]["revision"]


def test_a_busy_batch_previews_the_stalest_stories_and_the_rest_follow():
    feed = Feed()
    feed.send(posts(["money"], 3000), story=np.arange(3000) % 30)
    busy = feed.send(posts(["money"], 30) + posts(["power"], 5), story=[*range(30), *[30] * 5])
    previewed = {row["story"] for row in busy}
    assert 30 in previewed
    assert len(previewed) < 15
    for _ in range(3):
        previewed |= {row["story"] for row in feed.send(["other"], story=31)}
    assert previewed == set(range(31))


def test_words_written_together_are_shown_together():
    threads = ["bridge, collapsed, river"] * 9 + ["mayor"] * 8 + ["river, ferry"] * 7
    (row,) = Feed(max_subtopics=1, terms=4).send(threads)
    assert set(row["terms"]) == {"bridge", "collapsed", "river", "ferry"}


def test_a_frequent_pair_is_a_term_and_stands_for_its_words():
    texts = [f"Red Cross, {text}" for text in posts(["money"], 7)] + ["ferry terminal, ferry, terminal"] * 2
    (row,) = Feed().send(texts)
    assert row["terms"][0] == "red cross"
    assert not {"red", "cross", "ferry terminal"} & set(row["terms"])


def test_new_words_reach_an_old_story():
    feed = Feed()
    feed.send(posts(["money", "power"], 5000))
    feed.send(posts(["money", "power", "school"], 300, seed=1))
    assert "school" in parts_of(feed.current())


def test_state_has_a_ceiling():
    feed, random = Feed(max_buffered_tokens=500, max_models=4, model_weights=50), np.random.default_rng(0)
    for _ in range(6):
        texts = [" ".join(made_up(random, 8)) for _ in range(200)]
        feed.send([*texts, " ".join(made_up(random, 2000))], story=random.integers(0, 12, 201))
        assert len(feed.model.tokens) <= 500
        assert 0 < len(feed.model.weights) <= 4 * 50
        assert len(feed.model.lexicon) <= 500 + 4 * 50
        assert feed.model.unreported.shape[1] <= 12


def test_a_merge_matches_subtopics_before_adding_them():
    feed = Feed(adaptive=False, max_subtopics=2, buffer_documents=100)
    feed.send(posts(["money", "power"], 100), story=0)
    feed.send(posts(["money", "power", "power"], 100, seed=1), story=1)
    assert [parts_of(feed.current(story)[:1]) for story in (0, 1)] in (
        [["money"], ["power"]],
        [["power"], ["money"]],
    )
    mass = feed.model.weights["count"].sum()
    feed.send(["other"], story=2, events=[(0, MERGED, 1, 0)])
    assert parts_of(feed.current()) == ["money", "power"]
    assert feed.model.weights["count"].sum() == pytest.approx(mass, rel=0.01)
    assert feed.model.places["documents"].max() == 200


def test_a_merge_keeps_unlike_subtopics_apart_and_takes_the_buffer():
    feed = Feed(buffer_documents=8)
    feed.send(posts(["money"], 8), story=0)
    feed.send(posts(["power"], 8), story=1)
    feed.send(posts(["school"], 7), story=2, events=[(6, MERGED, 1, 0), (6, MERGED, 2, 0)])
    assert parts_of(feed.current()) == ["money", "power", "school"]


def test_each_sentiment_has_its_own_subtopics():
    feed = Feed(max_subtopics=1, buffer_documents=30)
    feed.send(posts(["money"], 20) + posts(["power"], 10), polarity=np.int8([1] * 20 + [-1] * 10))
    feed.send(posts(["school"], 10), polarity=np.zeros(10, np.int8))
    found = {row["sentiment"]: (*parts_of([row]), row["share"]) for row in feed.current()}
    assert found == {"positive": ("money", 0.5), "negative": ("power", 0.25), "neutral": ("school", 0.25)}


def test_forgotten_documents_leave_no_word_behind():
    feed = Feed()
    feed.send(["walrus"] * 3 + ["narwhal"] * 3 + posts(["money"], 6))
    feed.model.forget(np.array([3, 4, 5]), 3)
    assert set(feed.model.lexicon.to_pylist()) <= {"storm", *WORDS["money"]}
    assert parts_of(feed.send(posts(["money"], 1))) == ["money"]


def test_a_dropped_story_gives_no_more_rows():
    feed = Feed(buffer_documents=8)
    feed.send(posts(["money"], 12))
    feed.model.drop(np.array([0]))
    assert feed.send(["other"], story=1, events=[(0, ENDED, 0, NONE)]) == []
    assert feed.model.lexicon.to_pylist() == []


def random_life(random, count):
    live, born, stories, events = [], 0, [], []
    for position in range(count):
        if len(live) < 2 or random.random() < 0.08:
            live.append(born := born + 1)
        stories.append(live[int(len(live) * random.random() ** 2)])
        while len(live) > 1 and random.random() < 0.08:
            kind = random.choice([MERGED, MILESTONE, ENDED])
            story, other = random.choice(live, 2, replace=False)
            events.append((position, kind, story, other if kind == MERGED else NONE))
            if kind != MILESTONE:
                live.remove(story)
    return np.array(stories), np.array(events)


@pytest.mark.parametrize("seed", range(4))
def test_final_rows_and_state_do_not_depend_on_where_batches_are_cut(seed):
    random, count = np.random.default_rng(seed), 900
    vocabulary = [*made_up(random, 40), "the", "Boats", "boat", "boats"]
    texts = [" ".join(random.choice(vocabulary, random.integers(0, 9))) for _ in range(count)]
    stories, events = random_life(random, count)
    polarity = random.integers(-1, 2, count).astype(np.int8) if seed % 2 else None
    results = []
    for cuts in ([], np.unique(random.integers(1, count, 60))):
        feed = Feed(buffer_documents=24, max_buffered_tokens=300, max_models=6, model_weights=40)
        for start, end in pairwise([0, *cuts, count]):
            inside = events[(events[:, 0] >= start) & (events[:, 0] < end)] - [start, 0, 0, 0]
            feed.send(
                texts[start:end],
                stories[start:end],
                inside,
                polarity if polarity is None else polarity[start:end],
            )
        results.append(
            ([row for row in feed.rows if not row["provisional"]], feed.model.weights["count"].tolist())
        )
        keys = Counter(
            (row["story"], row["revision"], row["sentiment"], row["subtopic"]) for row in feed.rows
        )
        assert max(keys.values()) == 1
    assert len(results[0][0]) > 50
    assert results[0] == results[1]


@pytest.mark.parametrize("texts", [[], ["the"] * 9, ["storm"] * 300, ["storm surge"] * 300])
def test_stories_with_next_to_no_words(texts):
    fitted = fit(tokens_of(texts))
    assert fitted.terms == [[text] for text in set(texts) - {"the"}]
    assert np.isfinite(fitted.topic_words).all()


def test_tuning_fits_the_priors_and_can_be_turned_off():
    tokens = tokens_of(posts(["money", "money", "money", "power"], 2000))
    fixed, tuned = (
        fit(tokens, SubtopicSettings(max_subtopics=2, tune_priors=tune)) for tune in (False, True)
    )
    assert (*fixed.alpha, fixed.eta) == (
        SubtopicSettings().alpha,
        SubtopicSettings().alpha,
        SubtopicSettings().eta,
    )
    assert tuned.alpha[tuned.topic_words.sum(axis=1).argmax()] > 1.5 * tuned.alpha.min()
    assert tuned.eta != fixed.eta
