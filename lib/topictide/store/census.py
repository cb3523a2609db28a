"""Which windows the documents fill, and which of them have changed since their topics were made."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.store.files import Snapshot
from topictide.store.output import Output

KEY_COLUMNS = ("feed", "window_start")


class Key(NamedTuple):
    start: int
    feed: str


class Contents(NamedTuple):
    documents: int
    arrival: int  # the latest


def census(documents: Snapshot, filter: pc.Expression | None = None) -> dict[Key, Contents]:
    found: dict[Key, Contents] = {}
    for batch in documents.batches([*KEY_COLUMNS, "arrival"], filter):
        counted = pa.table(batch).group_by(KEY_COLUMNS).aggregate([("arrival", "count"), ("arrival", "max")])
        for key, (count, arrival) in _by_key(counted, "arrival_count", "arrival_max").items():
            before = found.get(key, Contents(0, 0))
            found[key] = Contents(before.documents + count, max(before.arrival, arrival))
    return found


def computed(windows: Snapshot) -> dict[Key, Contents]:
    """What each window held when its topics were made."""
    return _by_key(windows.read([*KEY_COLUMNS, "documents", "arrival"]), "documents", "arrival")


def stale_windows(output: Output, documents: Snapshot, recount: bool = False) -> dict[Key, int]:
    """The windows with documents that their topics have not seen, and their sizes.

    With `recount`, also those that have lost documents, which takes a scan of them all.
    """
    windows = output.table("windows")
    seen = windows.mark("arrival")
    new = census(documents.overlapping("arrival", seen + 1), pc.field("arrival") > seen)
    if not new and not recount:
        return {}
    known, nothing = computed(windows.snapshot()), Contents(0, 0)
    stale = [key for key in new if new[key].arrival > known.get(key, nothing).arrival]
    now = new if not seen and not recount else census(documents if recount else covering(documents, stale))
    if recount:
        stale += [key for key in known if known[key].documents != now.get(key, nothing).documents]
    return {key: now.get(key, nothing).documents for key in sorted(stale)}


def covering(table: Snapshot, keys: Sequence[Key]) -> Snapshot:
    """The files that may hold rows of these windows."""
    starts = np.array(sorted({key.start for key in keys}), np.int64)

    def holds_one(low: int, high: int) -> bool:
        return bool(np.searchsorted(starts, low) < np.searchsorted(starts, high, side="right"))

    anything = (np.iinfo(np.int64).min, np.iinfo(np.int64).max)
    return table.of([file for file in table.files if holds_one(*file.ranges.get("window_start", anything))])


def key_positions(rows: pa.Table, keys: Sequence[Key]) -> pa.ChunkedArray:
    """Where each row's window stands in `keys`; null if it is not there."""

    def joined(starts: pa.Array, feeds: pa.Array) -> pa.Array:
        return pc.binary_join_element_wise(starts.cast(pa.int64()).cast(pa.string()), feeds, " ")

    starts, feeds = zip(*keys, strict=True)
    return pc.index_in(joined(rows["window_start"], rows["feed"]), joined(pa.array(starts), pa.array(feeds)))


def _by_key(table: pa.Table, count: str, arrival: str) -> dict[Key, Contents]:
    keys = map(Key, table["window_start"].cast(pa.int64()).to_pylist(), table["feed"].to_pylist())
    return dict(zip(keys, map(Contents, table[count].to_pylist(), table[arrival].to_pylist()), strict=True))
