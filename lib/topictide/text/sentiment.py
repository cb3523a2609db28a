"""Sentiment by VADER, from Hutto and Gilbert's "Parsimonious rule-based model for sentiment analysis"."""

import re
from functools import cache
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa

from topictide.text.buffers import number
from topictide.text.markup import plain_texts

NEUTRAL_BELOW = 0.05  # its authors' threshold

# VADER was made for sentences: on longer text its time grows with the square, and its score sticks at ±1.
_PASSAGE = re.compile(r".{1,600}(?:\s|\Z)|.{600}", re.DOTALL)
_LONGEST = 12_000


def score(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Each text's compound score, from -1 to 1; for a long text, the mean over its passages."""
    copies, distinct = number(plain_texts(texts))
    return np.fromiter(map(_score_text, distinct.to_pylist()), np.float64, len(distinct))[copies]


def polarity(scores: np.ndarray) -> np.ndarray:
    """1 for positive, -1 for negative, and 0 for neutral or NaN."""
    return (scores >= NEUTRAL_BELOW).astype(np.int8) - (scores <= -NEUTRAL_BELOW)


def _score_text(text: str) -> float:
    passages = _PASSAGE.findall(text[:_LONGEST].replace("’", "'"))  # it knows "isn't" only so written
    return (
        fmean(_analyzer().polarity_scores(passage)["compound"] for passage in passages) if passages else 0.0
    )


@cache
def _analyzer() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
