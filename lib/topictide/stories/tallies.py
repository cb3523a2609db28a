"""Each story's heaviest items, such as words or links, in bounded room."""

from typing import NamedTuple

import numpy as np

from topictide.stories.books import IS_LIVE, IS_MERGED
from topictide.stories.compiled import loop, small_step, step
from topictide.stories.contracts import NONE
from topictide.stories.recurring import vote

# `word` and `follower` are running majority votes (Boyer-Moore): the usual spelling, and the usual next term.
ITEM = np.dtype(
    [
        ("source", np.int64),  # the arrival of the one document that has it, or NONE if several do
        ("weight", np.float32),
        *((name, np.int32) for name in ("count", "word", "word_votes", "follower", "follower_votes")),
    ]
)
FADE = 0.002  # the share of its weight that an item loses at a pruning, for each rank


class Tally(NamedTuple):
    size: np.ndarray  # items in use, by slot
    terms: np.ndarray  # [slot, place]; apart from the items, to be searched quickly
    items: np.ndarray  # [slot, place]


class Mentions(NamedTuple):
    """What a batch's documents hold; document i has the entries offsets[i]:offsets[i + 1]."""

    offsets: np.ndarray
    terms: np.ndarray
    words: np.ndarray
    adjacent: np.ndarray
    weights: np.ndarray  # by term


class Leaders(NamedTuple):
    """The heaviest items at each snapshot, heaviest first."""

    size: np.ndarray
    terms: np.ndarray  # [snapshot, rank]
    words: np.ndarray
    followers: np.ndarray  # the term that usually comes next, or NONE


def no_tally(slots: int, width: int) -> Tally:
    return Tally(
        np.zeros(slots, np.int32), np.empty((slots, width), np.int32), np.empty((slots, width), ITEM)
    )


def follow(
    tally: Tally, mentions: Mentions, slots: np.ndarray, arrivals: np.ndarray, snapshots: np.ndarray, top: int
) -> Leaders:
    """Count each document into its slot. The final snapshots tell when slots merge or are freed."""
    shape = (len(snapshots), top)
    leaders = Leaders(np.zeros(len(snapshots), np.int32), *(np.empty(shape, np.int32) for _ in range(3)))
    _follow(tally, mentions, slots, arrivals, snapshots, leaders, np.empty(tally.terms.shape[1], np.int64))
    return leaders


@step
def _rank(items: np.ndarray, size: int, top: int, order: np.ndarray) -> int:
    """Fill `order` with the places of the `top` heaviest items; of equals, the earlier first."""
    ranked = 0
    for place in range(size):
        weight = items[place]["weight"]
        if ranked == top and weight <= items[order[top - 1]]["weight"]:
            continue
        rank = min(ranked, top - 1)
        while rank > 0 and items[order[rank - 1]]["weight"] < weight:
            order[rank] = order[rank - 1]
            rank -= 1
        order[rank] = place
        ranked = min(ranked + 1, top)
    return ranked


@step
def _prune(tally: Tally, slot: int, order: np.ndarray) -> None:
    """Keep the heavier half, faded by rank.

    The leaders remember most of the story. The rest forget fast, so a newcomer can get in, and then climbs
    past every item that is less frequent.
    """
    terms, items, keep = tally.terms[slot], tally.items[slot], len(order) // 2
    _rank(items, len(order), keep, order)
    for rank in range(keep):
        items[order[rank]]["weight"] *= -(1 - FADE * (rank + 1))  # the sign marks it as kept
    kept = 0
    for place in range(len(order)):
        if items[place]["weight"] < 0:
            terms[kept], items[kept] = terms[place], items[place]
            items[kept]["weight"] *= -1
            kept += 1
    tally.size[slot] = kept


@small_step
def _item(tally: Tally, slot: int, term: int, source: int, order: np.ndarray) -> np.void:
    """The slot's item for a term, new if need be."""
    terms, found = tally.terms[slot], np.int32(0)
    for place in range(tally.size[slot]):  # no early exit, so that it is vectorised
        found |= np.int32(place + 1) if terms[place] == term else np.int32(0)
    if found:
        item = tally.items[slot, found - 1]
        if item["source"] != source:
            item["source"] = NONE
        return item
    if tally.size[slot] == len(terms):
        _prune(tally, slot, order)
    terms[tally.size[slot]] = term
    item = tally.items[slot, tally.size[slot]]
    item["source"], item["weight"] = source, 0
    item["count"] = item["word_votes"] = item["follower_votes"] = 0
    tally.size[slot] += 1
    return item


@small_step
def _count(
    tally: Tally, slot: int, mentions: Mentions, document: int, source: int, order: np.ndarray
) -> None:
    start, end = mentions.offsets[document], mentions.offsets[document + 1]
    share = 1 / np.sqrt(max(end - start, 8))  # a long document does not drown the others
    for at in range(start, end):
        item = _item(tally, slot, mentions.terms[at], source, order)
        follower = mentions.terms[at + 1] if at + 1 < end and mentions.adjacent[at + 1] else NONE
        item["weight"] += share * mentions.weights[mentions.terms[at]]
        item["count"] += 1
        item["word"], item["word_votes"] = vote(item["word"], item["word_votes"], mentions.words[at], 1)
        item["follower"], item["follower_votes"] = vote(item["follower"], item["follower_votes"], follower, 1)


@step
def _pour(tally: Tally, slot: int, into: int, order: np.ndarray) -> None:
    for place in range(tally.size[slot]):
        poured = tally.items[slot, place]
        item = _item(tally, into, tally.terms[slot, place], poured["source"], order)
        item["weight"] += poured["weight"]
        item["count"] += poured["count"]
        item["word"], item["word_votes"] = vote(
            item["word"], item["word_votes"], poured["word"], poured["word_votes"]
        )
        item["follower"], item["follower_votes"] = vote(
            item["follower"], item["follower_votes"], poured["follower"], poured["follower_votes"]
        )


@step
def _report(tally: Tally, slot: int, leaders: Leaders, row: int, order: np.ndarray) -> None:
    leaders.size[row] = _rank(tally.items[slot], tally.size[slot], leaders.terms.shape[1], order)
    for rank in range(leaders.size[row]):
        item = tally.items[slot, order[rank]]
        leaders.terms[row, rank], leaders.words[row, rank] = tally.terms[slot, order[rank]], item["word"]
        leaders.followers[row, rank] = (
            item["follower"] if 8 * item["follower_votes"] > item["count"] else NONE
        )


@loop
def _follow(
    tally: Tally,
    mentions: Mentions,
    slots: np.ndarray,
    arrivals: np.ndarray,
    snapshots: np.ndarray,
    leaders: Leaders,
    order: np.ndarray,
) -> None:
    row = 0
    for document in range(len(slots)):
        _count(tally, slots[document], mentions, document, arrivals[document], order)
        while row < len(snapshots) and snapshots[row]["position"] == document:
            snapshot = snapshots[row]
            _report(tally, snapshot["slot"], leaders, row, order)
            if snapshot["state"] == IS_MERGED:
                _pour(tally, snapshot["slot"], snapshot["into"], order)
            if snapshot["state"] != IS_LIVE:
                tally.size[snapshot["slot"]] = 0
            row += 1
