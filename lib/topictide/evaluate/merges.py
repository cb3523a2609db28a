"""Which story a document is in once all merges are followed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def resolve_merges(story_ids: pa.Array | pa.ChunkedArray, events: pa.Table) -> pa.ChunkedArray:
    """The story that each id finally merged into, or the id itself. Nulls stay null.

    `events` has the `story_id`, `kind` and `other_story_id` of `story_events`, in any order.
    """
    story_ids = pa.chunked_array(story_ids if isinstance(story_ids, pa.ChunkedArray) else [story_ids])
    merges = events.filter(pc.equal(events["kind"], "merged"))
    if not len(merges):
        return story_ids
    absorbed, absorbers = merges["story_id"].combine_chunks(), merges["other_story_id"]

    following = pc.index_in(absorbers, value_set=absorbed).fill_null(-1).to_numpy()
    last = np.where(following < 0, np.arange(len(merges)), following)
    for _ in range(len(merges).bit_length()):  # each round doubles the length of chain followed
        last = last[last]
    survivors = absorbers.take(last).take(pc.index_in(story_ids, value_set=absorbed))
    return pc.coalesce(survivors, story_ids)
