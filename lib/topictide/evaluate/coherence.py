"""Whether the keywords of topics, stories or subtopics belong together and tell them apart."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from gensim.topic_coherence.direct_confirmation_measure import log_conditional_probability, log_ratio_measure
from scipy import sparse

from topictide.evaluate.scores import mean
from topictide.evaluate.words import Corpus

TOP_TERMS = 10


class _DocumentCounts:
    """The documents that hold a phrase, or two, as gensim's measures ask for them."""

    def __init__(self, holds: sparse.csr_array) -> None:
        self.num_docs = holds.shape[0]
        self._together = (holds.T @ holds.astype(np.int64)).toarray()

    def __getitem__(self, phrases: int | tuple[int, int]) -> int:
        return int(self._together[phrases if isinstance(phrases, tuple) else (phrases, phrases)])


def coherence(keywords: Sequence[Sequence[str]], corpus: Corpus) -> dict[str, float]:
    """Mean NPMI and UMass (the thesis's equation 4.3) of each list's first ten, by documents that hold both.

    A document holds a phrase when it has all its words. Two keywords with a word in common are not
    compared, since "red cross" and "cross" would cohere by construction.
    """
    phrases = sorted({phrase for row in keywords for phrase in row[:TOP_TERMS]})
    terms = corpus.terms(phrases)
    holds = (corpus.counts.astype(bool) @ terms.T).tocsr()
    holds.data = holds.data == terms.sum(axis=1)[holds.indices]
    holds.eliminate_zeros()

    column = {phrases[number]: int(number) for number in np.unique(holds.indices)}
    words = [set(row) for row in terms.tolil().rows]
    ranked = ([column[phrase] for phrase in row[:TOP_TERMS] if phrase in column] for row in keywords)
    segments = [
        pairs
        for row in ranked
        if (
            pairs := [
                (later, first) for first, later in combinations(row, 2) if not words[first] & words[later]
            ]
        )
    ]
    if not segments:
        return {"npmi": np.nan, "umass": np.nan}
    documents = _DocumentCounts(holds)
    npmi = np.clip(log_ratio_measure(segments, documents, normalize=True), -1, 1)  # gensim's ε overshoots
    return {
        "npmi": mean(npmi),
        "umass": mean(np.array(log_conditional_probability(segments, documents))),
    }


def diversity(keywords: Sequence[Sequence[str]]) -> float:
    """The share of all the lists' first ten keywords that are distinct."""
    listed = [phrase.casefold() for row in keywords for phrase in row[:TOP_TERMS]]
    return len(set(listed)) / len(listed) if listed else np.nan
