"""AFTER-Streams on vectors: the loop of Algorithm 3.1."""

from typing import Any, NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.stories.compiled import step
from topictide.stories.contracts import ENDED, MERGED, NONE, Clustering
from topictide.stories.lifetime import advance, has_lapsed
from topictide.stories.vectors.story import Rules, absorb, admit, attract, density, found, squared_distance
from topictide.stories.vectors.survey import RECENT, Survey, observe
from topictide.stories.vectors.zones import (
    NEAR,
    claim,
    compatible,
    contribution,
    reach,
    residual,
    robust_weight,
    scale_of,
)

PRUNE_EVERY = 32
RETIRED = -1  # in `last`: the story is of vectors of another length, and ends with the next document


class Stories(NamedTuple):
    records: np.ndarray
    centroids: np.ndarray


class Neighbours(NamedTuple):
    """The stories near the current vector. Arrays have room for every slot."""

    slots: np.ndarray
    distances: np.ndarray
    reaches: np.ndarray


@step
def _lapsed(story: Any, clock: Any, rules: Rules) -> bool:
    """Whether a story has been silent for too long in event time."""
    return story.last == RETIRED or has_lapsed(
        clock, story.first_seen, story.last_seen, story.members, rules.patience
    )


@step
def _look_around(
    stories: Stories,
    top: int,
    vector: np.ndarray,
    clock: Any,
    scales: Any,
    rules: Rules,
    near: Neighbours,
) -> tuple[int, float, bool]:
    """Line 3. Returns the number of neighbours, the least residual, and whether a story has lapsed."""
    count, nearest, lapsed = 0, np.inf, False
    for slot in range(top):
        story = stories.records[slot]
        if not story.members:
            continue
        if _lapsed(story, clock, rules):
            lapsed = True
            continue
        distance = squared_distance(vector, stories.centroids[slot])
        nearest = min(nearest, residual(story, distance))
        near.slots[count], near.distances[count] = slot, distance
        near.reaches[count] = reach(story, distance, scales, rules)
        count += near.reaches[count] <= NEAR
    return count, nearest if nearest < np.inf else 0.0, lapsed


@step
def _choose(
    records: np.ndarray, near: Neighbours, count: int, now: int, scales: Any, rules: Rules
) -> tuple[int, int]:
    """Which neighbour takes the vector, as an index into `near`, and the slot of the largest other."""
    winner, best = NONE, -np.inf
    for at in range(count):
        if near.reaches[at] <= 1.0:
            strength = claim(records[near.slots[at]], near.distances[at], now, scales, rules)
            if strength > best:
                winner, best = at, strength
    runner_up, size = NONE, 0
    for at in range(count):
        if at != winner and records[near.slots[at]].members > size:
            runner_up, size = near.slots[at], records[near.slots[at]].members
    return winner, runner_up


@step
def _update(
    stories: Stories,
    near: Neighbours,
    count: int,
    winner: int,
    vector: np.ndarray,
    now: int,
    time: int,
    scales: Any,
    rules: Rules,
) -> None:
    """Lines 12 to 20. Every zone that holds the vector moves to it, so that pieces of one cluster meet.

    Only the winner counts it as a member, and under the cosine rules only the winner moves.
    """
    for at in range(count):
        if at == winner or (near.reaches[at] <= 1.0 and not rules.cosine):
            story = stories.records[near.slots[at]]
            weight, spread = contribution(story, near.distances[at], scales, rules)
            if at == winner:
                story.weight = density(story, now, rules)
            attract(story, stories.centroids[near.slots[at]], vector, weight, spread, rules)
            if at == winner:
                scale = scale_of(story, scales, rules)
                admit(story, weight, residual(story, near.distances[at]), scale, now, time)


@step
def _log(events: np.ndarray, logged: int, position: int, kind: int, slot: int, other: int) -> int:
    events[logged, 0], events[logged, 1], events[logged, 2], events[logged, 3] = position, kind, slot, other
    return logged + 1


@step
def _merge(stories: Stories, slot: int, other: int, now: int, scales: Any, rules: Rules) -> int:
    """Lines 23 to 27 for one pair. Returns the slot that remains, the larger story's, or NONE if both do."""
    records, centroids = stories
    distance = squared_distance(centroids[slot], centroids[other])
    if not compatible(records[slot], records[other], distance, now, scales, rules):
        return NONE
    if (records[other].members, -records[other].born) > (records[slot].members, -records[slot].born):
        slot, other = other, slot
    absorb(records[slot], centroids[slot], records[other], centroids[other], now, rules)
    return slot


@step
def _weakest(records: np.ndarray, now: int, rules: Rules) -> int:
    weakest, least = 0, np.inf
    for slot in range(len(records)):
        if density(records[slot], now, rules) < least:
            weakest, least = slot, density(records[slot], now, rules)
    return weakest


@kernel
def cluster(
    vectors: np.ndarray,
    times: np.ndarray,
    stories: Stories,
    survey: Survey,
    clock: Any,
    rules: Rules,
    out: Clustering,
) -> int:
    """Fill `out` and return the number of events. One slot must be free, and one is left free."""
    records, centroids = stories
    near = Neighbours(np.empty(len(records), np.int64), np.empty(len(records)), np.empty(len(records)))
    top, live, logged = 0, 0, 0
    for slot in range(len(records)):
        if records[slot].members:
            top, live = slot + 1, live + 1
    for position, vector in enumerate(vectors):
        time, now = times[position], survey.scales[0].seen
        advance(clock, time)
        scales = observe(survey, vector, rules)
        count, nearest, lapsed = _look_around(stories, top, vector, clock, scales, rules, near)
        survey.nearest[now % RECENT] = nearest
        winner, out.runner_up[position] = _choose(records, near, count, now, scales, rules)
        if winner == NONE:
            slot = 0
            while records[slot].members:
                slot += 1
            found(records[slot], centroids[slot], vector, now, time)
            out.weight[position], top, live = 1.0, max(top, slot + 1), live + 1
        else:
            slot = near.slots[winner]
            out.weight[position] = robust_weight(records[slot], near.distances[winner], scales, rules)
            _update(stories, near, count, winner, vector, now, time, scales, rules)
        out.slot[position], out.density[position] = slot, records[slot].weight
        out.scale[position] = scale_of(records[slot], scales, rules)

        for at in range(count if winner != NONE else 0):
            other = near.slots[at]
            kept = NONE if at == winner else _merge(stories, slot, other, now, scales, rules)
            if kept != NONE:
                logged = _log(out.events, logged, position, MERGED, slot + other - kept, kept)
                slot, live = kept, live - 1

        pruning = now % PRUNE_EVERY == 0  # lines 28 to 33
        for slot in range(top if pruning or lapsed else 0):
            story = records[slot]
            weak = (
                pruning
                and now - story.born > rules.maturity
                and density(story, now, rules) < rules.min_density
            )
            if story.members and (weak or _lapsed(story, clock, rules)):
                story.members, live = 0, live - 1
                logged = _log(out.events, logged, position, ENDED, slot, NONE)
        if live == len(records):
            slot = _weakest(records, now, rules)
            records[slot].members, live = 0, live - 1
            logged = _log(out.events, logged, position, ENDED, slot, NONE)
    return logged
