"""Telling a column or template from news: its documents share a title and come day after day."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.text.tokens import Tokens
from topictide.topics.garbage import DAY
from topictide.topics.sparse import Rows, strongest

TITLED = 0.6  # least share of the documents that open alike, or close alike
BUSIEST_DAY = 0.25  # greatest share on one day
SPAN = 0.5  # least share of the window's days between the first and the last


def find_recurring(documents: Rows, tokens: Tokens, times: np.ndarray) -> np.ndarray:
    """A flag for each topic, given its documents. `times` is ascending."""
    if not documents.height or times[-1] - times[0] < DAY / BUSIEST_DAY - DAY:
        return np.zeros(documents.height, np.bool_)
    days = ((times - times[0] + DAY // 2) // DAY)[documents.columns]
    starts = documents.offsets[:-1]
    span = np.maximum.reduceat(days, starts) - np.minimum.reduceat(days, starts)
    steady = (span >= SPAN * (times[-1] - times[0]) / DAY) & (
        _commonest_share(documents, days) <= BUSIEST_DAY
    )

    first, last = tokens.offsets[documents.columns], tokens.offsets[documents.columns + 1] - 1
    second, before_last = np.minimum(first + 1, last), np.maximum(last - 1, first)
    terms = tokens.terms.astype(np.int64)
    opening = terms[first] << 32 | np.where(tokens.adjacent[second], terms[second], terms[first])
    closing = terms[last] << 32 | terms[before_last]
    titled = np.maximum(_commonest_share(documents, opening), _commonest_share(documents, closing))
    return steady & (titled >= TITLED)


def _commonest_share(documents: Rows, values: np.ndarray) -> np.ndarray:
    """For each topic, the share of its documents that have its commonest value."""
    encoded = pc.dictionary_encode(pa.array(values))
    counts = documents.binary()._replace(
        columns=encoded.indices.to_numpy().copy(), width=len(encoded.dictionary)
    )
    return strongest(counts, 1).weights / documents.lengths
