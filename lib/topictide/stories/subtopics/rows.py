"""The terms that kernels chose, as rows of the `subtopics` table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.stories.subtopics.bags import NO_WORD

SENTIMENTS = pa.array(["neutral", "positive", "negative"])  # by lane: the polarity modulo 3


def spell(terms: np.ndarray, lexicon: pa.Array) -> pa.Array:
    """Records with a `word` and a `next_word`, as text."""
    following = lexicon.take(pa.array(terms["next_word"].copy(), mask=terms["next_word"] == NO_WORD))
    return pc.binary_join_element_wise(
        lexicon.take(terms["word"].copy()), following, " ", null_handling="skip"
    )


def to_rows(
    shown: np.ndarray,
    numbers: np.ndarray,
    clocks: np.ndarray,
    revisions: np.ndarray,
    lexicon: pa.Array,
    by_sentiment: bool,
) -> pa.Table:
    """One row a subtopic. `numbers` is by story; `clocks` and `revisions` are by step."""
    opens = np.zeros(len(shown), np.bool_)
    for name in ("step", "story", "lane", "subtopic"):
        opens |= np.diff(shown[name], prepend=-1) != 0
    heads = shown.compress(opens)
    offsets = pa.array(np.append(np.flatnonzero(opens), len(shown)), pa.int32())
    return pa.table(
        {
            "story": numbers[heads["story"]],
            "timestamp": pa.array(clocks[heads["step"]], TIMESTAMP),
            "revision": revisions[heads["step"]],
            "sentiment": SENTIMENTS.take(heads["lane"].copy())
            if by_sentiment
            else pa.nulls(len(heads), pa.string()),
            "subtopic": heads["subtopic"].astype(np.int64),
            "terms": pa.ListArray.from_arrays(offsets, spell(shown, lexicon)),
            "weights": pa.ListArray.from_arrays(offsets, shown["weight"].copy()),
            "share": heads["share"].copy(),
            "provisional": revisions[heads["step"]] % 2 == 1,
        }
    )
