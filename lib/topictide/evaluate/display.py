"""The scores as a table for people."""

import pandas as pd
import pyarrow as pa

from topictide.evaluate import subjects
from topictide.explore.terminal import print_table

# In the order shown. An arrow points the better way.
MEANINGS = {
    "windows": "in the feed",
    "windows_scored": "evenly spread; the figures below are their means",
    "topics": "in a window",
    "clusters": "in a window",
    "stories": "of 5 or more documents",
    "subtopics": f"up to {subjects.SUBTOPICS_EACH} a story, from the {subjects.SUBTOPIC_STORIES} largest",
    "links_per_topic": "over all windows",
    "coverage": "↑ share of documents that are grouped with another",
    "documents_per_topic": "at least 15 to be within limits",
    "topics_per_document": "at most 1.5 to be within limits",
    "largest_share": "at most 0.1 to be within limits",
    "within_limits": "↑ share of windows whose best match and precision count",
    "best_match": "↑ F1 of each label's best topic",
    "precision": "↑ share of a document's topic-mates with a label in common",
    "accuracy": "↑ share of links between topics with like labels",
    "nmi": "↑ normalised mutual information with the first label",
    "b3_f1": "↑ B³ F1",
    "b3_precision": "↑ share of a document's story that has its label",
    "b3_recall": "↑ share of a document's label that is in its story",
    "ari": "↑ adjusted Rand index",
    "v_measure": "↑ mean over tenths of the stream",
    "fowlkes_mallows": "↑ mean over tenths of the stream",
    "recall": "↑ of each label's best story, mean over tenths",
    "f1": "↑ of each label's best story, mean over tenths",
    "rand": "↑ share of document pairs treated as their labels suggest",
    "rand_ungrouped": "the same with every document alone",
    "pair_precision": "↑ share of grouped pairs with a label in common",
    "keyword_quality": "↑ share of keywords that are in the documents' labels",
    "kendall_tau": "↑ specificity against the size of the commonest label",
    "npmi": "↑ coherence of the top 10 keywords, -1 to 1",
    "umass": "↑ coherence of the top 10 keywords, 0 at best",
    "diversity": "↑ share of keywords that are distinct",
    "diversity_in_story": "↑ the same within a story",
    "perplexity": "↓ of held-out words",
    "perplexity_ungrouped": "the same from word frequencies alone",
    "silhouette": "↑ -1 to 1",
    "davies_bouldin": "↓ spread of a group against the distance to its nearest",
}
SAMPLES = (
    f"Larger inputs are sampled: pairs from {subjects.PAIR_SAMPLE:,} documents a window, coherence and "
    f"perplexity from {subjects.TEXT_SAMPLE:,} documents, keywords and separation from the "
    f"{subjects.KEYWORD_LISTS} largest groups."
)
COUNTS = {
    "windows",
    "windows_scored",
    "topics",
    "clusters",
    "stories",
    "subtopics",
    "perplexity",
    "perplexity_ungrouped",
}


def print_scores(scores: pa.Table) -> None:
    """One table a feed, without the single windows and tenths."""
    frame = scores.to_pandas()
    frame = frame[~frame["scope"].str.contains("/")]
    frame = frame.assign(
        section=pd.factorize(frame["scope"])[0],
        place=frame["name"].map(list(MEANINGS).index),
        meaning=frame["name"].map(MEANINGS),
        value=[
            f"{value:8,.{0 if name in COUNTS else 3}f}"
            for name, value in zip(frame["name"], frame["value"], strict=True)
        ],
    )
    headings = {"scope": "Of", "name": "Score", "value": "   Value", "meaning": "Meaning"}
    for feed, rows in frame.sort_values(["section", "place"]).groupby("feed"):
        print_table(
            rows, headings, title=f"Feed {feed}" if frame["feed"].nunique() > 1 else "", group="scope"
        )
