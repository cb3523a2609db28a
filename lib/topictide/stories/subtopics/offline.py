"""A story's LDA on any set of documents, for benchmarks and experiments."""

from typing import NamedTuple

import numpy as np

from topictide.config import Config
from topictide.stories.contracts import MILESTONE, NONE, Run
from topictide.stories.subtopics.bags import term_keys
from topictide.stories.subtopics.model import Subtopics
from topictide.stories.subtopics.settings import SubtopicSettings
from topictide.text.tokens import Tokens


class Fitted(NamedTuple):
    terms: list[list[str]]  # as they would be stored; faded subtopics are left out
    topic_words: np.ndarray  # λ, by subtopic and entry of the tokens' vocabulary; word pairs are left out
    alpha: np.ndarray
    eta: float


def fit(tokens: Tokens, settings: SubtopicSettings | None = None) -> Fitted:
    """Train as if the documents, in their order, were the whole of one story."""
    settings, count = settings or SubtopicSettings(), len(tokens)
    if not count:
        return Fitted([], np.empty((0, len(tokens.vocabulary))), np.empty(0), settings.eta)
    subtopics, zeros = Subtopics(Config(subtopics=settings)), np.zeros(count, np.int64)
    run = Run(zeros, zeros, np.array([[count - 1, MILESTONE, 0, NONE]]))
    rows = subtopics.update(run, tokens, zeros, zeros, None)
    revisions = rows["revision"].to_numpy()
    terms = rows["terms"].filter(revisions == revisions.max(initial=0)).to_pylist()

    place, weights = subtopics.places[0], subtopics.weights
    keys, key_of_entry = np.unique(term_keys(tokens.hashes), return_inverse=True)
    words = weights[np.isin(weights["key"], keys)]
    counts = np.zeros((place["topics"], len(keys)))
    counts[words["topic"], np.searchsorted(keys, words["key"])] = words["count"]
    eta = float(place["eta"]) or settings.eta
    return Fitted(terms, counts[:, key_of_entry] + eta, subtopics.alphas[0, : place["topics"]], eta)
