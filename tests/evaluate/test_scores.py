"""The scores against labels, checked against their definitions in plain Python."""

from itertools import combinations
from statistics import fmean

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics

from topictide.evaluate import castano, scores
from topictide.evaluate.incidence import codes, incidence, label_matrix, membership_matrix
from topictide.evaluate.periods import period_scores, stories_by_period, stream_scores

SEEDS = range(8)


def random_window(seed, count=60):
    """Each document's set of labels and set of topics; either may be empty."""
    random = np.random.default_rng(seed)
    labels = [{f"l{n}" for n in random.integers(0, 9, random.integers(0, 3))} for _ in range(count)]
    topics = [{f"t{n}" for n in random.integers(0, 12, random.integers(0, 3))} for _ in range(count)]
    return labels, topics


def tables(labels, topics):
    documents = pa.table(
        {
            "id": [str(row) for row in range(len(labels))],
            "labels": pa.array([sorted(each) for each in labels], pa.list_(pa.string())),
        }
    )
    rows = [{"topic_id": topic, "doc_id": str(row)} for row, own in enumerate(topics) for topic in own]
    return documents, pa.Table.from_pylist(rows, pa.schema({"topic_id": pa.string(), "doc_id": pa.string()}))


def holders(sets):
    return {name: {row for row, own in enumerate(sets) if name in own} for name in set().union(*sets)}


@pytest.mark.parametrize("seed", SEEDS)
def test_topic_scores_follow_their_definitions(seed, monkeypatch):
    monkeypatch.setattr(scores, "PAIRS_AT_ONCE", 300)
    labels, topics = random_window(seed)
    members = holders(topics).values()
    best = [
        max(2 * len(rows & topic) / (len(rows) + len(topic)) for topic in members)
        for rows in holders(labels).values()
        if len(rows) >= 5
    ]
    labelled = [row for row, own in enumerate(labels) if own]
    mates = {
        row: [other for other in labelled if other != row and topics[row] & topics[other]] for row in labelled
    }
    shares = [fmean(bool(labels[row] & labels[mate]) for mate in own) for row, own in mates.items() if own]

    found = scores.topic_scores(*tables(labels, topics))
    assert found.best_match == pytest.approx(fmean(best))
    assert found.precision == pytest.approx(fmean(shares))
    assert found.coverage == pytest.approx(fmean(map(bool, topics)))
    assert found.topics_per_document == pytest.approx(fmean(len(own) for own in topics if own))
    assert found.largest_share == pytest.approx(max(map(len, members)) / len(labels))


@pytest.mark.parametrize("seed", SEEDS)
def test_rand_and_pair_precision_count_every_pair(seed):
    labels, topics = random_window(seed)
    pairs = [
        (bool(labels[one] & labels[other]), bool(topics[one] & topics[other]))
        for one, other in combinations([row for row, own in enumerate(labels) if own], 2)
    ]
    documents, members = tables(labels, topics)
    found = castano.pair_scores(
        membership_matrix(documents["id"], members)[0], label_matrix(documents["labels"])
    )
    assert found == pytest.approx(
        {
            "rand": fmean(alike == grouped for alike, grouped in pairs),
            "rand_ungrouped": fmean(not alike for alike, _ in pairs),
            "pair_precision": fmean(alike for alike, grouped in pairs if grouped),
        }
    )


def test_a_sample_estimates_precision():
    window = tables(*random_window(0, 3000))
    exact, sampled = (scores.topic_scores(*window, sample).precision for sample in (None, 500))
    assert sampled != exact
    assert sampled == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize(
    ("topics_of", "valid"),
    [
        (lambda row: {row // 15}, True),
        (lambda row: {row // 14}, False),
        (lambda row: {row // 31}, False),
        (lambda row: {row // 30, 10 + row % 10}, False),
    ],
    ids=["within", "fragments", "too large", "copies"],
)
def test_the_limits_refuse_degenerate_topics(topics_of, valid):
    topics = [set(map(str, topics_of(row))) for row in range(300)]
    assert scores.topic_scores(*tables([{"a"}] * 300, topics)).valid is valid


@pytest.mark.parametrize("seed", SEEDS)
def test_story_scores_skip_the_unlabelled_and_leave_the_storyless_alone(seed):
    stories, labels = np.random.default_rng(seed).integers(-1, 7, (2, 50))
    truth = labels[labels >= 0]
    found = np.where(stories < 0, 100 + np.arange(50), stories)[labels >= 0]
    both = (truth == truth[:, None]) & (found == found[:, None])
    precision, recall = ((both.sum(1) / (each == each[:, None]).sum(1)).mean() for each in (found, truth))

    result = scores.story_scores(stories, labels)
    assert result.b3_f1 == pytest.approx(2 * precision * recall / (precision + recall))
    assert result.b3_precision == pytest.approx(precision)
    assert result.nmi == pytest.approx(
        metrics.normalized_mutual_info_score(truth, found, average_method="geometric")
    )
    assert result.ari == pytest.approx(metrics.adjusted_rand_score(truth, found))
    assert result.stories == sum((stories == story).sum() >= 5 for story in range(7))


def test_the_first_of_several_labels_counts():
    assert codes(pa.array([["a", "b"], [], None, ["b", "a"], [None], ["a"]])).tolist() == [
        0,
        -1,
        -1,
        1,
        -1,
        0,
    ]


def test_documents_end_in_the_story_that_survives_all_merges():
    assigned = pa.table({"doc_id": ["3", "2", "1", "0"], "story_id": [None, "d", "b", "a"]})
    events = pa.table(
        {
            "story_id": ["b", "d", "a"],
            "kind": ["merged", "split", "merged"],
            "other_story_id": ["c", "c", "b"],
        }
    )
    assert scores.final_stories(pa.array(list("01234")), assigned, events).to_pylist() == [
        "c",
        "c",
        "d",
        None,
        None,
    ]


def test_a_label_on_every_document_does_not_make_a_link_right():
    window = tables([{"all", "x"}, {"all", "x"}, {"all", "y"}, {"all", "z"}], [{"a"}, {"b"}, {"c"}, {"d"}])
    links = pa.table({"from_topic_id": ["a", "a"], "to_topic_id": ["b", "c"]})
    assert scores.link_scores(*window, links) == (0.5, 0.5)


def test_keyword_quality_is_the_share_of_keywords_in_the_members_labels():
    keywords = incidence([0, 0, 0, 0, 1, 2], [0, 1, 2, 3, 1, 1], (3, 4))
    label_terms = incidence([0, 1], [0, 1], (2, 4))
    tagged = incidence([0, 1], [0, 1], (3, 2))  # the third topic has no labelled document
    assert castano.keyword_quality(keywords, label_terms, tagged) == pytest.approx((1 / 4 + 1) / 2)


@pytest.mark.parametrize("sign", [1, -1])
def test_kendall_tau_compares_specificity_with_the_size_of_the_category(sign):
    groups = incidence(np.arange(6), [0, 1, 1, 2, 2, 2], (6, 3))
    assert castano.relevance_correlation(sign * np.arange(3.0), groups, groups) == pytest.approx(sign)


def test_each_tenth_of_a_stream_is_scored_alone():
    labels = np.tile([0, 0, 0, 1], 10)
    renamed = labels + 2 * (np.arange(40) // 4)
    assert stream_scores(renamed, labels) == pytest.approx(dict.fromkeys(period_scores(labels, labels)[0], 1))

    split = stream_scores(np.tile([0, 0, 1, 2], 10), labels)
    assert split["recall"] == pytest.approx(3 / 4)
    assert split["f1"] == pytest.approx((3 * 0.8 + 1) / 4)


def test_a_merge_does_not_reach_back_into_earlier_tenths():
    events = pa.table({"story_id": ["a"], "timestamp": [11], "kind": ["merged"], "other_story_id": ["b"]})
    stories = stories_by_period(pa.chunked_array([["a"] * 20]), pa.chunked_array([range(20)]), events)
    assert stories.to_pylist() == ["a"] * 10 + ["b"] * 10


def test_without_labels_or_topics_scores_are_undefined():
    assert np.isnan(scores.story_scores(np.arange(3), np.full(3, -1)).nmi)
    assert stream_scores(np.arange(3), np.full(3, -1)) == {}
    empty = scores.topic_scores(*tables([set()] * 3, [set()] * 3))
    assert np.isnan([empty.best_match, empty.precision]).all()
    assert empty.coverage == 0
