"""The outlier and merge tests (sections 3.2.2 and 3.2.3), by Euclidean distance and by cosine."""

import math
from typing import Any

from topictide.stories.compiled import step
from topictide.stories.vectors.story import Rules, density, evidence
from topictide.stories.vectors.survey import LEAST_SCALE

NEAR = 2.0
KAPPA = 0.5  # κ of equation 3.3. With more, a story's scale swells over its neighbours.
PRIOR_WEIGHT = 20.0  # σ₀ counts as this many members
LEAST_SHARE = 0.3  # of σ₀², so that a burst of copies does not shrink a story to a point
HOLLOW = 1.2  # the most that undoing the robust weights' bias may add to the plain scale
STARVED = 8.0  # mean gaps without a member
OWN_PEAK = 0.8  # the log of the factor by which a story must stand above a heavier one's slope


@step
def scale_of(story: Any, scales: Any, rules: Rules) -> float:
    """σ²."""
    if rules.cosine:
        return max(story.spread, 1e-6)
    # A hollow story, as when a cluster is parting, has no near members for robust weights to favour.
    spread = min(story.spread, HOLLOW * story.plain_spread)
    blended = (PRIOR_WEIGHT * scales.initial + evidence(story) * spread) / (PRIOR_WEIGHT + evidence(story))
    return max(blended, LEAST_SHARE * scales.initial, LEAST_SCALE)


@step
def _zone(scales: Any, rules: Rules) -> float:
    """The Chebyshev bound on d² / σ², which for a member has mean 1 and variance 2 / d."""
    return 1.0 + rules.outlier_bound * math.sqrt(2.0 / scales.dimension)


@step
def residual(story: Any, distance: float) -> float:
    """A squared distance, less the part that is the centroid's own error."""
    return distance * story.members / (story.members + 1.0)


@step
def _similarity(square: float, other_square: float, distance: float, background: float) -> float:
    """The cosine of two vectors, once the direction that the whole feed shares is taken from both."""
    dot = (square + other_square - distance) / 2.0 - background
    least = 0.01 * (1.0 - background)
    return dot / math.sqrt(max(square - background, least) * max(other_square - background, least))


@step
def reach(story: Any, distance: float, scales: Any, rules: Rules) -> float:
    """How far out in a story's zone a vector lies: up to 1 it is no outlier, and up to NEAR it is near."""
    if rules.cosine:
        similarity = _similarity(story.square, 1.0, distance, scales.background)
        return 1.0 + 4.0 * (1.0 - similarity / rules.min_similarity)
    needed = residual(story, distance) / _zone(scales, rules)
    outward = math.sqrt(needed / scale_of(story, scales, rules))
    return min(outward, NEAR) if needed <= story.widest else outward  # a story shrinks as soon as it splits


@step
def robust_weight(story: Any, distance: float, scales: Any, rules: Rules) -> float:
    """w of equation 3.3; under the cosine rules, the similarity."""
    if rules.cosine:
        return min(_similarity(story.square, 1.0, distance, scales.background), 1.0)
    return max(math.exp(-residual(story, distance) / (KAPPA * scale_of(story, scales, rules))), 1e-12)


@step
def contribution(story: Any, distance: float, scales: Any, rules: Rules) -> tuple[float, float]:
    """A vector's weight, scaled to average 1 over members, and its estimate of σ².

    Robust weights favour near members. On a Gaussian they shrink σ² by a known factor, which is undone here.
    """
    if rules.cosine:
        return 1.0, residual(story, distance)
    shrinkage = 1.0 + 2.0 / (KAPPA * scales.dimension)
    weight = robust_weight(story, distance, scales, rules) * shrinkage ** (scales.dimension / 2.0)
    return weight, residual(story, distance) * shrinkage


@step
def claim(story: Any, distance: float, now: int, scales: Any, rules: Rules) -> float:
    """What decides between stories: the log of a story's density at this distance, or the similarity."""
    if rules.cosine:
        return _similarity(story.square, 1.0, distance, scales.background)
    scale = scale_of(story, scales, rules)
    return math.log(density(story, now, rules) + 1e-300) - scales.dimension / 2.0 * (
        distance / scale + math.log(scale)
    )


@step
def compatible(story: Any, other: Any, distance: float, now: int, scales: Any, rules: Rules) -> bool:
    """Equation 3.21, with room for the error of young centroids. `story` has just gained a member."""
    if rules.cosine:
        least = rules.merge_similarity if other.members > 1 else rules.min_similarity
        return _similarity(story.square, other.square, distance, scales.background) >= least
    scale, other_scale, zone = (
        scale_of(story, scales, rules),
        scale_of(other, scales, rules),
        _zone(scales, rules),
    )
    bound = max(rules.merge_bound**2, zone * (1.0 / story.members + 1.0 / other.members))
    if distance <= bound * min(scale, other_scale):
        return True
    if story.weight > other.weight:  # is the other only a bump on this one's slope?
        slope = claim(story, distance, now, scales, rules)
        return distance <= zone * scale and claim(other, 0.0, now, scales, rules) < slope + OWN_PEAK
    # Or has this one, born at the front of a moving cluster, taken all the other's members?
    gaps_of_silence = (now - other.last) * other.members / (other.last - other.born + 1.0)
    return distance <= zone * other_scale and other.members > story.members and gaps_of_silence > STARVED
