"""Held-out perplexity (the thesis's equation 4.2), by document completion."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from topictide.evaluate.incidence import largest_groups, sample_rows

HELD_OUT_EVERY = 10
HELD_OUT_TERMS = 5000  # (document, term) pairs; the cost is this times the number of topics
MOST_GROUPS = 500
ROUNDS = 10
BACKGROUND = 0.3  # the share of each prediction that comes from the words' overall frequencies


def completion_perplexity(
    topic_words: sparse.csr_array, background: np.ndarray, held_out: sparse.csr_array
) -> float:
    """Half of each held-out document's distinct terms choose its mix of topics, which predicts the rest.

    `topic_words` is topics by terms and `background` is by terms, in any scale. Mixing the two smooths every
    model alike, and splitting by term gives none credit for a word that is merely repeated.
    """
    cells = held_out.tocoo()
    kept = np.flatnonzero(background[cells.col] > 0)[:HELD_OUT_TERMS]
    rows, terms, counts = cells.row[kept], cells.col[kept], cells.data[kept].astype(float)
    seen = np.random.default_rng(0).random(len(kept)) < 0.5
    if seen.all() or not topic_words.nnz:
        return np.nan
    totals = np.maximum(topic_words.sum(axis=1), np.finfo(float).tiny)
    likelihoods = (1 - BACKGROUND) * topic_words[:, terms].toarray().T / totals
    likelihoods += BACKGROUND * (background[terms] / background.sum())[:, None]

    # Expectation-maximisation, with a prior of one word spread as the topics' sizes are.
    prior = totals / totals.sum()
    mixes = np.tile(prior, (rows.max() + 1, 1))
    tally = sparse.csr_array((counts[seen], (rows[seen], np.arange(seen.sum()))), (len(mixes), seen.sum()))
    observed = likelihoods[seen]
    for _ in range(ROUNDS):
        joint = mixes[rows[seen]] * observed
        mixes = normalize(prior + tally @ (joint / joint.sum(axis=1, keepdims=True)), "l1")
    predicted = (mixes[rows[~seen]] * likelihoods[~seen]).sum(axis=1)
    return float(np.exp(-np.average(np.log(predicted), weights=counts[~seen])))


def group_perplexity(members: sparse.csr_array, counts: sparse.csr_array) -> dict[str, float]:
    """Each large group's words in nine tenths of the documents are a topic; the last tenth is held out."""
    held = np.arange(counts.shape[0]) % HELD_OUT_EVERY == HELD_OUT_EVERY - 1
    training, background = np.flatnonzero(~held), counts[np.flatnonzero(~held)].sum(axis=0)
    wanted = int(HELD_OUT_TERMS * counts.shape[0] / max(counts.nnz, 1)) + 1
    held_out = counts[sample_rows(np.flatnonzero(held), wanted)]
    largest = largest_groups(members, MOST_GROUPS)
    topic_words = (members[training][:, largest].T @ counts[training]).tocsr()
    return {
        "perplexity": completion_perplexity(topic_words, background, held_out),
        "perplexity_ungrouped": completion_perplexity(
            sparse.csr_array(background[None]), background, held_out
        ),
    }
