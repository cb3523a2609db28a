"""The life of each story, whatever clustered it: its number, size, genealogy, milestones and snapshots."""

import numpy as np

from topictide.stories.books import ENTRY, TOTALS, Books, Members, blank_journal, replay, report_changes
from topictide.stories.contracts import (
    Arrays,
    Clustering,
)
from topictide.stories.recurring import HABIT
from topictide.stories.settings import StorySettings
from topictide.stories.tracer import (
    TRACE,
)


class Ledger:
    def __init__(self, settings: StorySettings) -> None:
        slots = settings.max_stories
        self._books = Books(
            np.zeros(slots, ENTRY), np.zeros(slots, TRACE), np.zeros(slots, HABIT), np.zeros(1, TOTALS)
        )
        self._window = settings.regression_window

    @property
    def documents(self) -> int:
        return int(self._books.totals["documents"][0])

    @property
    def live_stories(self) -> int:
        return int(np.count_nonzero(self._books.entries["size"]))

    def record(self, clustering: Clustering, members: Members) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each document's story, the event log and snapshots. Positions count all the feed's members."""
        count = len(clustering.slot)
        # A document can found a story, or split one and close its window; a closed window allows one stall.
        room = 3 * count + len(clustering.events) + len(self._books.entries)
        journal, story = blank_journal(room), np.empty(count, np.int64)
        replay(self._books, clustering, members, self._window, journal, story)
        return story, journal.events[: journal.lengths[0]], journal.snapshots[: journal.lengths[1]]

    def report_changes(self) -> np.ndarray:
        """A snapshot of each story that has changed since its last."""
        journal = blank_journal(len(self._books.entries))
        report_changes(self._books, journal)
        return journal.snapshots[: journal.lengths[1]]

    def drop(self, numbers: np.ndarray) -> np.ndarray:
        """Let stories go with no event. Gives the slots of those that were live."""
        entries = self._books.entries
        slots = np.flatnonzero((entries["size"] > 0) & np.isin(entries["number"], numbers))
        entries["size"][slots] = 0
        return slots

    def to_arrays(self) -> Arrays:
        live = np.flatnonzero(self._books.entries["size"])
        by_slot = {name: getattr(self._books, name).take(live) for name in Books._fields[:-1]}
        return {"live": live, "totals": self._books.totals, **by_slot}

    def restore(self, arrays: Arrays) -> None:
        for name in Books._fields[:-1]:
            getattr(self._books, name).put(arrays["live"], arrays[name])
        self._books.totals[:] = arrays["totals"]
