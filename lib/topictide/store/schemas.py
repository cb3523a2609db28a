"""Every table of an output, by name."""

import pyarrow as pa

from topictide.columns import TIMESTAMP
from topictide.readers import schemas as read
from topictide.stories import schemas as stories
from topictide.topics import schemas as topics

DOCUMENTS = pa.schema([*read.DOCUMENTS, *read.INGEST_COLUMNS])

REJECTS = read.REJECTS.append(pa.field("timestamp", TIMESTAMP))  # where the row had a readable one

METRICS = pa.schema(
    [
        ("feed", pa.string()),
        ("job", pa.string()),
        ("scope", pa.string()),
        ("name", pa.string()),
        ("value", pa.float64()),
        ("timestamp", TIMESTAMP),
    ]
)

# What each window's topics were made from, and what linking them to a neighbour's needs.
WINDOWS = pa.schema(
    [
        ("feed", pa.string()),
        ("window_start", TIMESTAMP),
        ("documents", pa.int64()),
        ("arrival", pa.int64()),
        ("summary", pa.binary()),
    ]
)

# Each reading of an input file: the span of its documents, and the period that was taken from it.
SOURCES = pa.schema(
    [("fingerprint", pa.string()), *((name, pa.int64()) for name in ("first", "end", "since", "until"))]
)

# Requests to forget: arrival numbers, an age and emptied stories for the story state;
# digests of the ids for ingest.
FORGOTTEN = pa.schema(
    [
        ("request", pa.int64()),
        ("id_digest", pa.string()),
        ("arrival", pa.int64()),
        ("before", pa.int64()),
        ("story_id", pa.string()),
    ]
)

# Each half's tables are in the order of their commits: the last one's progress mark speaks for all.
TOPIC_TABLES = {
    "clusters": topics.CLUSTERS,
    "topic_documents": topics.TOPIC_DOCUMENTS,
    "topics": topics.TOPICS,
    "links": topics.LINKS,
    "windows": WINDOWS,
}
STORY_TABLES = {
    "stories": stories.STORIES,
    "story_events": stories.STORY_EVENTS,
    "subtopics": stories.SUBTOPICS,
    "queries": stories.QUERIES,
    "story_documents": stories.STORY_DOCUMENTS,
}
INGEST_TABLES = {"rejects": REJECTS, "documents": DOCUMENTS, "sources": SOURCES, "forgotten": FORGOTTEN}
TABLES = {**INGEST_TABLES, **TOPIC_TABLES, **STORY_TABLES, "metrics": METRICS}
PRIVATE_TABLES = {"windows", "sources", "forgotten"}
