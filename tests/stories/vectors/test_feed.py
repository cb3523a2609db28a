"""Planted clusters of vectors, through a feed's model."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score, v_measure_score

from topictide.columns import TIMESTAMP
from topictide.config import load_config
from topictide.errors import TopictideError
from topictide.evaluate.generators import rbf_stream
from topictide.evaluate.scores import final_stories
from topictide.stories import feed
from topictide.stories.vectors import columns

MINUTE, DAY = 60_000_000, 86_400_000_000


def run(vectors, cuts=(), times=None, stories=None, **settings):
    config = load_config(stories={"vector_column": "vector", **(stories or {})}, vectors=settings)
    count = len(vectors)
    documents = pa.table(
        {
            "id": [str(row) for row in range(count)],
            "timestamp": pa.array(np.arange(count) * MINUTE if times is None else times, TIMESTAMP),
            "arrival": np.arange(count),
            "text": pa.repeat("point", count),
            "vector": vectors.tolist() if isinstance(vectors, np.ndarray) else vectors,
        }
    )
    prepared, state, batches = feed.prepare(documents, config), feed.FeedModel("f", config).to_bytes(), []
    for start, end in pairwise([0, *cuts, count]):
        model = feed.FeedModel.from_bytes(state, "f", config)
        batches.append(model.process(prepared[start:end]))
        state = model.to_bytes()
    assigned, events = (
        pa.concat_tables(rows[name] for rows in batches) for name in ("story_documents", "story_events")
    )
    final = final_stories(documents["id"], assigned, events).fill_null("none")
    return np.array(final.to_pylist()), assigned, events.to_pylist()


def blobs(dimension, count=1500, clusters=4, seed=0):
    random = np.random.default_rng(seed)
    labels = random.integers(0, clusters, count)
    centres = (
        12.0 * np.arange(clusters)[:, None] if dimension < 3 else random.normal(0, 6, (clusters, dimension))
    )
    return centres[labels] + random.normal(size=(count, dimension)), labels


def embeddings(count=800, clusters=12, shared=0.0):
    """Members have a cosine of about 0.6 with one another, before the shared direction is added."""
    random = np.random.default_rng(0)
    labels = random.integers(0, clusters, count)
    vectors = 1.2 * random.normal(size=(clusters, 128))[labels] + random.normal(size=(count, 128)) + shared
    return vectors * random.uniform(0.5, 5, (count, 1)), labels


def large(stories, least=100):
    names, sizes = np.unique(stories, return_counts=True)
    return set(names[sizes >= least])


@pytest.mark.parametrize("dimension", [1, 2, 10, 50])
@pytest.mark.parametrize(("unit", "origin"), [(1.0, 0.0), (1e-9, 0.0), (1e6, 1e12)])
def test_defaults_find_clusters_in_any_units_and_dimension(dimension, unit, origin):
    points, labels = blobs(dimension)
    assert adjusted_rand_score(labels, run(points * unit + origin)[0]) > 0.9


@pytest.mark.parametrize("shared", [0.0, 3.0])
def test_embeddings_get_the_cosine_rules_whatever_direction_they_share(shared):
    vectors, labels = embeddings(shared=shared)
    assert adjusted_rand_score(labels, run(vectors)[0]) > 0.95
    assert adjusted_rand_score(labels, run(vectors, metric="euclidean")[0]) < 0.7


def test_wild_values_and_copies_do_not_spoil_the_scales():
    points, labels = blobs(5)
    points[[0, 30, 700], 0] = 1e12, -1e30, 1e9
    points[200:500], labels[200:500] = points[199], labels[199]
    assert adjusted_rand_score(labels, run(points)[0]) > 0.9


@pytest.mark.parametrize("forgetting", ["adaptive", "constant"])
def test_a_steady_drifting_cluster_stays_one_story(forgetting):
    points = np.random.default_rng(0).normal(size=(20_000, 2)) + np.linspace(0, 40, 20_000)[:, None]
    stories, assigned, _ = run(points, stories={"forgetting": forgetting})
    (story,) = large(stories, 200)
    assert np.mean(np.array(assigned["story_id"].to_pylist()[2000:]) == story) > 0.95


def three_ways(distances, seed):
    """Points of three clusters that lie these distances from a common centre, and who drew each."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, 3, len(distances))
    headings = np.column_stack([np.cos(labels * 2 * np.pi / 3), np.sin(labels * 2 * np.pi / 3)])
    return random.normal(headings * distances[:, None], 0.03), labels


SPREADING = np.concatenate([np.zeros(1000), np.linspace(0, 0.4, 2000), np.full(600, 0.4)])


@pytest.mark.parametrize("seed", range(5))
def test_one_cluster_splits_into_three(seed):
    points, labels = three_ways(SPREADING, seed)
    stories, _, events = run(points)
    (first,) = large(stories[:1000], 500)
    last = large(stories[-600:])
    assert len(last) == 3
    assert adjusted_rand_score(labels[-600:], stories[-600:]) > 0.9
    parents = {event["story_id"]: event["other_story_id"] for event in events if event["kind"] == "split"}
    for story in last - {first}:
        while story in parents and story != first:
            story = parents[story]
        assert story == first


@pytest.mark.parametrize("seed", range(5))
def test_three_clusters_merge_into_one(seed):
    points, _ = three_ways(SPREADING[::-1], seed)
    stories, assigned, events = run(points)
    first = large(assigned["story_id"].to_pylist()[600:900], 60)
    assert len(first) == 3
    (last,) = large(stories)
    assert first - {last} <= {event["story_id"] for event in events if event["kind"] == "merged"}


def test_a_cluster_that_stops_ends_by_density_and_all_end_after_a_silence():
    points, labels = blobs(2, 8000, 2)
    points[1000:][labels[1000:] == 0] += 12
    times = np.arange(8000) * 1000 + 60 * DAY * (np.arange(8000) >= 7000)
    stories, _, events = run(points, times=times)
    ends = {event["story_id"]: event["timestamp"].month for event in events if event["kind"] == "ended"}
    assert sorted(ends[story] for story in large(stories[:7000], 300)) == [1, 3]
    assert not set(stories[:7000]) & set(stories[7000:])


def test_the_weakest_story_makes_way_when_slots_run_out():
    points, labels = blobs(10, clusters=2)
    points[::3] = np.random.default_rng(1).normal(0, 9, (500, 10))
    stories, _, _ = run(points, stories={"max_stories": 6})
    kept = np.arange(1500) % 3 > 0
    assert adjusted_rand_score(labels[kept], stories[kept]) > 0.95


def test_bad_vectors_get_no_story_and_change_nothing():
    points, _ = blobs(3, 300)
    bad = [[1.0, 2.0], [1.0, np.nan, 2.0], None, [], [1.0, None, 2.0], [np.inf, 0.0, 0.0], [1e300] * 3]
    stories, assigned, _ = run(points[:100].tolist() + bad + points[100:].tolist())
    assert assigned["status"].to_pylist()[100:107] == ["empty"] * 7
    assert np.delete(stories, range(100, 107)).tolist() == run(points)[0].tolist()


def test_a_feed_survives_an_odd_first_vector_and_a_change_of_length():
    (short, short_labels), (long, long_labels) = blobs(3, 400), embeddings(500)
    stories, _, events = run([[7.0], *short.tolist(), *long.tolist()])
    assert adjusted_rand_score(short_labels, stories[1:401]) > 0.9
    assert adjusted_rand_score(long_labels[100:], stories[501:]) > 0.9
    assert large(stories[:401], 50) <= {event["story_id"] for event in events if event["kind"] == "ended"}


@pytest.mark.parametrize("make", [blobs(2, 700), embeddings(700)], ids=["euclidean", "cosine"])
def test_results_do_not_depend_on_where_batches_are_cut(make):
    vectors = [[1.0], None, *make[0].tolist(), *[[0.0] * 70] * 120]
    _, assigned, events = run(vectors)
    _, cut_assigned, cut_events = run(vectors, cuts=[1, 2, 3, 40, 41, 300, 701, 750, 803])
    assert cut_assigned.equals(assigned)
    assert cut_events == events


@pytest.mark.parametrize(
    "column",
    [
        pa.array(["[1, 2.5]", "1,x", None, ""]),
        pa.array([" 1e0 2.5 ", "[1, NaN]", "[]", None], pa.large_string()),
        pa.array([[0, 0], [1, 2.5], [1, None], None, None], pa.list_(pa.float32(), 2))[1:],
        pa.chunked_array([[["1", "2.5"]], [["one"], [], None]], pa.large_list(pa.string())),
    ],
)
def test_vectors_are_read_from_lists_and_text(column):
    assert columns.prepare(column).to_pylist() == [[1.0, 2.5], None, None, None]


def test_a_column_of_numbers_has_one_dimension_and_others_are_refused():
    assert columns.prepare(pa.array([3, None])).to_pylist() == [[3.0], None]
    assert columns.prepare(pa.nulls(2)).to_pylist() == [None, None]
    with pytest.raises(TopictideError, match="lists of numbers"):
        columns.prepare(pa.array([{"x": 1}]))


def test_many_clusters_that_fill_the_space_evenly_are_not_taken_for_one():
    stream = rbf_stream(5000, 80, 5, 0.1, 0, event_every=100, seed=51)
    final, _, _ = run(stream.points)
    assert v_measure_score(stream.labels, final) > 0.8
