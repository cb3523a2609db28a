"""Clusters to topics (section 5)."""

from typing import NamedTuple

import msgspec
import numpy as np

from topictide.topics.clusters import Clusters
from topictide.topics.join import Pairs
from topictide.topics.keywords import Items
from topictide.topics.matching import nearest
from topictide.topics.merging import Rule, merge_groups
from topictide.topics.refinement import neighbour_votes, refine
from topictide.topics.settings import TopicSettings
from topictide.topics.sparse import ALL, Rows, groups_of, multiply

PROFILE = 32  # keywords kept of a group's summed vector
DESCRIPTION = 200  # and of a finished topic's, for linking
PROBE = 10  # a group's strongest keywords, by which its candidates are found
CANDIDATES, PER_KEYWORD, PER_CANDIDATE = 8, 64, 40  # partners of a group, and groups read to find them
# Above this many clusters each has many good partners. A few are enough, and the fragments merge later.
CROWDED, CROWDED_CANDIDATES = 40_000, 3
SHORT = 16  # keywords of the documents that the thresholds are stated for
TWINS = 2.5  # of `topic_similarity`, for two refined topics to merge
FEW_TOPICS = 10  # that a window may have, however small it is


class Topics(NamedTuple):
    """By falling size."""

    members: Rows  # items, weighted by how well they fit
    profiles: Rows  # keywords, at length 1


def scaled_to_length(settings: TopicSettings, items: Items) -> TopicSettings:
    """Lower thresholds for long documents, which are less alike than short ones, by chance and by subject."""
    if not settings.weighted:
        return settings
    scale = min(1.0, (SHORT * items.keywords.height / max(len(items.keywords.columns), 1)) ** 0.6)
    names = ("pair_similarity", "topic_similarity", "membership")
    return msgspec.structs.replace(settings, **{name: scale * getattr(settings, name) for name in names})


def find_topics(items: Items, pairs: Pairs, clusters: Clusters, settings: TopicSettings) -> Topics:
    members = clusters.members
    if settings.weighted:  # an item is divided among its clusters, so that it counts once
        members = members.with_weights(
            (items.masses / np.maximum(members.column_counts(), 1))[members.columns]
        )
    profiles = multiply(members, items.keywords, PROFILE) if settings.weighted else clusters.keywords
    threshold = float(settings.topic_similarity)
    parts = _merged(profiles, members.totals(), threshold, settings.weighted)
    members = multiply(parts, members, ALL)

    fits = members.binary()
    twins = threshold if clusters.members.height > CROWDED else TWINS * threshold
    votes = neighbour_votes(pairs, items.keywords.height)
    for step in range(settings.refinements):
        members = members.take(_largest(members, items, settings))
        if step and settings.weighted:  # with their strays gone, some topics turn out to be one
            profiles = multiply(members, items.keywords, PROFILE)
            members = multiply(_merged(profiles, members.totals(), twins, True), members, ALL)
        fits = refine(members, items, votes, settings, final=step == settings.refinements - 1)
        members = fits.with_weights(items.masses[fits.columns])

    chosen = _largest(members, items, settings)
    if settings.weighted or settings.refinements:
        profiles = multiply(members.take(chosen), items.keywords, max(DESCRIPTION, settings.topic_keywords))
    else:
        profiles = multiply(parts.take(chosen), clusters.keywords, ALL)
    return Topics(fits.take(chosen), profiles.unit())


def _merged(profiles: Rows, sizes: np.ndarray, threshold: float, weighted: bool) -> Rows:
    """The groups that make up each merger."""
    probes = profiles.unit().first(PROBE) if weighted else profiles
    rule = Rule(weighted, threshold, PROFILE if weighted else ALL)
    count = CROWDED_CANDIDATES if profiles.height > CROWDED else CANDIDATES
    roots = merge_groups(profiles, sizes, nearest(probes, count, PER_KEYWORD, PER_CANDIDATE * count), rule)
    parts = groups_of(roots, len(roots))
    return parts.take(np.flatnonzero(parts.lengths))


def _largest(members: Rows, items: Items, settings: TopicSettings) -> np.ndarray:
    """The groups that are large enough to be topics, by falling size."""
    sizes = members.with_weights(items.copies[members.columns]).totals()
    order = np.argsort(-sizes, kind="stable")
    most = max(items.documents.width // settings.documents_per_topic, FEW_TOPICS)
    return order[sizes[order] >= settings.min_size][:most]
