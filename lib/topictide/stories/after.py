"""AFTER-Streams (thesis Algorithm 3.1) for text. With constant forgetting it is RINO-Streams."""

import math
from typing import NamedTuple

import numpy as np

from topictide.jit import kernel
from topictide.stories.centroids import (
    Centroids,
    Overlaps,
    add_term,
    damped,
    probe,
    rescale,
    sort_terms,
    truncate,
)
from topictide.stories.contracts import ENDED, KIND, MERGED, NONE, OTHER, POSITION, STORY, Clustering
from topictide.stories.lifetime import advance, has_lapsed
from topictide.stories.weighting import Vectors
from topictide.stories.zones import (
    Rules,
    attraction,
    evidence,
    joining_bar,
    joining_margin,
    least_margin_evidence,
    length_credit,
    merging_margin,
    stands_out,
)

# `slots` have been used at some time, and `vacant` of them are free again. `logged` counts this run's events.
PROGRESS = np.dtype([(name, np.int64) for name in ("documents", "slots", "vacant", "swept", "logged")])
INITIAL_SCALE, LEAST_SCALE = 0.75, 0.05  # σ₀², and a floor so that copies do not collapse it
SCALE_MEMORY, GAP_MEMORY = 32, 10  # members
CONTENT_MEMORY = 200  # mean gaps in which a story's content fades by a factor of e
NEARLY = 0.8  # the margin from which a story nearly took a document
MERGE_TERMS = 30  # a story looks for its like by this many


class Model(NamedTuple):
    stories: np.ndarray  # STORY by slot; no members marks a free one
    vacancies: np.ndarray
    progress: np.ndarray  # one PROGRESS
    clock: np.ndarray  # one CLOCK
    centroids: Centroids


@kernel
def _release(model: Model, slot: int) -> None:
    truncate(model.centroids, slot, 0)
    model.stories[slot]["members"] = 0
    model.vacancies[model.progress[0]["vacant"]] = slot
    model.progress[0]["vacant"] += 1


@kernel
def release_all(model: Model, slots: np.ndarray) -> None:
    for slot in slots:
        _release(model, slot)


@kernel
def _retire(model: Model, slot: int, into: int, position: int, events: np.ndarray) -> None:
    event = events[model.progress[0]["logged"]]
    event[POSITION], event[KIND], event[STORY], event[OTHER] = (
        position,
        ENDED if into == NONE else MERGED,
        slot,
        into,
    )
    model.progress[0]["logged"] += 1
    _release(model, slot)


@kernel
def _is_over(model: Model, slot: int, rules: Rules) -> bool:
    story = model.stories[slot]
    return has_lapsed(
        model.clock[0], story["first_seen"], story["last_seen"], story["members"], rules.patience
    )


@kernel
def _choose(model: Model, overlaps: Overlaps, met: int, terms: int, rules: Rules) -> tuple[int, int]:
    """The story that takes a document and the runner-up, either of which may be NONE. Ties go to the lower slot."""
    now, credit = model.progress[0]["documents"], length_credit(terms)
    best, second = (0.0, NONE), (0.0, NONE)
    for at in range(met):
        slot = np.int64(overlaps.slots[at])
        story = model.stories[slot]
        found = credit * evidence(overlaps.dot[slot], overlaps.largest[slot]) * story["inverse_length"]
        if found < NEARLY * least_margin_evidence(story):
            continue
        margin = joining_margin(story, found, now)
        if margin < NEARLY or _is_over(model, slot, rules):
            continue
        bid = (attraction(story, margin), slot)
        passes = margin >= 1 and stands_out(story, overlaps.dot[slot] * story["inverse_length"], now, rules)
        if passes and _outbids(bid, best):
            best, bid = bid, best
        if _outbids(bid, second):
            second = bid
    return best[1], second[1]


@kernel
def _outbids(bid: tuple[float, int], other: tuple[float, int]) -> bool:
    return bid[0] > other[0] or (bid[0] == other[0] and bid[1] < other[1])


@kernel
def _note_background(stories: np.ndarray, overlaps: Overlaps, met: int, chosen: int) -> None:
    """Also clears the overlaps."""
    for at in range(met):
        slot = np.uint32(overlaps.slots[at])
        story = stories[slot]
        cosine = overlaps.dot[slot] * story["inverse_length"] * (np.int64(slot) != chosen)
        story["background"] += cosine
        story["background_square"] += cosine * cosine
        overlaps.dot[slot] = overlaps.largest[slot] = 0


@kernel
def _found_story(model: Model, rules: Rules) -> int:
    progress = model.progress[0]
    if progress["vacant"]:
        progress["vacant"] -= 1
        slot = model.vacancies[progress["vacant"]]
    else:
        slot = progress["slots"]
        progress["slots"] += 1
    story, now = model.stories[slot], progress["documents"]
    story["born"] = story["last"] = now
    story["first_seen"], story["review_at"] = model.clock[0]["now"], 2
    story["scale"], story["boost"] = INITIAL_SCALE, 1
    story["gap"] = min(rules.temporal_scale, now) if rules.adaptive else rules.temporal_scale
    story["weight"] = story["terms"] = story["background"] = story["background_square"] = 0
    return slot


@kernel
def _adapt(story: np.void, cosine: float, now: int, rules: Rules) -> float:
    """Fade a story and move its scales (3.12, 3.13) toward a new member. Gives the robust weight (3.3).

    The scales are plain running means: weighted by the robust weights, as printed, they collapse.
    """
    weight, idle = math.exp(-(1 - cosine) / (2 * story["scale"])), now - story["last"]
    members = story["members"] + 1
    story["scale"] = max(
        story["scale"] + (1 - cosine - story["scale"]) / min(members, SCALE_MEMORY), LEAST_SCALE
    )
    if rules.adaptive:
        story["gap"] += (idle - story["gap"]) / min(members, GAP_MEMORY)
    kept = math.exp(-min(idle / (CONTENT_MEMORY * story["gap"] if rules.adaptive else story["gap"]), 3.0))
    story["weight"] *= kept
    story["boost"] /= kept
    return weight


@kernel
def _settle(model: Model, slot: int, rules: Rules) -> None:
    """Bring up to date what follows from a story's new members."""
    story = model.stories[slot]
    if story["boost"] > 1000:
        rescale(model.centroids, slot, 1 / story["boost"])
        story["boost"] = 1
    story["last"], story["last_seen"] = model.progress[0]["documents"], model.clock[0]["now"]
    story["inverse_length"] = 1 / math.sqrt(model.centroids.square[slot])
    story["bar"] = joining_bar(story, rules)


@kernel
def _compatible(model: Model, slot: int, overlaps: Overlaps, rules: Rules) -> int:
    """The story that best passes the merge test with this one, or NONE."""
    centroids, story, met, best = model.centroids, model.stories[slot], 0, (1.0, NONE)
    sort_terms(centroids, slot)
    for place in range(min(centroids.size[slot], MERGE_TERMS)):
        value = damped(centroids.sums[slot, place]) * story["inverse_length"]
        met = probe(centroids, centroids.terms[slot, place], value, overlaps, met)
    for at in range(met):
        other = np.int64(overlaps.slots[at])
        found = (
            evidence(overlaps.dot[other], overlaps.largest[other]) * model.stories[other]["inverse_length"]
        )
        overlaps.dot[other] = overlaps.largest[other] = 0
        if other != slot and found > 0.4 * rules.merge_similarity:
            bid = (
                merging_margin(story, model.stories[other], found, model.progress[0]["documents"], rules),
                other,
            )
            if _outbids(bid, best) and not _is_over(model, other, rules):
                best = bid
    return best[1]


@kernel
def _merge(model: Model, slot: int, into: int, rules: Rules) -> None:
    """Equations 3.22 to 3.24, except that paces add up."""
    centroids, kept, absorbed = model.centroids, model.stories[into], model.stories[slot]
    for place in range(centroids.size[slot]):
        amount = centroids.sums[slot, place] * kept["boost"] / absorbed["boost"]
        add_term(centroids, into, centroids.terms[slot, place], amount)
    kept["weight"] += absorbed["weight"]
    kept["scale"] += (absorbed["scale"] - kept["scale"]) * absorbed["weight"] / kept["weight"]
    if rules.adaptive:
        idle = model.progress[0]["documents"] - absorbed["last"]
        kept["gap"] = max(1 / (1 / kept["gap"] + 1 / (absorbed["gap"] + idle)), 1.0)
    kept["members"] += absorbed["members"]
    kept["terms"] += absorbed["terms"]
    kept["first_seen"] = min(kept["first_seen"], absorbed["first_seen"])
    _settle(model, into, rules)


@kernel
def _review(
    model: Model, slot: int, overlaps: Overlaps, rules: Rules, position: int, events: np.ndarray
) -> None:
    """Merge while there is a compatible story. The larger keeps its slot, and so its id."""
    while True:
        other = _compatible(model, slot, overlaps, rules)
        if other == NONE:
            break
        if model.stories[other]["members"] >= model.stories[slot]["members"]:
            slot, other = other, slot
        _merge(model, other, slot, rules)
        _retire(model, other, slot, position, events)
    members = model.stories[slot]["members"]
    model.stories[slot]["review_at"] = members + min(max(members // 4, 1), 32)


@kernel
def _prune(model: Model, rules: Rules, position: int, events: np.ndarray) -> None:
    """End the stories that have lapsed and, when no slot is free, the faintest sixteenth."""
    progress, clock, stories = model.progress[0], model.clock[0], model.stories
    if (
        progress["documents"] == 1
        or clock["now"] - progress["swept"] >= clock["unit"] * min(rules.patience, 1) / 2
    ):
        progress["swept"] = clock["now"]
        for slot in range(progress["slots"]):
            if stories[slot]["members"] and _is_over(model, slot, rules):
                _retire(model, slot, NONE, position, events)
    if progress["slots"] == len(stories) and not progress["vacant"]:
        presence = np.empty(len(stories))
        for slot in range(len(stories)):
            presence[slot] = stories[slot]["weight"] / (progress["documents"] - stories[slot]["last"] + 1)
        limit = np.partition(presence, len(stories) // 16)[len(stories) // 16]
        for slot in range(len(stories)):
            if presence[slot] < limit or (presence[slot] == limit and not progress["vacant"]):
                _retire(model, slot, NONE, position, events)


@kernel
def cluster(
    model: Model, vectors: Vectors, times: np.ndarray, overlaps: Overlaps, rules: Rules, out: Clustering
) -> None:
    progress = model.progress[0]
    for position in range(len(times)):
        start, end, met = vectors.offsets[position], vectors.offsets[position + 1], 0
        progress["documents"] += 1
        advance(model.clock[0], times[position])
        for at in range(start, end):
            met = probe(model.centroids, vectors.terms[at], vectors.weights[at], overlaps, met)
        slot, out.runner_up[position] = _choose(model, overlaps, met, end - start, rules)
        cosine = 1.0 if slot == NONE else min(overlaps.dot[slot] * model.stories[slot]["inverse_length"], 1.0)
        _note_background(model.stories, overlaps, met, slot)
        if slot == NONE:
            slot, weight = _found_story(model, rules), 1.0
        else:
            weight = _adapt(model.stories[slot], cosine, progress["documents"], rules)
        story = model.stories[slot]
        for at in range(start, end):
            add_term(model.centroids, slot, vectors.terms[at], story["boost"] * weight * vectors.weights[at])
        story["members"] += 1
        story["terms"] += end - start
        story["weight"] += weight
        _settle(model, slot, rules)
        out.slot[position], out.weight[position], out.scale[position] = slot, weight, story["scale"]
        out.density[position] = story["weight"] / story["scale"]
        if story["members"] >= story["review_at"]:
            _review(model, slot, overlaps, rules, position, out.events)
        _prune(model, rules, position, out.events)
