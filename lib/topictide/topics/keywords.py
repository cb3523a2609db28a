"""Documents to keyword sets K_d (section 3). Documents with the same words become one item."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.text.tokens import Tokens
from topictide.topics.settings import TopicSettings
from topictide.topics.sparse import ALL, Rows, ascending, groups_of, strongest

RARITY_PRIOR = 4  # added to the items that hold a word: a few uses say little of how rare it is
TELLING = 2 / 3  # a word in more of the items than this belongs to the feed, not to a subject
COMPOUND_USES = 3
COMPOUND_SHARE = 0.3  # of the uses of its rarer word


class Vocabulary(NamedTuple):
    """The window's keywords, rarest first. The order depends on the documents alone."""

    terms: np.ndarray  # rows of two indices into the tokens' vocabulary; the second is -1 but in a compound
    hashes: np.ndarray
    documents: np.ndarray  # how many hold the keyword


class Items(NamedTuple):
    """The distinct documents of a window, in order of time."""

    keywords: Rows  # ascending, so rarest first
    documents: Rows
    masses: (
        np.ndarray
    )  # what each counts for in a topic: more for copies, but not so much that they drown the rest
    vocabulary: Vocabulary

    @property
    def copies(self) -> np.ndarray:
        return self.documents.lengths

    @property
    def first_documents(self) -> np.ndarray:
        return self.documents.columns[self.documents.offsets[:-1]]

    def expand(self, groups: Rows) -> Rows:
        """Rows of items to rows of their documents."""
        documents = self.documents.take(groups.columns)
        weights = np.repeat(groups.weights, documents.lengths)
        return Rows(documents.offsets[groups.offsets], documents.columns, weights, documents.width)


def find_items(tokens: Tokens, settings: TopicSettings) -> Items:
    terms = np.column_stack([np.arange(len(tokens.vocabulary)), np.full(len(tokens.vocabulary), -1)])
    uses = Rows(
        tokens.offsets.astype(np.int64),
        tokens.terms.astype(np.int32),
        np.ones(len(tokens.terms), np.float32),
        len(terms),
    )
    hashes = tokens.hashes
    if settings.compounds:
        uses, compounds = _with_compounds(uses, tokens.adjacent)
        terms = np.concatenate([terms, compounds])
        hashes = np.concatenate(
            [hashes, hashes[compounds[:, 0]] * np.uint64(0x9E3779B97F4A7C15) ^ hashes[compounds[:, 1]]]
        )
    counts = strongest(uses, ALL)
    documents = _identical(counts, hashes)
    holders = np.bincount(counts.columns, minlength=counts.width)
    counts = counts.take(documents.columns[documents.offsets[:-1]])
    frequency = np.bincount(counts.columns, minlength=counts.width)

    by_hash = np.argsort(hashes)
    order = by_hash[np.argsort(frequency[by_hash], kind="stable")]
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    vocabulary = Vocabulary(terms[order], hashes[order], holders[order])
    counts = counts._replace(columns=rank[counts.columns])
    return Items(
        ascending(_weigh(counts, frequency[order], vocabulary.documents, settings)),
        documents,
        1 + np.log(documents.lengths, dtype=np.float32),
        vocabulary,
    )


def _with_compounds(uses: Rows, adjacent: np.ndarray) -> tuple[Rows, np.ndarray]:
    """Add a column for each pair of words that often stand together, and return those pairs too."""
    seconds = np.flatnonzero(adjacent)
    codes = uses.columns[seconds - 1].astype(np.int64) * uses.width + uses.columns[seconds]
    distinct, which, together = np.unique(codes, return_inverse=True, return_counts=True)
    pairs = np.column_stack(np.divmod(distinct, max(uses.width, 1)))
    rarer = np.bincount(uses.columns, minlength=uses.width)[pairs].min(axis=1)
    chosen = (together >= COMPOUND_USES) & (together >= COMPOUND_SHARE * rarer)
    at = seconds[chosen[which]]
    columns = np.insert(uses.columns, at, uses.width + np.cumsum(chosen)[which[chosen[which]]] - 1)
    offsets = uses.offsets + np.searchsorted(at, uses.offsets)
    return Rows(offsets, columns, np.ones(len(columns), np.float32), uses.width + int(chosen.sum())), pairs[
        chosen
    ]


def _identical(counts: Rows, hashes: np.ndarray) -> Rows:
    """The documents that have each distinct set of words, by the first of them."""
    running = np.zeros(len(counts.columns) + 1, np.uint64)
    np.cumsum(hashes[counts.columns], out=running[1:])
    encoded = pc.dictionary_encode(pa.array(np.diff(running[counts.offsets])))
    return groups_of(encoded.indices.to_numpy(), len(encoded.dictionary))


def _weigh(counts: Rows, frequency: np.ndarray, holders: np.ndarray, settings: TopicSettings) -> Rows:
    """Vectors of tf-idf. A word of one document can match nothing, but takes its part of the length 1."""
    idf = np.log1p(counts.height / (frequency + RARITY_PRIOR)).astype(np.float32)
    vectors = counts.with_weights((1 + np.log(counts.weights)) * idf[counts.columns])
    if not settings.weighted:
        return strongest(vectors, settings.max_keywords).binary()

    # Such words weigh no more than the best telling one, or they would drown a column's title.
    shared = holders > 1
    telling = shared & (frequency <= TELLING * counts.height)
    ceiling = strongest(vectors.with_weights(vectors.weights * telling[vectors.columns]), 1).totals()
    alone = np.flatnonzero(~shared[vectors.columns])
    ceiling = np.where(ceiling > 0, ceiling, np.inf)[vectors.owners[alone]]
    vectors.weights[alone] = np.minimum(vectors.weights[alone], ceiling)
    vectors = strongest(vectors, settings.max_keywords).unit()
    return vectors.where(shared[vectors.columns])
