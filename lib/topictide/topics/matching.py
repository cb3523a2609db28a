"""Pairs of similar items (section 3.1): the entries of σM that HC^f+ starts from."""

import numpy as np

from topictide.jit import kernel
from topictide.topics.join import Pairs, exact_join
from topictide.topics.settings import TopicSettings
from topictide.topics.sparse import ZERO, Rows, accumulate, drain, new_accumulator, transpose

PER_KEYWORD = 64  # items read for one keyword, the nearest in time
PER_ITEM = 400  # items read in all, rarest keyword first
SHORTLIST = 6  # neighbours found for an item: the best go to HC^f+, and all vote on its topic
LONE = 0.5  # of its similarity is left to a pair with a single keyword in common


def find_pairs(keywords: Rows, settings: TopicSettings, part: int = 0, parts: int = 1) -> Pairs:
    """The pairs found by one share of the probes. `united` joins the shares."""
    if settings.exact:
        return exact_join(keywords.offsets, keywords.columns, settings.pair_similarity, part, parts)
    candidates = nearest(keywords, max(SHORTLIST, settings.neighbours), PER_KEYWORD, PER_ITEM, part, parts)
    squares = np.ones(keywords.height) if settings.weighted else keywords.totals()
    ranked = _by_jaccard(keywords, squares, candidates)
    return Pairs(ranked.owners, ranked.columns, ranked.weights)


def united(shares: list[Pairs], settings: TopicSettings) -> Pairs:
    """All pairs, in an order that does not depend on how the probes were shared."""
    first, second, similarity = (np.concatenate(column) for column in zip(*shares, strict=True))
    if len(shares) == 1 and not settings.exact:
        return shares[0]
    order = np.argsort(first.astype(np.int64) << 32 | second if settings.exact else first, kind="stable")
    return Pairs(first[order], second[order], similarity[order])


def to_cluster(pairs: Pairs, settings: TopicSettings) -> Pairs:
    """The pairs that HC^f+ merges, each once and the most similar first."""
    chosen = pairs.similarity >= settings.pair_similarity
    if not settings.exact:  # an item's pairs are together, best first
        chosen[settings.neighbours :] &= (
            pairs.first[settings.neighbours :] != pairs.first[: -settings.neighbours]
        )
    first, second, similarity = (column[chosen] for column in pairs)
    low, high = np.minimum(first, second), np.maximum(first, second)
    _, once = np.unique(low.astype(np.int64) << 32 | high, return_index=True)
    once = once[np.argsort(-similarity[once], kind="stable")]
    return Pairs(low[once], high[once], similarity[once])


def nearest(rows: Rows, keep: int, per_column: int, per_row: int, part: int = 0, parts: int = 1) -> Rows:
    """For each row the `keep` others with the largest dot product, estimated at a fixed cost a row.

    Columns are read in the row's own order, and of each only the rows nearest in position.
    """
    return _nearest(rows, transpose(rows), min(keep, rows.height), per_column, per_row, part, parts)


@kernel
def _nearest(
    rows: Rows, postings: Rows, keep: int, per_column: int, per_row: int, part: int, parts: int
) -> Rows:
    height = len(rows.offsets) - 1
    offsets, room = np.zeros(height + 1, np.int64), (height // parts + 1) * keep
    columns, weights = np.empty(room, np.int32), np.empty(room, np.float32)
    sums, cursors = new_accumulator(height), postings.offsets.copy()
    for row in range(height):
        count, budget = ZERO, per_row if row % parts == part else 0
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            column = rows.columns[entry]
            cursors[column] += 1
            if budget > 0:
                low, high = postings.offsets[column], postings.offsets[column + 1]
                start = max(low, min(cursors[column] - per_column // 2, high - per_column))
                end = min(high, start + per_column)
                count = accumulate(sums, count, postings, start, end, rows.weights[entry])
                budget -= end - start
        sums.sums[row] = 0
        offsets[row + 1] = drain(sums, count, keep, columns, weights, offsets[row])
    return Rows(offsets, columns[: offsets[-1]], weights[: offsets[-1]], height)


@kernel
def _by_jaccard(keywords: Rows, squares: np.ndarray, candidates: Rows) -> Rows:
    """Each item's candidates, best first by Jaccard's index for vectors, x·y / (x·x + y·y − x·y)."""
    height = len(keywords.offsets) - 1
    offsets = np.zeros(height + 1, np.int64)
    columns, weights = np.empty_like(candidates.columns), np.empty_like(candidates.weights)
    dense, scores = np.zeros(keywords.width, np.float32), new_accumulator(height)
    for x in range(height):
        for entry in range(keywords.offsets[x], keywords.offsets[x + 1]):
            dense[keywords.columns[entry]] = keywords.weights[entry]
        count = ZERO
        for candidate in range(candidates.offsets[x], candidates.offsets[x + 1]):
            y, dot, shared = candidates.columns[candidate], np.float32(0), 0
            for entry in range(np.uint64(keywords.offsets[y]), np.uint64(keywords.offsets[y + 1])):
                weight = dense[np.uint32(keywords.columns[entry])]
                dot += weight * keywords.weights[entry]
                shared += weight > 0
            scores.sums[y], scores.touched[count] = (
                dot / (squares[x] + squares[y] - dot) * (1 if shared > 1 else LONE),
                y,
            )
            count += 1
        offsets[x + 1] = drain(scores, count, count, columns, weights, offsets[x])
        for entry in range(keywords.offsets[x], keywords.offsets[x + 1]):
            dense[keywords.columns[entry]] = 0
    return Rows(offsets, columns[: offsets[-1]], weights[: offsets[-1]], height)
