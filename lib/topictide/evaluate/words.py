"""Texts, keywords and labels as counts over one vocabulary."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from topictide.evaluate.incidence import Column, as_array, incidence, positions
from topictide.text.settings import TextSettings
from topictide.text.tokenize import tokenize


class Corpus:
    """The documents that keywords are judged against. `counts` is documents by terms."""

    def __init__(self, texts: Column, settings: TextSettings) -> None:
        self.settings = settings
        self.tokens = tokenize(as_array(texts), settings)
        terms, shape = self.tokens.terms, (len(self.tokens), len(self.tokens.vocabulary))
        rows = np.repeat(np.arange(shape[0]), np.diff(self.tokens.offsets))
        self.counts = sparse.csr_array((np.ones(len(terms), np.int32), (rows, terms)), shape=shape)

    def terms(self, phrases: Sequence[str]) -> sparse.csr_array:
        """Phrases by terms, with 1 where the phrase has the term.

        A lone word gives no clue to its language, so it takes the term that it became in the corpus.
        """
        tokens = tokenize(pa.array(phrases, pa.string()), self.settings)
        known = positions(tokens.vocabulary, self.tokens.vocabulary)[tokens.terms]
        spellings = (pc.utf8_lower(each.spellings) for each in (tokens, self.tokens))
        spelled = positions(*spellings)[tokens.words]
        term_of_word = np.full(len(self.tokens.spellings) + 1, -1)
        term_of_word[self.tokens.words] = self.tokens.terms
        columns = np.where(known >= 0, known, term_of_word[spelled])
        rows = np.repeat(np.arange(len(tokens)), np.diff(tokens.offsets))
        return incidence(rows[columns >= 0], columns[columns >= 0], (len(phrases), self.counts.shape[1]))
