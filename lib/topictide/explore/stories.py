"""Stories now or at any time, with merges resolved."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from topictide.errors import TopictideError
from topictide.explore.search import matching
from topictide.explore.source import Source, among, to_frame, up_to

COLUMNS = [
    "story_id",
    "label",
    "size",
    "state",
    "profile",
    "born",
    "last_seen",
    "keywords",
    "sentiment",
    "recurring",
    "feed",
]
EXTRAS = ["terms", "density", "hashtags", "mentions", "links"]
LARGEST_FIRST = [("recurring", "ascending"), ("size", "descending"), ("story_id", "ascending")]
ASSIGNED = pc.field("story_id").is_valid()

Survivors = dict[str, str]  # a merged story's id to the id of the story that now holds its documents


def survivors(source: Source, as_of: int | None = None) -> Survivors:
    merges = source.read(
        "story_events", ["story_id", "other_story_id"], pc.field("kind") == "merged", *up_to(as_of)
    )
    return follow(merges)


def follow(merges: pa.Table) -> Survivors:
    """Follow every chain of merges to its end, by pointer doubling."""
    merged, into = merges["story_id"], merges["other_story_id"]
    step = pc.index_in(into, merged.combine_chunks()).fill_null(-1).to_numpy()
    last = np.where(step < 0, np.arange(len(step)), step)
    for _ in range(len(last).bit_length()):
        last = last[last]
    return dict(zip(merged.to_numpy(), into.take(last).to_numpy(), strict=True))


def resolve(table: pa.Table, merges: Survivors) -> pa.Table:
    """Replace each `story_id` by its survivor's."""
    ids = table["story_id"]
    positions = pc.index_in(ids, pa.array(list(merges), pa.string()))
    resolved = pc.coalesce(pa.array(list(merges.values()), pa.string()).take(positions), ids)
    return table.set_column(table.column_names.index("story_id"), "story_id", resolved)


def family(story_ids: Iterable[str], merges: Survivors) -> set[str]:
    """These stories and all that merged into them."""
    wanted = set(story_ids)
    return wanted | {merged for merged, survivor in merges.items() if survivor in wanted}


def first_of_each(table: pa.Table, order: list[tuple[str, str]]) -> pa.Table:
    """Each story's first row in the given order."""
    rows = pc.sort_indices(table, order)
    ids = table["story_id"].take(rows).combine_chunks()
    return table.take(rows.take(pc.index_in(pc.unique(ids), ids)))


def snapshots(
    source: Source, columns: Sequence[str], as_of: int | None, *conditions: pc.Expression
) -> pa.Table:
    """Each story's row at a time. Rows come once a batch, so a young story may only have later ones."""
    if as_of is None:
        table = source.read("stories", [*columns, "revision"], *conditions)
        return first_of_each(table, [("revision", "descending")]).select(columns)
    table = source.read("stories", [*columns, "revision", "timestamp"], *conditions)
    later = table["timestamp"].cast(pa.int64()).to_numpy() > as_of
    revision = table["revision"].to_numpy()
    table = table.append_column("distance", pa.array(np.where(later, revision + 1, -revision)))
    return first_of_each(table, [("distance", "ascending")]).select(columns)


def current(source: Source, columns: Sequence[str], min_size: int) -> pa.Table:
    """The latest row of every story that has not merged away. Sizes only grow, so the filter can go first."""
    latest = snapshots(source, columns, None, pc.field("size") >= min_size)
    return latest.filter(pc.field("state") != "merged")


def earlier(source: Source, columns: Sequence[str], min_size: int, as_of: int) -> pa.Table:
    """Sizes and states are counted from documents and events, since the stored rows may be a batch apart."""
    events = source.read(
        "story_events",
        ["story_id", "other_story_id", "kind"],
        among("kind", ["merged", "ended"]),
        *up_to(as_of),
    )
    members = source.read("story_documents", ["story_id", "timestamp", "sentiment"], ASSIGNED, *up_to(as_of))
    counted = (
        resolve(members, follow(events.filter(pc.field("kind") == "merged")))
        .group_by("story_id")
        .aggregate([([], "count_all"), ("timestamp", "min"), ("timestamp", "max"), ("sentiment", "mean")])
        .rename_columns(
            {
                "count_all": "size",
                "timestamp_min": "born",
                "timestamp_max": "last_seen",
                "sentiment_mean": "sentiment",
            }
        )
        .filter(pc.field("size") >= min_size)
    )
    ended = events.filter(pc.field("kind") == "ended")["story_id"].combine_chunks()
    counted = counted.append_column(
        "state", pc.if_else(pc.is_in(counted["story_id"], ended), "ended", "live")
    )
    stored = snapshots(source, ["story_id", *(set(columns) - set(counted.column_names))], as_of)
    rows = pc.index_in(stored["story_id"], counted["story_id"].combine_chunks())
    stored, counted = stored.filter(rows.is_valid()), counted.take(rows.drop_null())
    return pa.table({name: (counted if name in counted.column_names else stored)[name] for name in columns})


def list_stories(
    source: Source,
    keywords: Sequence[str] = (),
    as_of: int | None = None,
    min_size: int = 2,
    limit: int | None = None,
    live: bool = False,
) -> pd.DataFrame:
    """The largest stories first, and recurring columns last."""
    columns = [*COLUMNS, "terms"] if keywords else COLUMNS
    table = current(source, columns, min_size) if as_of is None else earlier(source, columns, min_size, as_of)
    table = matching(source, table.filter(pc.field("state") == "live") if live else table, keywords)
    order = pc.sort_indices(table, LARGEST_FIRST)
    return to_frame(table.select(COLUMNS).take(order[:limit]))


def find_stories(source: Source, story_ids: Iterable[str]) -> pd.DataFrame:
    return to_frame(
        snapshots(source, [*COLUMNS, *EXTRAS], None, among("story_id", story_ids)).sort_by(LARGEST_FIRST)
    )


def find_story(source: Source, story_id: str, merges: Survivors) -> pd.DataFrame:
    """The story that now holds the documents of this one."""
    story = find_stories(source, [merges.get(story_id, story_id)])
    if story.empty:
        raise TopictideError(f"no story has the id {story_id!r}; list the ids with `topictide stories DIR`")
    return story
