"""The exact Jaccard join, on the same sets of words for every side."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from benchmarks.corpora import ARTICLES, load
from benchmarks.measure import WARM_UP, Row, measure
from benchmarks.peers.topics import count_words
from topictide.topics.join import exact_join

THRESHOLD = 0.4
EVERY = 10  # the peers look up one set in so many
BLOCK = 500
MOST_PARTNERS = 2000


def run(corpora: Path) -> Iterator[Row]:
    sets = count_words(load(corpora, ARTICLES)["text"].to_pylist())[0].sign().astype(np.float32)
    small = sets[:WARM_UP]
    measured = measure(_ours, sets, warm_up=small)
    # A whole run of a peer need only look up each pair from one side, which halves its work.
    peers = {"scipy blocks": _scipy_blocks, "sparse_dot_topn": _sparse_dot_topn}
    seconds = {name: measure(peer, sets, warm_up=small).seconds * EVERY / 2 for name, peer in peers.items()}
    fastest = min(seconds.values())
    for name, theirs in seconds.items():
        yield measured.row(
            f"Exact Jaccard join at {THRESHOLD}, {sets.shape[0]:,} articles, {measured.count:,} pairs",
            sets.shape[0],
            beside=f"{name}, from every {EVERY}th article",
            theirs=theirs,
            faster=30 if theirs == fastest else None,
        )


def _ours(sets: sparse.csr_matrix) -> int:
    return len(exact_join(sets.indptr, sets.indices, THRESHOLD).first)


def _scipy_blocks(sets: sparse.csr_matrix) -> int:
    probes, by_word, sizes = sets[::EVERY], sets.T.tocsr(), sets.getnnz(axis=1).astype(np.float32)
    found = 0
    for start in range(0, probes.shape[0], BLOCK):
        block = probes[start : start + BLOCK]
        shared = block @ by_word
        totals = (
            np.repeat(block.getnnz(axis=1).astype(np.float32), np.diff(shared.indptr)) + sizes[shared.indices]
        )
        found += int(np.count_nonzero(shared.data >= THRESHOLD / (1 + THRESHOLD) * totals))
    return found


def _sparse_dot_topn(sets: sparse.csr_matrix) -> int:
    """Candidates only: a Jaccard index of t implies a cosine of at least 2t / (1 + t)."""
    from sparse_dot_topn import sp_matmul_topn

    units = normalize(sets)
    return int(
        sp_matmul_topn(units[::EVERY], units.T.tocsr(), MOST_PARTNERS, 2 * THRESHOLD / (1 + THRESHOLD)).nnz
    )
