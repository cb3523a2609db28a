import numpy as np
import pytest

from topictide.evaluate.generators import NOISE, rbf_stream


def centre(stream, label, start, end):
    return stream.points[start:end][stream.labels[start:end] == label].mean(axis=0)


def test_a_seed_fixes_the_stream():
    first, again, other = (rbf_stream(500, seed=seed).points for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("dimensions", [2, 10])
def test_noise_spread_and_drift_are_as_asked(dimensions):
    stream = rbf_stream(4000, 1, dimensions, radius=0.02, noise=0.2, cluster_range=0, speed=1000)
    assert (stream.labels == NOISE).mean() == pytest.approx(0.2, abs=0.02)
    assert stream.events == []
    early, late = centre(stream, 0, 0, 200), centre(stream, 0, 3000, 3200)
    assert np.linalg.norm(late - early) == pytest.approx(0.03, abs=0.003)
    offsets = stream.points[:200][stream.labels[:200] == 0] - early
    assert np.sqrt((offsets**2).sum(axis=1).mean()) == pytest.approx(0.01, rel=0.15)


def test_clusters_meet_when_they_merge_and_part_when_they_split():
    stream = rbf_stream(40_000, 3, 5, radius=0.05, noise=0, cluster_range=1, event_every=4000, speed=10**6)
    assert {kind for _, kind, _, _ in stream.events} == {"merged", "split"}
    for at, kind, label, other in stream.events:
        near = (at - 100, at) if kind == "merged" else (at, at + 100)
        assert np.linalg.norm(centre(stream, label, *near) - centre(stream, other, *near)) < 0.03
        assert label not in (stream.labels[at:] if kind == "merged" else stream.labels[:at])
    assert all(2 <= len(set(span)) <= 4 for span in np.split(stream.labels, 10))


def test_documents_carry_the_points_and_leave_noise_unlabelled():
    stream = rbf_stream(95, noise=0.5)
    documents = stream.documents()
    assert documents["vector"].to_pylist() == stream.points.tolist()
    assert [not labels for labels in documents["labels"].to_pylist()] == (stream.labels == NOISE).tolist()
