"""What is stored of a window so that it can be linked to its neighbours without its documents."""

from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from topictide.errors import TopictideError
from topictide.jit import kernel
from topictide.topics.discovery import Topics
from topictide.topics.keywords import Items
from topictide.topics.settings import TopicSettings
from topictide.topics.sparse import Rows

VERSION = 1
FLATTENING = 0.57  # exponent of a profile's weights
NAME = 0.6  # what a name counts for: people and places turn up in quite different stories
CURRENT = 30  # documents that hold a word, for it to count in full towards a link


class Summary(NamedTuple):
    topics: pa.Table  # the columns of `topics` that depend on this window alone
    hashes: np.ndarray  # of the window's keywords, ascending; the columns below index it
    counts: np.ndarray  # of each keyword; over `total`, this is f of Definition 3
    total: int
    keywords: Rows  # each topic's K_T, weighted by the part of the keyword's count that is the topic's
    profiles: Rows  # each topic's vector, for Definition 2

    def to_bytes(self) -> bytes:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, self.topics.schema) as writer:
            writer.write_table(self.topics)
        arrays = [self.hashes, self.counts, *self.keywords[:3], *self.profiles[:3]]
        packed = [(array.dtype.str, array.tobytes()) for array in arrays]
        return msgspec.msgpack.encode([VERSION, sink.getvalue().to_pybytes(), self.total, packed])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Summary":
        version, *content = msgspec.msgpack.decode(data)
        if version != VERSION:
            raise TopictideError(
                f"a stored window has format {version} and this release reads {VERSION}: "
                "upgrade topictide, or run `topictide rebuild`"
            )
        topics, total, packed = content
        hashes, counts, *arrays = (np.frombuffer(raw, dtype).copy() for dtype, raw in packed)
        keywords, profiles = (Rows._make([*arrays[at : at + 3], len(hashes)]) for at in (0, 3))
        return cls(pa.ipc.open_stream(topics).read_all(), hashes, counts, total, keywords, profiles)


def summarise(
    table: pa.Table, topics: Topics, shown: Rows, items: Items, names: np.ndarray, settings: TopicSettings
) -> Summary:
    """The paper counts a keyword by the topics that have it; by default it is counted by documents."""
    if settings.weighted:
        counts, total = items.vocabulary.documents, items.documents.width
        profiles = _for_linking(topics.profiles, counts, names)
        keywords = shown.with_weights(
            _holders(topics.members, shown, items.keywords, items.copies) / counts[shown.columns]
        )
    else:
        keywords = profiles = topics.profiles.binary()
        counts, total = np.bincount(keywords.columns, minlength=keywords.width), max(len(keywords.columns), 1)
    present = np.flatnonzero(counts)
    present = present[np.argsort(items.vocabulary.hashes[present])]
    column = np.zeros(len(counts), np.int32)
    column[present] = np.arange(len(present))
    keywords, profiles = (
        rows._replace(columns=column[rows.columns], width=len(present)) for rows in (keywords, profiles)
    )
    return Summary(
        table, items.vocabulary.hashes[present], counts[present].astype(np.int32), total, keywords, profiles
    )


def _for_linking(profiles: Rows, counts: np.ndarray, names: np.ndarray) -> Rows:
    """A link should rest on many words that are in common use yet mark few topics, and not on one name."""
    telling = np.sqrt(np.log1p(profiles.height / np.maximum(profiles.column_counts(), 1)))
    worth = telling * np.minimum(counts, CURRENT) ** 0.25 * np.where(names, NAME, 1)
    return profiles.with_weights(profiles.weights**FLATTENING * worth[profiles.columns]).unit()


@kernel
def _holders(members: Rows, shown: Rows, keywords: Rows, copies: np.ndarray) -> np.ndarray:
    """For each keyword of each topic, the number of the topic's documents that have it."""
    holders, tally = np.empty(len(shown.columns)), np.zeros(keywords.width, np.int64)
    for topic in range(len(members.offsets) - 1):
        for entry in range(shown.offsets[topic], shown.offsets[topic + 1]):
            tally[shown.columns[entry]] = 0
        for item in members.columns[members.offsets[topic] : members.offsets[topic + 1]]:
            for entry in range(keywords.offsets[item], keywords.offsets[item + 1]):
                tally[keywords.columns[entry]] += copies[item]
        for entry in range(shown.offsets[topic], shown.offsets[topic + 1]):
            holders[entry] = tally[shown.columns[entry]]
    return holders
