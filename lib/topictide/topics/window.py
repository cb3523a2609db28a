"""One bootstrapping cycle (section 3): a window's documents to its clusters and topics.

`prepare`, `match` and `finish` are apart so that tasks can share the matching of a very large window.
"""

from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.text.tokenize import tokenize
from topictide.text.tokens import Tokens
from topictide.topics import schemas
from topictide.topics.clusters import Clusters, find_clusters
from topictide.topics.discovery import Topics, find_topics, scaled_to_length
from topictide.topics.join import Pairs
from topictide.topics.keywords import Items, find_items
from topictide.topics.labels import Speller, lists
from topictide.topics.matching import find_pairs, to_cluster, united
from topictide.topics.recurring import divide, find_recurring
from topictide.topics.sparse import Rows, ascending, strongest
from topictide.topics.summary import summarise

if TYPE_CHECKING:
    from topictide.config import Config

EXAMPLES = 24  # documents that a label is worded from


class Window(NamedTuple):
    feed: str
    start: int  # microseconds
    end: int


class Prepared(NamedTuple):
    """A window's documents in order of time and id, with their tokens and keywords."""

    ids: pa.Array
    times: np.ndarray
    texts: pa.Array
    tokens: Tokens
    items: Items


class WindowTopics(NamedTuple):
    clusters: pa.Table
    topic_documents: pa.Table
    summary: bytes  # for `assimilate`


def discover(window: Window, documents: pa.Table, config: "Config") -> WindowTopics:
    """Find the topics of a table with `id`, `timestamp` and `text`, in any order."""
    prepared = prepare(documents, config)
    return finish(window, prepared, [match(prepared, config)], config)


def prepare(documents: pa.Table, config: "Config") -> Prepared:
    order = pc.sort_indices(documents, [("timestamp", "ascending"), ("id", "ascending")])
    ids, times, texts = (documents[name].take(order).combine_chunks() for name in ("id", "timestamp", "text"))
    tokens = tokenize(texts, config.text)
    times = times.cast(TIMESTAMP).view(pa.int64()).to_numpy()
    return Prepared(ids, times, texts, tokens, find_items(tokens, config.topics))


def match(prepared: Prepared, config: "Config", part: int = 0, parts: int = 1) -> Pairs:
    return find_pairs(prepared.items.keywords, config.topics, part, parts)


def finish(window: Window, prepared: Prepared, pairs: list[Pairs], config: "Config") -> WindowTopics:
    """Cluster the pairs of all parts. The result is the same however many there were."""
    items, settings = prepared.items, scaled_to_length(config.topics, prepared.items)
    matched = united(pairs, settings)
    clusters = find_clusters(items.keywords, items.copies, to_cluster(matched, settings))
    topics = find_topics(items, matched, clusters, settings)
    speller = Speller(prepared.tokens, items.vocabulary)
    examples = strongest(topics.members, EXAMPLES)
    examples = examples._replace(columns=items.first_documents[examples.columns])
    wording = speller.describe(strongest(topics.profiles, settings.topic_keywords), examples, prepared.texts)

    documents, recurring = ascending(items.expand(topics.members)), np.zeros(topics.members.height, np.bool_)
    if settings.flag_recurring:
        recurring = find_recurring(documents, prepared.times, prepared.texts, wording["keywords"])
    if recurring.any():
        documents, source = divide(documents, recurring, settings.recurring_share)
        topics = Topics(topics.members.take(source), topics.profiles.take(source))
        recurring, wording = recurring[source], wording.take(source)

    keywords = strongest(topics.profiles, settings.topic_keywords)
    ids = _topic_ids(window, keywords, items)
    table = {
        **_window_columns(window, len(ids)),
        "window_end": pa.repeat(pa.scalar(window.end, TIMESTAMP), len(ids)),
        "topic_id": ids,
        **dict(zip(wording.column_names, wording.columns, strict=True)),
        "weights": lists(keywords.offsets, pa.array(keywords.weights.astype(np.float64))),
        "size": documents.lengths,
        "share": documents.lengths / max(len(prepared.ids), 1),
        "recurring": recurring,
    }
    memberships = {
        **_window_columns(window, len(documents.columns)),
        "topic_id": ids.take(documents.owners),
        "doc_id": prepared.ids.take(documents.columns),
        "weight": np.minimum(documents.weights, 1, dtype=np.float64),
    }
    return WindowTopics(
        _cluster_table(window, clusters, prepared, speller),
        pa.table(memberships, schemas.TOPIC_DOCUMENTS),
        summarise(pa.table(table), topics, keywords, items, speller.names(), settings).to_bytes(),
    )


def _cluster_table(window: Window, clusters: Clusters, prepared: Prepared, speller: Speller) -> pa.Table:
    documents = prepared.items.expand(clusters.members)
    numbers = pa.array(np.arange(documents.height)).cast(pa.string())
    columns = {
        **_window_columns(window, documents.height),
        "cluster_id": pc.binary_join_element_wise(_prefix(window), numbers, "-c"),
        "keywords": speller.write(clusters.keywords),
        "doc_ids": lists(documents.offsets, prepared.ids.take(documents.columns)),
    }
    return pa.table(columns, schemas.CLUSTERS)


def _window_columns(window: Window, rows: int) -> dict[str, pa.Array]:
    return {
        "feed": pa.repeat(pa.scalar(window.feed, pa.string()), rows),
        "window_start": pa.repeat(pa.scalar(window.start, TIMESTAMP), rows),
    }


def _prefix(window: Window) -> str:
    return f"{np.datetime64(window.start, 'us').astype('datetime64[D]')}-{_salt(window).hex()[:12]}"


def _salt(window: Window) -> bytes:
    return blake2b(f"{window.start} {window.feed}".encode(), digest_size=8).digest()


def _topic_ids(window: Window, keywords: Rows, items: Items) -> pa.Array:
    date, salt, taken, ids = _prefix(window)[:10], int.from_bytes(_salt(window)), set(), []
    for anchor in items.vocabulary.hashes[keywords.columns[keywords.offsets[:-1]]].tolist():
        number = (anchor ^ salt) >> 16
        while number in taken:
            number += 1
        taken.add(number)
        ids.append(f"{date}-{number:012x}")
    return pa.array(ids, pa.string())
