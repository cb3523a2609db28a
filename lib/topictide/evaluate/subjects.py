"""All the scores of one window's topics, and of one feed's stories and subtopics, from their tables."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.config import Config
from topictide.evaluate import castano
from topictide.evaluate.coherence import TOP_TERMS, coherence, diversity
from topictide.evaluate.incidence import (
    as_array,
    codes,
    incidence,
    label_matrix,
    largest_groups,
    membership_matrix,
    positions,
    sample_rows,
)
from topictide.evaluate.perplexity import group_perplexity
from topictide.evaluate.scores import mean, membership_scores, story_scores
from topictide.evaluate.separation import sample_members, separation, text_vectors
from topictide.evaluate.words import Corpus
from topictide.explore.stories import first_of_each

Scores = dict[str, float]

PAIR_SAMPLE = 2000  # documents, each compared with the whole window
TEXT_SAMPLE = 200_000  # documents that are tokenised to judge keywords
KEYWORD_LISTS = 100  # the largest topics or stories whose keywords are judged
SUBTOPIC_STORIES = 10
SUBTOPICS_EACH = 5


def score_topics(
    documents: pa.Table,
    topics: pa.Table,
    topic_documents: pa.Table,
    config: Config,
    pair_sample: int | None = PAIR_SAMPLE,
) -> Scores:
    """One window, from its rows of the three tables."""
    members, topic_ids = membership_matrix(documents["id"], topic_documents)
    rows = positions(topic_ids, topics["topic_id"])  # a running job commits topics after their documents
    topics = topics.take(pa.array(rows, mask=rows < 0))
    labels, keywords = label_matrix(documents["labels"]), _lists(topics["keywords"])
    basic = membership_scores(members, labels, pair_sample)
    sampled = sample_rows(np.arange(len(documents)), TEXT_SAMPLE)
    corpus = Corpus(documents["text"].take(sampled), config.text)

    scores = basic._asdict() | {"within_limits": float(basic.valid) if labels.nnz else np.nan}
    scores |= _keyword_scores([keywords[topic] for topic in largest_groups(members, KEYWORD_LISTS)], corpus)
    scores |= group_perplexity(members[sampled], corpus.counts)
    chosen, groups = sample_members(members[sampled])
    scores |= separation(text_vectors(corpus.counts[chosen]), groups)
    if labels.nnz:
        names = pc.unique(as_array(documents["labels"]).flatten().drop_null()).to_pylist()
        terms = corpus.terms(["\n".join(row[:TOP_TERMS]) for row in keywords])
        scores |= castano.pair_scores(members, labels, pair_sample)
        scores["keyword_quality"] = castano.keyword_quality(terms, corpus.terms(names), members.T @ labels)
        scores["kendall_tau"] = castano.relevance_correlation(
            topics["specificity"].to_numpy(), members, labels
        )
    return scores


def score_clusters(documents: pa.Table, clusters: pa.Table) -> Scores:
    """One window, from the columns id and labels, and doc_ids."""
    lists = as_array(clusters["doc_ids"])
    pairs = pa.table({"topic_id": pc.list_parent_indices(lists), "doc_id": lists.flatten()})
    members, _ = membership_matrix(documents["id"], pairs)
    scores = {"clusters": len(clusters), "coverage": mean(members.sum(axis=1) > 0)}
    return scores | castano.pair_scores(members, label_matrix(documents["labels"]), PAIR_SAMPLE)


def score_stories(documents: pa.Table, stories: pa.Table, corpus: Corpus, config: Config) -> Scores:
    """One feed, from its documents in order of arrival, with their final `story_id`, and its `reference`."""
    assigned = codes(documents["story_id"])
    rows = np.flatnonzero(assigned >= 0)
    members = incidence(rows, assigned[rows], (len(documents), assigned.max(initial=-1) + 1))
    sizes = members.sum(axis=0)

    scores = story_scores(assigned, documents["labels"])._asdict()
    scores["coverage"] = float(sizes[sizes > 1].sum() / len(documents))
    wanted = stories.filter(pc.field("story_id").isin(largest_stories(documents["story_id"], KEYWORD_LISTS)))
    scores |= _keyword_scores(_lists(first_of_each(wanted, [("revision", "descending")])["keywords"]), corpus)
    scores |= group_perplexity(members[sample_rows(np.arange(len(documents)), TEXT_SAMPLE)], corpus.counts)
    chosen, groups = sample_members(members)
    if config.stories.vector_column is None or not len(chosen):
        vectors = text_vectors(Corpus(documents["text"].take(chosen), config.text).counts)
    else:
        vectors = np.array(documents["vector"].take(chosen).to_pylist(), float)
    return scores | separation(vectors, groups)


def reference(documents: pa.Table, config: Config) -> Corpus:
    """The documents of a feed that its stories' and subtopics' keywords are judged against."""
    return Corpus(documents["text"].take(sample_rows(np.arange(len(documents)), TEXT_SAMPLE)), config.text)


def largest_stories(story_ids: pa.ChunkedArray, count: int) -> pa.Array:
    sizes = pa.table(pc.value_counts(story_ids.drop_null()).flatten(), ["story_id", "size"])
    return as_array(sizes.sort_by([("size", "descending"), ("story_id", "ascending")])["story_id"][:count])


def leading_subtopics(story_ids: pa.ChunkedArray, subtopics: pa.Table) -> list[list[list[str]]]:
    """For each of the largest stories that has subtopics, the terms of its largest current ones."""
    leading = []
    for story_id in largest_stories(story_ids, SUBTOPIC_STORIES):
        rows = subtopics.filter(pc.field("story_id") == story_id)
        if len(rows):
            rows = rows.filter(pc.field("revision") == pc.max(rows["revision"]))
            leading.append(_lists(rows.sort_by([("share", "descending")])["terms"][:SUBTOPICS_EACH]))
    return leading


def score_subtopics(by_story: Sequence[Sequence[Sequence[str]]], corpus: Corpus) -> Scores:
    subtopics = [terms for story in by_story for terms in story]
    within = mean(np.array([diversity(story) for story in by_story if any(story)]))
    return {"subtopics": len(subtopics), **_keyword_scores(subtopics, corpus), "diversity_in_story": within}


def _keyword_scores(keywords: Sequence[Sequence[str]], corpus: Corpus) -> Scores:
    return {**coherence(keywords, corpus), "diversity": diversity(keywords)}


def _lists(column: pa.ChunkedArray) -> list[list[str]]:
    return [items or [] for items in column.to_pylist()]
