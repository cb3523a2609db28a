"""Matching a user's keywords against the normalised terms of topics and stories."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.errors import TopictideError
from topictide.explore.source import Source

Phrase = list[set[str]]  # for each word, the terms that it may have become


def normalise(source: Source, keywords: Sequence[str]) -> list[Phrase]:
    from topictide.text.tokenize import search_terms

    if wrong := [keyword for keyword in keywords if not isinstance(keyword, str)]:
        raise TopictideError(
            f'keywords are text, each an argument of its own, and times are named, as in topics("tariffs", '
            f'"trade", since=2018); got {wrong[0]!r:.60}'
        )
    phrases = [search_terms(keyword, source.output.config.text) for keyword in keywords]
    if not any(phrases):
        raise TopictideError(
            f"nothing to search for in {' '.join(keywords)!r}: stop words, numbers and links are never "
            "keywords; try a name or a noun"
        )
    return [phrase for phrase in phrases if phrase]


def matching(source: Source, table: pa.Table, keywords: Sequence[str]) -> pa.Table:
    """The rows whose `terms` hold any of the keywords. A keyword of several words needs them all."""
    if not keywords:
        return table
    terms = table["terms"].combine_chunks()
    words = pc.split_pattern(pc.list_flatten(terms), " ")  # a compound term answers to each of its words
    rows = pc.list_parent_indices(terms).take(pc.list_parent_indices(words))
    words = pc.list_flatten(words)

    def holding(forms: set[str]) -> np.ndarray:
        found = np.zeros(len(table), bool)
        found[rows.filter(pc.is_in(words, pa.array(list(forms)))).to_numpy()] = True
        return found

    hits = [np.all([holding(forms) for forms in phrase], axis=0) for phrase in normalise(source, keywords)]
    return table.filter(np.any(hits, axis=0))
