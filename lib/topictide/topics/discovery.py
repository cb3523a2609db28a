"""Clusters to topics (section 5), and the refinement that settles each item in its nearest topic."""

from typing import NamedTuple

import numpy as np

from topictide.topics.clusters import Clusters
from topictide.topics.keywords import Items, X
from topictide.topics.matching import nearest
from topictide.topics.merging import Rule, merge_groups
from topictide.topics.settings import TopicSettings
from topictide.topics.sparse import (
    ALL,
    Rows,
    multiply,
    strongest,
    transpose,
)


class Topics(NamedTuple):
    """Largest first."""

    members: Rows  # items, weighted by their cosine to the topic
    profiles: Rows  # keywords, strongest first, at length 1


def find_topics(items: Items, clusters: Clusters, settings: TopicSettings) -> Topics:
    """Each topic's items, weighted by their cosine to it."""
    members = clusters.members
    if settings.weighted:
        members = members.with_weights(1 / np.bincount(members.columns)[members.columns])
        members = _merge(members, multiply(members, items.keywords, X.get("prof", 40)), items, settings)
    else:
        members = _merge(members, clusters.keywords, items, settings)
    for step in range(settings.refinements):
        members = _limit(members, items, settings)
        members = transpose(_homes(members, items, settings))
        if step < settings.refinements - 1 and X.get("remerge", 1):
            members = members.binary()
            members = _merge(members, multiply(members, items.keywords, X.get("prof", 40)), items, settings)
    members = _limit(members, items, settings)
    return Topics(members, multiply(members, items.keywords, 40).unit())


def _merge(members: Rows, profiles: Rows, items: Items, settings: TopicSettings) -> Rows:
    sizes = members.sums(members.weights)
    max_size = max(settings.max_share * items.keywords.height, 100)
    rule = Rule(
        settings.weighted,
        settings.topic_similarity,
        float(max_size),
        X.get("prof", 40) if settings.weighted else ALL,
        X.get("alpha", 0.5),
        0.0,
    )
    probe = profiles.unit()
    candidates = nearest(
        strongest(probe, X.get("probe", 10)), X.get("cands", 10), X.get("cc", 64), X.get("cr", 400)
    )
    roots = merge_groups(profiles, sizes, candidates, rule)
    parts = transpose(Rows(np.arange(len(roots) + 1), roots, np.ones(len(roots), np.float32), len(roots)))
    parts = parts.take(np.flatnonzero(parts.lengths))
    return multiply(parts, members, ALL)


def _limit(members: Rows, items: Items, settings: TopicSettings) -> Rows:
    sizes = members.sums(items.copies[members.columns])
    order = np.argsort(-sizes, kind="stable")
    order = order[sizes[order] >= settings.min_size]
    return members.take(order[: max(items.documents.width // settings.documents_per_topic, 10)])


def _homes(members: Rows, items: Items, settings: TopicSettings) -> Rows:
    profiles = multiply(members, items.keywords, X.get("prof2", 100)).unit()
    homes = multiply(items.keywords, strongest(transpose(profiles), X.get("post", 32)), 1)
    return homes.where(homes.weights >= settings.membership)
