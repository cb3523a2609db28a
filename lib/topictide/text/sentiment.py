"""Sentiment by VADER (Hutto and Gilbert, "VADER: A Parsimonious Rule-based Model for Sentiment Analysis")."""

import numpy as np
import pyarrow as pa


def score(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyzer = SentimentIntensityAnalyzer()
    return np.array(
        [analyzer.polarity_scores(text or "")["compound"] for text in texts.to_pylist()], np.float64
    )


def polarity(scores: np.ndarray) -> np.ndarray:
    return (scores >= 0.05).astype(np.int8) - (scores <= -0.05)
