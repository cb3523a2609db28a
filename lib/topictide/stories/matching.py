"""Which story takes a document, merges with a story, or adopts an infant. Ties go to the lower slot."""

from typing import NamedTuple

import numpy as np

from topictide.stories.centroids import Centroids, Overlaps, damped, probe, sort_terms
from topictide.stories.compiled import integer, small_step, step
from topictide.stories.contracts import NONE
from topictide.stories.lifetime import has_lapsed
from topictide.stories.zones import (
    LEAST_REMOTENESS,
    Rules,
    attraction,
    evidence,
    joining_margin,
    leniency,
    merging_bar,
    stands_out,
)

# `slots` have been used at some time, and `vacant` of them are free again. `logged` counts this run's events.
PROGRESS = np.dtype([(name, np.int64) for name in ("documents", "slots", "vacant", "swept", "logged")])
NEARLY = 0.8  # the margin from which a story nearly took a document
LEADING_TERMS = 32  # a story looks for its like by this many
ESTABLISHED = 8  # members, before a story adopts infants


class Model(NamedTuple):
    stories: np.ndarray  # STORY by slot; no members marks a free one
    vacancies: np.ndarray
    recent: np.ndarray  # a ring of the slots that the latest documents went to
    progress: np.ndarray  # one PROGRESS
    clock: np.ndarray  # one CLOCK
    centroids: Centroids


@small_step
def is_over(model: Model, slot: int, rules: Rules) -> bool:
    story = model.stories[slot]
    return has_lapsed(
        model.clock[0], story["first_seen"], story["last_seen"], story["members"], rules.patience
    )


@small_step
def _outbids(bid: tuple[float, int], other: tuple[float, int]) -> bool:
    return bid[0] > other[0] or (bid[0] == other[0] and bid[1] < other[1])


@small_step
def _shortlist(centroids: Centroids, overlaps: Overlaps, met: int, least: float) -> int:
    """List the stories met with more than this evidence, and count them. The many others are never read."""
    kept = 0
    for at in range(met):
        slot = overlaps.met[at]
        overlap = overlaps.sums[slot]
        found = evidence(overlap["dot"], overlap["largest"])
        if found * found > least * least * centroids.square[slot]:
            match, length = overlaps.matches[kept], np.sqrt(centroids.square[slot])
            match["slot"], match["cosine"], match["evidence"] = slot, overlap["dot"] / length, found / length
            kept += 1
        overlap["dot"] = overlap["largest"] = 0
    return kept


@small_step
def _note_background(story: np.void, cosine: float, count: float) -> None:
    story["background"] += count * cosine
    story["background_square"] += count * cosine * cosine


@small_step
def choose(model: Model, overlaps: Overlaps, met: int, rules: Rules) -> tuple[int, float, int]:
    """The story that takes the document just probed, their cosine, and the runner-up. Slots may be NONE."""
    now, best_cosine = model.progress[0]["documents"], 1.0
    best = second = (0.0, integer(NONE))
    least = NEARLY * LEAST_REMOTENESS * rules.min_similarity
    for match in overlaps.matches[: _shortlist(model.centroids, overlaps, met, least)]:
        slot, cosine = match["slot"], match["cosine"]
        story = model.stories[slot]
        margin = joining_margin(story, match["evidence"], now)
        if margin >= NEARLY and not is_over(model, slot, rules):
            bid = (attraction(story, margin), slot)
            if margin >= 1 and _outbids(bid, best) and stands_out(story, cosine, now, rules):
                best, bid, best_cosine = bid, best, cosine
            if _outbids(bid, second):
                second = bid
        _note_background(story, cosine, 1.0)
    if best[1] != NONE:
        _note_background(model.stories[best[1]], best_cosine, -1.0)
    return best[1], min(best_cosine, 1.0), second[1]


@step
def find_partner(model: Model, slot: int, overlaps: Overlaps, rules: Rules, adopting: bool) -> int:
    """The story that best passes the merge test with this one or, if `adopting`, would take it. Or NONE."""
    centroids, story, met = model.centroids, model.stories[slot], integer(0)
    sort_terms(centroids, slot)
    for place in range(min(centroids.size[slot], LEADING_TERMS)):
        value = damped(centroids.sums[slot, place]) / np.sqrt(centroids.square[slot])
        met = probe(centroids, centroids.terms[slot, place], value, overlaps, met)
    best, allowance = (1.0, integer(NONE)), leniency(story) if adopting else 1.0
    least = LEAST_REMOTENESS * rules.min_similarity / allowance if adopting else rules.merge_similarity / 3
    for match in overlaps.matches[: _shortlist(centroids, overlaps, met, least)]:
        candidate, found = match["slot"], match["evidence"]
        other, margin = model.stories[candidate], 0.0
        if not adopting:
            margin = found / merging_bar(story, other, rules)
        elif other["members"] >= ESTABLISHED:
            margin = joining_margin(other, allowance * found, model.progress[0]["documents"])
        if _outbids((margin, candidate), best) and candidate != slot and not is_over(model, candidate, rules):
            best = (margin, candidate)
    return best[1]
