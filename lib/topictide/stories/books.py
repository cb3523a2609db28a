"""The ledger's records, and the loop that keeps them."""

from typing import NamedTuple

import numpy as np

from topictide.stories.compiled import integer, loop, small_step, step
from topictide.stories.contracts import (
    BORN,
    ENDED,
    KIND,
    MERGED,
    MILESTONE,
    NONE,
    OTHER,
    POSITION,
    SPLIT,
    STORY,
    Clustering,
)
from topictide.stories.lifetime import DAY
from topictide.stories.recurring import is_recurring, note_member, start_habit
from topictide.stories.tracer import (
    close_window,
    has_stalled,
    merge_traces,
    observe,
    start_trace,
    window_length,
)

STATES = ("live", "merged", "ended")
IS_LIVE, IS_MERGED, IS_ENDED = map(integer, range(3))
SIZE = 4  # a fifth column of the event log: the story's size then

_FACTS = [
    *((name, np.int64) for name in ("number", "size", "born", "last_seen", "scored")),
    *((name, np.float64) for name in ("density", "sentiment")),  # sentiment is a sum over `scored` members
]
ENTRY = np.dtype([*_FACTS, *((name, np.int64) for name in ("parent", "votes", "reported"))])
SNAPSHOT = np.dtype(
    [*_FACTS, *((name, np.int64) for name in ("position", "slot", "state", "into", "profile", "recurring"))]
)
TOTALS = np.dtype([(name, np.int64) for name in ("stories", "documents", "swept", "slots")])

FIRST_MEMBERS = 10  # who decide whether a story is a split
SWEEP_EVERY = DAY // 4


class Books(NamedTuple):
    entries: np.ndarray  # ENTRY by slot; size 0 marks a free one
    traces: np.ndarray  # TRACE by slot
    habits: np.ndarray  # HABIT by slot
    totals: np.ndarray  # one TOTALS


class Journal(NamedTuple):
    events: np.ndarray
    snapshots: np.ndarray
    lengths: np.ndarray  # of the two above


class Members(NamedTuple):
    arrival: np.ndarray
    time: np.ndarray
    clock: np.ndarray
    sentiment: np.ndarray  # NaN if unknown
    openings: np.ndarray


def blank_journal(room: int) -> Journal:
    return Journal(np.empty((room, 5), np.int64), np.empty(room, SNAPSHOT), np.zeros(2, np.int64))


@small_step
def _log(books: Books, journal: Journal, kind: int, entry: np.void, other: int) -> None:
    event = journal.events[journal.lengths[0]]
    event[POSITION], event[KIND] = books.totals[0]["documents"] - 1, kind
    event[STORY], event[OTHER], event[SIZE] = entry["number"], other, entry["size"]
    journal.lengths[0] += 1


@step
def _snapshot(books: Books, journal: Journal, slot: int, state: int, into: int) -> None:
    entry, row = books.entries[slot], journal.snapshots[journal.lengths[1]]
    row["number"], row["size"], row["density"] = entry["number"], entry["size"], entry["density"]
    row["born"], row["last_seen"] = entry["born"], entry["last_seen"]
    row["sentiment"], row["scored"] = entry["sentiment"], entry["scored"]
    row["position"], row["slot"], row["state"], row["into"] = (
        books.totals[0]["documents"] - 1,
        slot,
        state,
        into,
    )
    row["profile"], row["recurring"] = books.traces[slot]["profile"], is_recurring(books.habits[slot])
    entry["reported"] = entry["size"]
    journal.lengths[1] += 1


@small_step
def _found(books: Books, slot: int, members: Members, position: int) -> None:
    entry, totals = books.entries[slot], books.totals[0]
    totals["stories"] += 1
    totals["slots"] = max(totals["slots"], slot + 1)
    entry["number"] = totals["stories"]
    entry["born"] = entry["last_seen"] = members.time[position]
    entry["parent"] = entry["votes"] = entry["reported"] = entry["scored"] = 0
    entry["sentiment"] = 0
    start_trace(books.traces[slot], members.clock[position])
    start_habit(books.habits[slot], members.clock[position])


@step
def _is_split(entry: np.void, runner_up: np.void) -> bool:
    """Count a first member's vote for the older story that would have taken it; True once half agree."""
    if runner_up["size"] < FIRST_MEMBERS or runner_up["number"] > entry["number"]:
        return False
    if entry["votes"] == 0:
        entry["parent"] = runner_up["number"]
    entry["votes"] += 1 if entry["parent"] == runner_up["number"] else -1
    return 2 * entry["votes"] >= FIRST_MEMBERS


@step
def _absorb(books: Books, slot: int, into: int) -> None:
    kept, absorbed = books.entries[into], books.entries[slot]
    kept["size"] += absorbed["size"]
    kept["sentiment"] += absorbed["sentiment"]
    kept["scored"] += absorbed["scored"]
    kept["born"] = min(kept["born"], absorbed["born"])
    kept["last_seen"] = max(kept["last_seen"], absorbed["last_seen"])
    merge_traces(books.traces[into], books.traces[slot])


@small_step
def _join(
    books: Books, clustering: Clustering, members: Members, position: int, window: int, journal: Journal
) -> None:
    slot, runner_up = clustering.slot[position], clustering.runner_up[position]
    entry, trace, now = books.entries[slot], books.traces[slot], members.clock[position]
    entry["size"] += 1
    if entry["size"] == 1:
        _found(books, slot, members, position)
        _log(books, journal, BORN, entry, NONE)
    elif now > max(entry["last_seen"], trace["opened"]) and trace["members"] >= window_length(
        entry["size"], window
    ):
        profile = trace["profile"]
        milestone = close_window(trace, now)
        if milestone:
            _log(books, journal, MILESTONE, entry, NONE)
        if milestone or trace["profile"] != profile:
            entry["reported"] = 0
    observe(trace, clustering.weight[position], clustering.scale[position])
    note_member(books.habits[slot], members.openings[position], now)
    entry["last_seen"] = max(entry["last_seen"], members.time[position])
    entry["density"] = clustering.density[position]
    if not np.isnan(members.sentiment[position]):
        entry["sentiment"] += members.sentiment[position]
        entry["scored"] += 1
    undecided = entry["size"] <= FIRST_MEMBERS and 2 * entry["votes"] < FIRST_MEMBERS
    if undecided and runner_up != NONE and _is_split(entry, books.entries[runner_up]):
        _log(books, journal, SPLIT, entry, entry["parent"])


@step
def _close(books: Books, event: np.ndarray, journal: Journal) -> None:
    slot, into = event[STORY], event[OTHER]
    if event[KIND] == MERGED:
        _log(books, journal, MERGED, books.entries[slot], books.entries[into]["number"])
        _snapshot(books, journal, slot, IS_MERGED, into)
        _absorb(books, slot, into)
    else:
        _log(books, journal, ENDED, books.entries[slot], NONE)
        _snapshot(books, journal, slot, IS_ENDED, NONE)
    books.entries[slot]["size"] = 0


@step
def _sweep(books: Books, now: int, window: int, journal: Journal) -> None:
    """A story that has all but stopped closes no window by itself."""
    books.totals[0]["swept"] = now
    for slot in range(books.totals[0]["slots"]):
        entry = books.entries[slot]
        if entry["size"] > window and has_stalled(
            books.traces[slot], now, window_length(entry["size"], window), DAY / 2
        ):
            _log(books, journal, MILESTONE, entry, NONE)
            _snapshot(books, journal, slot, IS_LIVE, NONE)


@loop
def replay(
    books: Books, clustering: Clustering, members: Members, window: int, journal: Journal, story: np.ndarray
) -> None:
    entries, totals, next_event = books.entries, books.totals[0], 0
    for position in range(len(story)):
        slot, now = clustering.slot[position], members.clock[position]
        totals["documents"] += 1
        _join(books, clustering, members, position, window, journal)
        story[position] = entries[slot]["number"]
        while next_event < len(clustering.events) and clustering.events[next_event, POSITION] == position:
            event = clustering.events[next_event]
            _close(books, event, journal)
            if event[KIND] == MERGED and event[STORY] == slot:
                slot = event[OTHER]
            next_event += 1
        if totals["documents"] == 1 or now - totals["swept"] >= SWEEP_EVERY:
            _sweep(books, now, window, journal)
        # A row at each fifth of growth lets one long batch answer for the times within it.
        if entries[slot]["size"] >= max(3, 1.2 * entries[slot]["reported"]):
            _snapshot(books, journal, slot, IS_LIVE, NONE)


@loop
def report_changes(books: Books, journal: Journal) -> None:
    for slot in range(books.totals[0]["slots"]):
        if books.entries[slot]["size"] > books.entries[slot]["reported"]:
            _snapshot(books, journal, slot, IS_LIVE, NONE)
