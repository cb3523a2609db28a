"""Each compiled stage against a plain oracle."""

import numpy as np
import pytest

from topics import oracles
from topics.oracles import dense, from_dense, random_matrix, random_sets, to_rows, to_sets
from topictide.topics import refinement
from topictide.topics.clusters import find_clusters
from topictide.topics.join import Pairs, exact_join
from topictide.topics.matching import LONE, find_pairs, to_cluster
from topictide.topics.merging import SIZE_PENALTY, Rule, merge_groups
from topictide.topics.settings import TopicSettings
from topictide.topics.sparse import ALL, multiply, strongest, transpose

seeds = pytest.mark.parametrize("seed", range(8))


def joined(sets, threshold, parts=1):
    rows = to_rows(sets)
    shares = [exact_join(rows.offsets, rows.columns, threshold, part, parts) for part in range(parts)]
    return sorted(((x, y), similarity) for share in shares for x, y, similarity in zip(*share, strict=True))


@seeds
@pytest.mark.parametrize("threshold", [0, 0.1, 0.25, 1 / 3, 0.4, 0.6, 1])
def test_exact_join_equals_brute_force(seed, threshold):
    sets = random_sets(seed, 120, words=400 if seed % 2 else 15, longest=14)
    assert joined(sets, threshold, parts=1 + seed % 3) == sorted(
        oracles.similar_pairs(sets, threshold).items()
    )


@pytest.mark.parametrize("sets", [[], [set()], [set(), set()], [{3}]])
def test_exact_join_of_nothing(sets):
    assert joined(sets, 0.4) == []


@seeds
def test_sparse_operations_equal_dense_ones(seed):
    left, right = random_matrix(seed, 9, 12), random_matrix(seed + 100, 12, 15)
    product = left @ right
    top_three = np.where(product >= np.sort(product)[:, -3:-2], product, 0)
    assert dense(transpose(from_dense(left))) == pytest.approx(left.T)
    assert dense(multiply(from_dense(left), from_dense(right), ALL)) == pytest.approx(product)
    assert dense(multiply(from_dense(left), from_dense(right), 3)) == pytest.approx(top_three)
    assert dense(strongest(from_dense(product), 3)) == pytest.approx(top_three)
    assert dense(from_dense(left).take(np.array([4, 0, 4]))) == pytest.approx(left[[4, 0, 4]])


@seeds
def test_matching_finds_the_best_partner_when_its_budget_suffices(seed):
    vectors = from_dense(random_matrix(seed, 25, 20, density=0.25)).unit()
    matrix = dense(vectors)
    dots = matrix @ matrix.T * (1 - np.eye(25))
    expected = dots / (2 - dots) * np.where(np.sign(matrix) @ np.sign(matrix).T > 1, 1, LONE)
    pairs = find_pairs(vectors, TopicSettings(neighbours=25))
    found = np.zeros_like(expected)
    found[pairs.first, pairs.second] = pairs.similarity
    assert found == pytest.approx(expected, abs=1e-6)

    best = to_cluster(pairs, TopicSettings(neighbours=1, pair_similarity=0))
    partners = {tuple(sorted((x, row.argmax()))) for x, row in enumerate(expected) if row.any()}
    assert set(zip(best.first, best.second, strict=True)) == partners


def clustered(sets, similarities):
    ranked = np.array(sorted(similarities, key=similarities.get, reverse=True), np.int32).reshape(-1, 2)
    pairs = Pairs(ranked[:, 0].copy(), ranked[:, 1].copy(), np.empty(0))
    clusters = find_clusters(to_rows(sets), np.ones(len(sets)), pairs)
    return list(zip(to_sets(clusters.members), to_sets(clusters.keywords), strict=True))


@seeds
def test_clusters_equal_the_plain_algorithm(seed):
    sets, random = random_sets(seed, 40), np.random.default_rng(seed)
    similarities = {
        pair: value + random.random() / 1e6 for pair, value in oracles.similar_pairs(sets, 0.3).items()
    }
    expected = oracles.hcf_clusters(sets, similarities)
    assert expected
    assert clustered(sets, similarities) == expected


def test_the_example_of_section_4():
    clinton, head, hillary_clinton, israel, campaign, senate = range(6)
    d367, d458, d552 = (
        {clinton, head, hillary_clinton, israel},
        {clinton, hillary_clinton, campaign},
        {campaign, senate},
    )
    pairs = dict(joined([d367, d458, d552], 0.25))
    assert pairs == {(0, 1): 0.4, (1, 2): 0.25}
    assert clustered([d367, d458, d552], pairs) == [
        ({0, 1}, {clinton, hillary_clinton}),
        ({1, 2}, {campaign}),
    ]


def test_a_template_is_one_cluster():
    sets = [{0, 1, 2, 3 + number} for number in range(200)]
    assert clustered(sets, oracles.similar_pairs(sets, 0.4)) == [(set(range(200)), {0, 1, 2})]


def merged(profiles, sizes, rule):
    roots = merge_groups(from_dense(profiles), sizes, from_dense(1 - np.eye(len(sizes))), rule)
    return {frozenset(np.flatnonzero(roots == root).tolist()) for root in roots}


@seeds
def test_weighted_groups_merge_best_pair_first(seed):
    def similarity(a, size_a, b, size_b):
        mean, cosine = a @ b / (size_a * size_b), a @ b / np.linalg.norm(a) / np.linalg.norm(b)
        return np.sqrt(mean * cosine) * min(size_a, size_b) ** -SIZE_PENALTY

    sizes = np.random.default_rng(seed).uniform(1, 4, 20)
    profiles = (
        dense(from_dense(random_matrix(seed, 20, 30, density=0.15) + np.eye(20, 30)).unit()) * sizes[:, None]
    )
    expected = oracles.merged_groups(profiles, sizes, similarity, np.add, 0.15)
    assert 1 < len(expected) < 20
    assert merged(profiles, sizes, Rule(True, 0.15, ALL)) == expected


def test_plain_groups_merge_by_the_jaccard_index_of_their_unions():
    # The third is like neither of the first two, but is like their union.
    sets = [{0, 1, 2, 3}, {0, 1, 2, 4}, {2, 3, 4, 5}, {5, 6, 7}]
    assert merged(dense(to_rows(sets)), np.ones(4), Rule(False, 0.45, ALL)) == {
        frozenset({0, 1, 2}),
        frozenset({3}),
    }


@seeds
def test_a_member_is_compared_with_the_rest_of_its_topic(seed):
    vectors = from_dense(random_matrix(seed, 12, 10, density=0.6)).unit()
    members = from_dense(np.repeat(np.eye(3), 4, axis=1))
    matrix = dense(vectors)
    rests = (dense(members) @ matrix)[members.owners] - matrix
    products = matrix * rests / np.linalg.norm(rests, axis=1, keepdims=True)
    found = refinement.cosines_without_self(members, multiply(members, vectors, ALL), vectors)
    assert found == pytest.approx(products.sum(axis=1) - refinement.DISCOUNT * products.max(axis=1), abs=1e-4)
