"""AFTER-Streams (thesis Algorithm 3.1) for text. With constant forgetting it is RINO-Streams."""

import math

import numpy as np

from topictide.stories.centroids import Overlaps, add_term, probe, rescale, truncate
from topictide.stories.compiled import flag, integer, loop, small_step, step
from topictide.stories.contracts import ENDED, KIND, MERGED, NONE, OTHER, POSITION, STORY, Clustering
from topictide.stories.lifetime import advance
from topictide.stories.matching import Model, choose, find_partner, is_over
from topictide.stories.weighting import Vectors
from topictide.stories.zones import Rules, joining_bar, reach

INITIAL_SCALE, LEAST_SCALE = 0.75, 0.05  # σ₀², and a floor so that copies do not collapse it
SCALE_MEMORY, GAP_MEMORY = 32, 10  # members
CONTENT_MEMORY = 400  # mean gaps in which a story's content fades by a factor of e
INFANT = 3  # members at most


@step
def _release(model: Model, slot: int) -> None:
    truncate(model.centroids, slot, integer(0))
    model.stories[slot]["members"] = 0
    model.vacancies[model.progress[0]["vacant"]] = slot
    model.progress[0]["vacant"] += 1


@loop
def release_all(model: Model, slots: np.ndarray) -> None:
    for slot in slots:
        _release(model, slot)


@step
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


@step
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


@small_step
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


@step
def _settle(model: Model, slot: int, rules: Rules) -> None:
    """Bring up to date what follows from a story's new members."""
    story = model.stories[slot]
    if story["boost"] > 1000:
        rescale(model.centroids, slot, 1 / story["boost"])
        story["boost"] = 1
    story["reach"] = reach(story, model.clock[0]["unit"], rules)
    story["bar"] = joining_bar(story, rules)


@step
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
    kept["last"], kept["last_seen"] = (
        max(kept["last"], absorbed["last"]),
        max(kept["last_seen"], absorbed["last_seen"]),
    )
    _settle(model, into, rules)


@step
def _review(
    model: Model, slot: int, overlaps: Overlaps, rules: Rules, position: int, events: np.ndarray
) -> None:
    """Merge while there is a compatible story. The larger keeps its slot, and so its id."""
    while True:
        other = find_partner(model, slot, overlaps, rules, flag(False))
        if other == NONE:
            break
        if model.stories[other]["members"] >= model.stories[slot]["members"]:
            slot, other = other, slot
        _merge(model, other, slot, rules)
        _retire(model, other, slot, position, events)
    members = model.stories[slot]["members"]
    model.stories[slot]["review_at"] = members + min(max(members // 2, 1), 32)


@small_step
def _hear_again(
    model: Model, slot: int, overlaps: Overlaps, rules: Rules, position: int, events: np.ndarray
) -> None:
    """At the end of its grace period, a story that has not grown may join one that has, meanwhile."""
    story = model.stories[slot]
    if 0 < story["members"] <= INFANT and story["born"] == model.progress[0]["documents"] - len(model.recent):
        home = find_partner(model, slot, overlaps, rules, flag(True))
        if home != NONE:
            _merge(model, slot, home, rules)
            _retire(model, slot, home, position, events)


@step
def _end_lapsed(model: Model, rules: Rules, position: int, events: np.ndarray) -> None:
    model.progress[0]["swept"] = model.clock[0]["now"]
    for slot in range(model.progress[0]["slots"]):
        if model.stories[slot]["members"] and is_over(model, slot, rules):
            _retire(model, slot, integer(NONE), position, events)


@small_step
def _presence(story: np.void, now: int) -> float:
    return story["weight"] / (now - story["last"] + 1)


@step
def _make_room(model: Model, position: int, events: np.ndarray) -> None:
    """End the faintest stories, an eighth at most: those below the mean, and below their mean, and so on."""
    faint, now = model.vacancies, model.progress[0]["documents"]  # the list is empty, and they will fill it
    count, most = len(faint), max(len(faint) // 8, 1)
    for slot in range(count):
        faint[slot] = slot
    while count > most:
        total, kept = 0.0, 0
        for slot in faint[:count]:
            total += _presence(model.stories[slot], now)
        for at in range(count):
            if _presence(model.stories[faint[at]], now) < total / count:
                faint[kept] = faint[at]
                kept += 1
        count = kept if 0 < kept < count else most  # else they are all equal
    for slot in faint[:count]:
        _retire(model, slot, integer(NONE), position, events)


@loop
def cluster(
    model: Model, vectors: Vectors, times: np.ndarray, overlaps: Overlaps, rules: Rules, out: Clustering
) -> None:
    progress, clock, sweep_every = model.progress[0], model.clock[0], min(rules.patience, 1) / 2
    for position in range(len(times)):
        start, end, met = vectors.offsets[position], vectors.offsets[position + 1], integer(0)
        progress["documents"] += 1
        advance(clock, times[position])
        for at in range(start, end):
            met = probe(model.centroids, vectors.terms[at], vectors.weights[at], overlaps, met)
        slot, cosine, out.runner_up[position] = choose(model, overlaps, met, rules)
        if slot == NONE:
            slot, weight = _found_story(model, rules), 1.0
        else:
            weight = _adapt(model.stories[slot], cosine, progress["documents"], rules)
        story = model.stories[slot]
        for at in range(start, end):
            add_term(model.centroids, slot, vectors.terms[at], story["boost"] * weight * vectors.weights[at])
        story["last"], story["last_seen"] = progress["documents"], clock["now"]
        story["members"] += 1
        story["terms"] += end - start
        story["weight"] += weight
        _settle(model, slot, rules)
        out.slot[position], out.weight[position], out.scale[position] = slot, weight, story["scale"]
        out.density[position] = story["weight"] / story["scale"]
        if story["members"] >= story["review_at"]:
            _review(model, slot, overlaps, rules, position, out.events)
        turn = progress["documents"] % len(model.recent)
        _hear_again(model, model.recent[turn], overlaps, rules, position, out.events)
        model.recent[turn] = slot
        if progress["documents"] == 1 or clock["now"] - progress["swept"] >= sweep_every * clock["unit"]:
            _end_lapsed(model, rules, position, out.events)
        if progress["slots"] == len(model.stories) and not progress["vacant"]:
            _make_room(model, position, out.events)
