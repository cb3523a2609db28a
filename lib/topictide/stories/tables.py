"""A batch's results as rows of the stories' tables."""

from base64 import b32encode
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import DEFAULT_FEED
from topictide.stories import schemas
from topictide.stories.books import SIZE, STATES
from topictide.stories.contracts import KIND, KINDS, NONE, OTHER, POSITION, STORY
from topictide.stories.tracer import PROFILES

STATUSES = ("assigned", "empty", "muted", "filtered", "late")
ASSIGNED, EMPTY, MUTED, FILTERED, LATE = range(5)
SCHEMAS = {
    "story_documents": schemas.STORY_DOCUMENTS,
    "stories": schemas.STORIES,
    "story_events": schemas.STORY_EVENTS,
    "subtopics": schemas.SUBTOPICS,
    "queries": schemas.QUERIES,
}


def no_rows() -> dict[str, pa.Table]:
    return {name: pa.Table.from_batches([], schema) for name, schema in SCHEMAS.items()}


def _suffix(feed: str) -> str:
    """An id is `s17` in the default feed, and in any other ends in 40 bits of the feed's name."""
    digest = b32encode(blake2b(feed.encode(), digest_size=5).digest()).decode().lower()
    return "" if feed == DEFAULT_FEED else f"-{digest}"


def story_ids(feed: str, numbers: np.ndarray) -> pa.Array:
    digits = pa.array(numbers, mask=numbers == NONE).cast(pa.string())
    return pc.binary_join_element_wise("s", digits, _suffix(feed), "")


def story_numbers(feed: str, ids: Sequence[str]) -> np.ndarray:
    """The numbers in those of the ids that are of this feed."""
    found = pc.extract_regex(pa.array(ids, pa.string()), rf"^s(?P<number>\d{{1,18}}){_suffix(feed)}$")
    return np.array(found.drop_null().field("number").cast(pa.int64()))


def assemble(name: str, feed: str, columns: dict[str, pa.Array | np.ndarray]) -> pa.Table:
    schema = SCHEMAS[name]
    rows = len(columns["timestamp"])
    arrays = [pa.repeat(feed, rows) if field.name == "feed" else columns[field.name] for field in schema]
    return pa.Table.from_arrays(arrays, schema=schema)


def story_documents(
    feed: str,
    prepared: pa.Table,
    status: np.ndarray,
    story: np.ndarray,
    weight: np.ndarray,
    sentiment: np.ndarray,
) -> pa.Table:
    """`story` and `weight` are of the assigned documents alone."""
    stories, weights = np.full(len(status), NONE), np.zeros(len(status))
    stories[status == ASSIGNED], weights[status == ASSIGNED] = story, weight
    columns = {
        "doc_id": prepared["id"],
        "timestamp": prepared["timestamp"],
        "story_id": story_ids(feed, stories),
        "weight": weights,
        "status": _names(STATUSES, status),
        "sentiment": pa.array(sentiment, from_pandas=True),
    }
    return assemble("story_documents", feed, columns)


def story_events(feed: str, events: np.ndarray, clock: np.ndarray) -> pa.Table:
    columns = {
        "story_id": story_ids(feed, events[:, STORY]),
        "timestamp": clock[events[:, POSITION]],
        "kind": _names(KINDS, events[:, KIND]),
        "other_story_id": story_ids(feed, events[:, OTHER]),
        "size": events[:, SIZE],
    }
    return assemble("story_events", feed, columns)


def stories(
    feed: str, snapshots: np.ndarray, clock: np.ndarray, earlier: int, described: dict[str, pa.Array]
) -> pa.Table:
    """`earlier` is the number of members that the feed had before this batch."""
    ids, scored = story_ids(feed, snapshots["number"]), snapshots["scored"]
    columns = {
        **described,
        **{name: snapshots[name].copy() for name in ("size", "density", "born", "last_seen")},
        "story_id": ids,
        "timestamp": clock[snapshots["position"]],
        "revision": earlier + snapshots["position"] + 1,
        "label": pc.if_else(
            pc.equal(described["label"], ""), ids, described["label"]
        ),  # vectors need no words
        "state": _names(STATES, snapshots["state"]),
        "profile": _names(PROFILES, snapshots["profile"]),
        "recurring": snapshots["recurring"] > 0,
        "sentiment": pa.array(snapshots["sentiment"] / np.maximum(scored, 1), mask=scored == 0),
    }
    return assemble("stories", feed, columns)


def subtopics(feed: str, rows: pa.Table) -> pa.Table:
    ids = story_ids(feed, rows["story"].to_numpy())
    return assemble(
        "subtopics", feed, {**dict(zip(rows.column_names, rows.columns, strict=True)), "story_id": ids}
    )


def _names(names: tuple[str, ...], codes: np.ndarray) -> pa.Array:
    return pa.array(names).take(codes)
