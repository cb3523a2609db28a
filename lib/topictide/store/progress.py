"""How far the stories have got."""

import json

import pyarrow.compute as pc

from topictide.store import filesystem
from topictide.store.output import Output


def stories_checkpoint(output: Output) -> str:
    return f"{output.checkpoints}/stories"


def has_checkpoint(output: Output) -> bool:
    return _last_batch(output, "offsets") >= 0


def is_mid_batch(output: Output) -> bool:
    """Whether Spark has begun a batch that it has not recorded as finished, and so may read again."""
    return _last_batch(output, "offsets") > _last_batch(output, "commits")


def oldest_version_needed(output: Output) -> int:
    """The version of `documents` that the query would start from if its last batch were run again."""
    offsets = filesystem.read_bytes(
        f"{stories_checkpoint(output)}/offsets/{_last_batch(output, 'commits') - 1}"
    )
    if offsets is None:
        return output.table("documents").mark("sorted_at")
    return json.loads(offsets.splitlines()[-1])["reservoirVersion"] - 1


def awaiting_stories(output: Output) -> int:
    """The number of stored documents that the stories have not reached."""
    done = output.table("story_documents").mark("arrival")
    waiting = output.table("documents").snapshot().overlapping("arrival", done + 1)
    partly = waiting.overlapping("arrival", high=done)
    return waiting.rows - partly.dataset().count_rows(pc.field("arrival") <= done)


def _last_batch(output: Output, log: str) -> int:
    names = (entry.base_name for entry in filesystem.listing(f"{stories_checkpoint(output)}/{log}"))
    return max((int(name) for name in names if name.isdigit()), default=-1)
