import numpy as np
import pyarrow as pa
import pytest
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from topictide.text.sentiment import polarity, score


def test_posts_get_the_library_score():
    texts = [
        "What a GREAT day!!",
        "Not good, but hopeful :)",
        "The bus leaves at noon",
        "😭",
        "What a GREAT day!!",
    ]
    analyzer = SentimentIntensityAnalyzer()
    assert score(pa.chunked_array([texts[:2], texts[2:]])).tolist() == [
        analyzer.polarity_scores(text)["compound"] for text in texts
    ]


def test_markup_and_curly_apostrophes_do_not_hide_words():
    assert polarity(score(pa.array(["<p>wonderful</p>", "This isn’t good", None, ""]))).tolist() == [
        1,
        -1,
        0,
        0,
    ]


def test_a_long_text_scores_by_its_tone_and_not_its_length():
    sentence = "The crew did well. " + "The ship left the port at noon and sailed along the coast. " * 9
    short, long = score(pa.array([sentence, sentence * 200]))
    assert long == pytest.approx(short, abs=0.05)


def test_polarity_has_a_neutral_band():
    assert polarity(np.array([-0.05, -0.04, 0.04, 0.05, np.nan])).tolist() == [-1, 0, 0, 1, 0]
