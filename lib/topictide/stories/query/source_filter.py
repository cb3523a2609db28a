"""The source filter of section 4.2.1: which documents hold the user's own words."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.stories.query.clauses import Clause
from topictide.text.languages import possible_terms
from topictide.text.tokens import Tokens

_SHORTEST_IN_HASHTAG = 4


class SourceFilter:
    def __init__(self, clauses: list[Clause]) -> None:
        words = [word for clause in clauses for word in clause.words]
        self.terms = [pa.array(sorted(terms), pa.string()) for terms in possible_terms(words)]
        self._words = [word.lstrip("#").lower() for word in words]
        lengths = np.array([len(clause.words) for clause in clauses], np.int64)
        self._ends = np.cumsum(lengths)
        self._starts = self._ends - lengths
        self._titles = np.array([clause.titles for clause in clauses], np.int64)
        # Per clause: how much more often its last word has had a capital than not.
        self.name_evidence = np.zeros(len(clauses), np.int64)

    def index(self, tokens: Tokens) -> None:
        """Look for the words in a batch's vocabulary and hashtags, once for all the slices of that batch."""
        self._by_term = np.zeros((len(tokens.vocabulary), len(self._words)), np.bool_)
        self._by_spelling = np.zeros((len(tokens.spellings), len(self._words)), np.bool_)
        if not self._words:
            return
        tag_positions = np.flatnonzero(pc.starts_with(tokens.spellings, "#"))
        tags = pc.utf8_lower(tokens.spellings.take(tag_positions))
        for column, (word, terms) in enumerate(zip(self._words, self.terms, strict=True)):
            self._by_term[:, column] = pc.is_in(tokens.vocabulary, terms)
            if unicodedata.name(word[0], "").startswith("CJK"):  # no segmenter cuts every compound alike
                self._by_term[:, column] |= np.asarray(pc.match_substring(tokens.vocabulary, word), np.bool_)
            elif len(word) >= _SHORTEST_IN_HASHTAG and word.isalnum():  # #stormnadia, #nadiarelief
                self._by_spelling[tag_positions, column] = pc.match_substring_regex(
                    tags, f"^#(?:{word}.{{3,}}|.{{3,}}{word})$"
                )
        self._term_wanted, self._spelling_wanted = np.any(self._by_term, 1), np.any(self._by_spelling, 1)
        self._capitalised = np.asarray(pc.match_substring_regex(tokens.spellings, r"\p{Lu}"))

    def match(self, tokens: Tokens) -> np.ndarray:
        """Whether each document matches a clause. They come in order, from the batch last indexed."""
        if not self._words:
            return np.zeros(len(tokens), np.bool_)
        found = np.flatnonzero(self._term_wanted[tokens.terms] | self._spelling_wanted[tokens.words])
        hits, columns = np.nonzero(
            self._by_term[tokens.terms[found]] | self._by_spelling[tokens.words[found]]
        )
        documents = np.searchsorted(tokens.offsets, found[hits], "right") - 1
        holds = np.zeros((len(tokens), len(self._words)), np.bool_)
        holds[documents, columns] = True
        matches = np.any(np.logical_and.reduceat(holds, self._starts, axis=1), 1)
        for clause in np.flatnonzero(self._titles).tolist():
            last = columns == self._ends[clause] - 1
            holds_name = holds[:, self._starts[clause] + self._titles[clause] : self._ends[clause]].all(1)
            matches |= holds_name & self._is_name(clause, tokens, found[hits[last]], documents[last])
        return matches

    def _is_name(self, clause: int, tokens: Tokens, uses: np.ndarray, documents: np.ndarray) -> np.ndarray:
        """Per document: has the word mostly had a capital so far? "Storm Nadia" has, "storm damage" not."""
        capitalised = self._capitalised[tokens.words]
        capitals = np.concatenate([[0], np.cumsum(capitalised)])
        has_capitals = np.diff(capitals[tokens.offsets]) > 0  # text all in lower case is no evidence
        votes = np.bincount(documents, np.where(capitalised[uses], 1, -1), len(tokens)).astype(np.int64)
        evidence = self.name_evidence[clause] + np.cumsum(votes * has_capitals)
        self.name_evidence[clause] = evidence[-1]
        return evidence >= 0
