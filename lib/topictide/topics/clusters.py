"""HC^f+ (section 4): small overlapping clusters, each described by the keywords that all its items share.

The paper's matrices σM and κM are held as a graph. Linkage is the minimum, so a new pair always has the
similarity of a pair still waiting, and queues at that pair's rank: no heap is needed.
"""

from typing import NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.topics.join import Pairs
from topictide.topics.sparse import ZERO, Rows

NONE = -1
# Columns of the edge table. Edges 2e and 2e + 1 are the two directions of one pair.
TARGET, NEXT_OF_NODE, RANK, NEXT_OF_RANK = range(4)
# Columns of the node table. Items come first; a later node is the merger of LEFT and RIGHT.
FIRST_EDGE, START, END, LEFT, RIGHT, MERGED, SEEN_BY, SEEN_EDGE = range(8)
IN_X, IN_Y, IN_BOTH = 1, 2, 3


class Clusters(NamedTuple):
    members: Rows  # items
    keywords: Rows


def find_clusters(keywords: Rows, copies: np.ndarray, pairs: Pairs) -> Clusters:
    """The nodes never merged again, given pairs by falling similarity. Copies alone are a cluster too."""
    nodes, words = _agglomerate(keywords, pairs.first, pairs.second)
    final = nodes[:, MERGED] == 0
    final[: keywords.height] &= (copies > 1) & (keywords.lengths > 0)
    chosen = np.flatnonzero(final)
    offsets = np.append(nodes[:, START], len(words))
    shared = Rows(offsets, words, np.ones(len(words), np.float32), keywords.width)
    offsets, items = _leaves(nodes, chosen)
    return Clusters(
        Rows(offsets, items, np.ones(len(items), np.float32), keywords.height), shared.take(chosen)
    )


@kernel
def _agglomerate(keywords: Rows, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Merge the pairs, which come most similar first. Returns the nodes and their keywords."""
    node_count, edge_count = len(keywords.offsets) - 1, ZERO
    nodes, edges = np.empty((2 * node_count + 1, 8), np.int64), np.empty((3 * len(first) + 2, 4), np.int32)
    words, sides = keywords.columns.copy(), np.zeros(keywords.width, np.uint8)
    waiting = np.empty(len(first), np.int32)
    for item in range(node_count):
        _start_node(nodes, item, keywords.offsets[item], keywords.offsets[item + 1], NONE, NONE)
    for rank in range(len(first)):
        waiting[rank] = NONE
        edge_count = _connect(nodes, edges, edge_count, waiting, first[rank], second[rank], rank)

    for rank in range(len(first)):
        while waiting[rank] != NONE:
            edge = waiting[rank]
            waiting[rank] = edges[edge, NEXT_OF_RANK]
            if edges[edge, RANK] == NONE:
                continue
            _clear(edges, edge)
            x, y, k = edges[edge, TARGET], edges[edge + 1, TARGET], node_count
            node_count += 1
            degree = _note_neighbours(nodes, edges, y, k)
            if node_count > len(nodes):
                nodes = np.concatenate((nodes, nodes))
            while edge_count + 2 * degree > len(edges):
                edges = np.concatenate((edges, edges))
            if nodes[k - 1, END] + nodes[x, END] - nodes[x, START] > len(words):
                words = np.concatenate((words, words))
            edge_count = _merge(nodes, edges, edge_count, waiting, words, sides, x, y, k)
    return nodes[:node_count], words[: nodes[node_count - 1, END] if node_count else 0]


@kernel(forceinline=True)
def _start_node(nodes: np.ndarray, node: int, start: int, end: int, left: int, right: int) -> None:
    nodes[node, FIRST_EDGE], nodes[node, SEEN_BY], nodes[node, MERGED] = NONE, NONE, 0
    nodes[node, START], nodes[node, END], nodes[node, LEFT], nodes[node, RIGHT] = start, end, left, right


@kernel
def _connect(
    nodes: np.ndarray, edges: np.ndarray, edge: int, waiting: np.ndarray, a: int, b: int, rank: int
) -> int:
    edges[edge, TARGET], edges[edge, NEXT_OF_NODE], edges[edge, RANK] = b, nodes[a, FIRST_EDGE], rank
    edges[edge + 1, TARGET], edges[edge + 1, NEXT_OF_NODE], edges[edge + 1, RANK] = (
        a,
        nodes[b, FIRST_EDGE],
        rank,
    )
    nodes[a, FIRST_EDGE], nodes[b, FIRST_EDGE] = edge, edge + 1
    edges[edge, NEXT_OF_RANK], waiting[rank] = waiting[rank], edge
    return edge + 2


@kernel(forceinline=True)
def _clear(edges: np.ndarray, edge: int) -> None:
    edges[edge, RANK] = edges[edge ^ 1, RANK] = NONE


@kernel
def _note_neighbours(nodes: np.ndarray, edges: np.ndarray, node: int, stamp: int) -> int:
    """Leave on each neighbour the edge that reaches it, and unlink cleared edges. Returns the degree."""
    edge, nodes[node, FIRST_EDGE], degree = nodes[node, FIRST_EDGE], NONE, 0
    while edge != NONE:
        following = edges[edge, NEXT_OF_NODE]
        if edges[edge, RANK] != NONE:
            nodes[edges[edge, TARGET], SEEN_BY], nodes[edges[edge, TARGET], SEEN_EDGE] = stamp, edge
            edges[edge, NEXT_OF_NODE], nodes[node, FIRST_EDGE] = nodes[node, FIRST_EDGE], edge
            degree += 1
        edge = following
    return degree


@kernel
def _merge(
    nodes: np.ndarray,
    edges: np.ndarray,
    edge_count: int,
    waiting: np.ndarray,
    words: np.ndarray,
    sides: np.ndarray,
    x: int,
    y: int,
    k: int,
) -> int:
    """Make node k with Kx ∩ Ky, pair it with the neighbours of both, and clear the irrelevant pairs."""
    end = nodes[k - 1, END]
    for at in range(nodes[y, START], nodes[y, END]):
        sides[words[at]] = IN_Y
    for at in range(nodes[x, START], nodes[x, END]):
        sides[words[at]] |= IN_X
        if sides[words[at]] == IN_BOTH:
            words[end] = words[at]
            end += 1
    _start_node(nodes, k, nodes[k - 1, END], end, x, y)

    for node, side in ((x, IN_X), (y, IN_Y)):
        nodes[node, MERGED] = 1
        edge = nodes[node, FIRST_EDGE]
        while edge != NONE:
            if edges[edge, RANK] != NONE:
                z, shares = edges[edge, TARGET], 0
                for at in range(nodes[z, START], nodes[z, END]):
                    shares |= 1 << sides[words[at]]
                if side == IN_X and nodes[z, SEEN_BY] == k and shares & (1 << IN_BOTH):
                    weaker = max(edges[edge, RANK], edges[nodes[z, SEEN_EDGE], RANK])
                    edge_count = _connect(nodes, edges, edge_count, waiting, k, z, weaker)
                if not shares & (1 << side):  # all that z shares with this node is in Kk
                    _clear(edges, edge)
            edge = edges[edge, NEXT_OF_NODE]

    for node in (x, y):
        for at in range(nodes[node, START], nodes[node, END]):
            sides[words[at]] = 0
    return edge_count


@kernel
def _leaves(nodes: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct items under each chosen node, as offsets and values."""
    offsets, items = np.zeros(len(chosen) + 1, np.int64), np.empty(len(nodes), np.int32)
    visited_by, stack = np.zeros(len(nodes), np.int64), np.empty(len(nodes) + 2, np.int64)
    count = 0
    for index in range(len(chosen)):
        stack[0], depth = chosen[index], 1
        while depth:
            depth -= 1
            node = stack[depth]
            if visited_by[node] == index + 1:
                continue
            visited_by[node] = index + 1
            if nodes[node, LEFT] != NONE:
                stack[depth], stack[depth + 1] = nodes[node, LEFT], nodes[node, RIGHT]
                depth += 2
                continue
            if count == len(items):
                items = np.concatenate((items, items))
            items[count] = node
            count += 1
        offsets[index + 1] = count
    return offsets, items[:count]
