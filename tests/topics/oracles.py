"""The stages of the topics half as the paper states them, in plain Python."""

from itertools import combinations

import numpy as np

from topictide.topics.sparse import Rows, offsets_of


def random_sets(seed, count=60, words=25, longest=9):
    """Sets of all sizes, the empty one included, with a few words far commoner than the rest."""
    random = np.random.default_rng(seed)
    odds = 1 / np.arange(1, words + 1)
    sizes = random.integers(0, longest + 1, count)
    return [set(random.choice(words, size, replace=False, p=odds / odds.sum()).tolist()) for size in sizes]


def to_rows(sets):
    columns = np.array([word for words in sets for word in sorted(words)], np.int32)
    offsets = offsets_of(np.array([len(words) for words in sets], np.int64))
    return Rows(offsets, columns, np.ones(len(columns), np.float32), int(columns.max(initial=0)) + 1)


def to_sets(rows):
    return [set(row.tolist()) for row in np.split(rows.columns, rows.offsets[1:])[:-1]]


def dense(rows):
    matrix = np.zeros((rows.height, rows.width))
    np.add.at(matrix, (rows.owners, rows.columns), rows.weights)
    return matrix


def from_dense(matrix):
    rows, columns = np.nonzero(matrix)
    offsets = offsets_of(np.count_nonzero(matrix, axis=1))
    return Rows(offsets, columns.astype(np.int32), matrix[rows, columns].astype(np.float32), matrix.shape[1])


def random_matrix(seed, height, width, density=0.3):
    random = np.random.default_rng(seed)
    return (random.random((height, width)) + 0.01) * (random.random((height, width)) < density)


def jaccard(x, y):
    return len(x & y) / len(x | y) if x & y else 0


def similar_pairs(sets, threshold):
    pairs = {(x, y): jaccard(sets[x], sets[y]) for x, y in combinations(range(len(sets)), 2)}
    return {
        pair: similarity for pair, similarity in pairs.items() if similarity >= threshold and similarity > 0
    }


def hcf_clusters(sets, similarities):
    """Section 4 with minimum linkage. The given similarities must differ; of ties the newer goes first."""
    keywords, members = list(sets), [{item} for item in range(len(sets))]
    pairs = {frozenset(pair): (similarity, 0) for pair, similarity in similarities.items()}
    merged = set()
    while pairs:
        x, y = best = max(pairs, key=pairs.get)
        del pairs[best]
        k = len(keywords)
        keywords.append(keywords[x] & keywords[y])
        members.append(members[x] | members[y])
        merged |= best
        for z in range(k):
            both = [pairs.get(frozenset((node, z))) for node in (x, y)]
            if all(both) and keywords[z] & keywords[k]:
                pairs[frozenset((k, z))] = (min(both)[0], k)
            for node in (x, y):
                if keywords[node] & keywords[z] <= keywords[k]:
                    pairs.pop(frozenset((node, z)), None)
    return [(members[k], keywords[k]) for k in range(len(sets), len(keywords)) if k not in merged]


def merged_groups(profiles, sizes, similarity, unite, threshold):
    """Section 5: merge the most similar two of all groups until none are similar enough."""
    pool = {frozenset([group]): (profiles[group], sizes[group]) for group in range(len(sizes))}
    while len(pool) > 1:
        a, b = max(combinations(pool, 2), key=lambda pair: similarity(*pool[pair[0]], *pool[pair[1]]))
        if similarity(*pool[a], *pool[b]) < threshold:
            break
        (profile_a, size_a), (profile_b, size_b) = pool.pop(a), pool.pop(b)
        pool[a | b] = (unite(profile_a, profile_b), size_a + size_b)
    return set(pool)
