"""The tasks of the topics job. Each reads its windows from the tables' files and writes new files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.config import Config
from topictide.runs import positions_by_value
from topictide.store.census import KEY_COLUMNS, Key, covering, key_positions
from topictide.store.files import DataFile, Snapshot
from topictide.store.schemas import WINDOWS
from topictide.windows import Calendar

Written = dict[str, list[DataFile]]

# topictide.topics is imported where it is used, so that a driver with large windows need not load numba.


@dataclass(frozen=True)
class WindowTasks:
    config: Config
    calendar: Calendar
    targets: dict[str, Snapshot]

    def discover(self, item: tuple[Snapshot, Sequence[Key]]) -> Written:
        from topictide.topics.window import discover

        return self._write(
            [
                self._rows(key, documents, discover(self._window(key), documents, self.config))
                for key, documents in _read(*item, ["id", "timestamp", "text", "arrival"]).items()
            ]
        )

    def share_out(self, shares: int, item: tuple[Snapshot, Sequence[Key]]) -> Iterator[tuple[int, Any]]:
        """One large window's keywords, once for each task that will match a share of them."""
        from topictide.topics.window import prepare

        for key, documents in _read(*item, ["id", "timestamp", "text", "arrival"]).items():
            prepared = prepare(documents, self.config)
            yield from ((share, (key, documents.select(["arrival"]), prepared)) for share in range(shares))

    def match(self, shares: int, group: tuple[int, list[Any]]) -> tuple[int, Any]:
        from topictide.topics.window import match

        share, [window] = group
        return 0, (share, match(window[-1], self.config, share, shares), None if share else window)

    def finish(self, group: tuple[int, list[Any]]) -> Written:
        from topictide.topics.window import finish

        _, pairs, windows = zip(*sorted(group[1], key=lambda matched: matched[0]), strict=True)
        key, arrivals, prepared = windows[0]
        return self._write(
            [self._rows(key, arrivals, finish(self._window(key), prepared, list(pairs), self.config))]
        )

    def assimilate(self, item: tuple[Snapshot, Sequence[Key]]) -> Written:
        from topictide.topics.assimilation import assimilate

        windows, keys = item
        sides = neighbours(keys, self.calendar)
        wanted = sorted({*keys, *(side for pair in sides for side in pair)})
        summaries = {
            key: rows["summary"][0].as_py() for key, rows in _read(windows, wanted, ["summary"]).items()
        }
        results = [
            assimilate(summaries.get(before), summaries[key], summaries.get(after), self.config)
            for key, (before, after) in zip(keys, sides, strict=True)
        ]
        return self._write([{"topics": topics, "links": links} for topics, links in results])

    def _window(self, key: Key) -> Any:
        from topictide.topics.window import Window

        return Window(key.feed, key.start, int(self.calendar.bounds([key.start]).ends[0]))

    def _rows(self, key: Key, documents: pa.Table, found: Any) -> dict[str, pa.Table]:
        record = [key.feed, key.start, len(documents), pc.max(documents["arrival"]).as_py(), found.summary]
        return {
            "clusters": found.clusters,
            "topic_documents": found.topic_documents,
            "windows": pa.table([[value] for value in record], schema=WINDOWS),
        }

    def _write(self, results: list[dict[str, pa.Table]]) -> Written:
        names = results[0] if results else ()
        return {
            name: self.targets[name].write(pa.concat_tables(each[name] for each in results)) for name in names
        }


def neighbours(keys: Sequence[Key], calendar: Calendar) -> list[tuple[Key, Key]]:
    starts = np.array([key.start for key in keys], np.int64)
    sides = zip(
        keys, calendar.bounds(starts - 1).starts.tolist(), calendar.bounds(starts).ends.tolist(), strict=True
    )
    return [(Key(before, key.feed), Key(after, key.feed)) for key, before, after in sides]


def _read(table: Snapshot, keys: Sequence[Key], columns: list[str]) -> dict[Key, pa.Table]:
    """The rows of each of these windows that has any."""
    starts = pa.array({key.start for key in keys}, TIMESTAMP)
    wanted = pc.field("window_start").isin(starts) & pc.field("feed").isin({key.feed for key in keys})
    rows = covering(table, keys).read([*KEY_COLUMNS, *columns], wanted)
    position = pc.fill_null(key_positions(rows, keys), -1).to_numpy()
    rows = rows.select(columns).combine_chunks()
    return {keys[at]: rows.take(own) for at, own in positions_by_value(position) if at >= 0}
