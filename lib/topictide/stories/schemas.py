"""The tables that the stories half writes."""

import pyarrow as pa

from topictide.columns import FLOATS, STRINGS, TIMESTAMP

_STORY = [("feed", pa.string()), ("story_id", pa.string()), ("timestamp", TIMESTAMP)]

STORY_DOCUMENTS = pa.schema(
    [
        ("feed", pa.string()),
        ("doc_id", pa.string()),
        ("timestamp", TIMESTAMP),
        ("story_id", pa.string()),
        ("weight", pa.float64()),
        ("status", pa.string()),  # "assigned", or why not: "empty", "muted", "filtered", "late"
        ("sentiment", pa.float64()),
    ]
)

STORIES = pa.schema(
    [
        *_STORY,
        ("revision", pa.int64()),  # grows with each row of a story, where timestamps may tie
        ("label", pa.string()),
        ("keywords", STRINGS),  # as people write them, strongest first
        ("terms", STRINGS),  # the same keywords, normalised for search
        ("size", pa.int64()),
        ("density", pa.float64()),
        ("state", pa.string()),  # "live", "merged" or "ended"
        ("profile", pa.string()),  # "rising", "stable" or "falling"
        ("recurring", pa.bool_()),  # a column with a fixed title rather than news
        ("born", TIMESTAMP),
        ("last_seen", TIMESTAMP),
        ("sentiment", pa.float64()),
        ("hashtags", STRINGS),
        ("mentions", STRINGS),
        ("links", STRINGS),
    ]
)

STORY_EVENTS = pa.schema(
    [*_STORY, ("kind", pa.string()), ("other_story_id", pa.string()), ("size", pa.int64())]
)

SUBTOPICS = pa.schema(
    [
        *_STORY,
        ("revision", pa.int64()),  # the rows of a story's highest revision are current
        ("sentiment", pa.string()),  # "positive", "negative", "neutral", or null without sentiment
        ("subtopic", pa.int64()),
        ("terms", STRINGS),
        ("weights", FLOATS),
        ("share", pa.float64()),
        ("provisional", pa.bool_()),
    ]
)

QUERIES = pa.schema(
    [("feed", pa.string()), ("timestamp", TIMESTAMP), ("terms", STRINGS), ("precision", pa.float64())]
)
