"""TRACER (thesis 2.1.10.2, Algorithm 4.5): regression lines of a story's behaviour, and its milestones.

Each story has regression windows of its own, counted in members and closed only between timestamps. A window
gives one point on each of three lines: the logarithms of weight gained per unit of event time, of scale, and
of density, their quotient. A line is kept as running sums, which extend 2.25 and 2.26 to many windows.
"""

import math

import numpy as np

from topictide.stories.compiled import small_step, step

PROFILES = ("stable", "rising", "falling")
STABLE, RISING, FALLING = range(3)
WEIGHT, SCALE, DENSITY = range(3)
TRACE = np.dtype(
    [
        ("opened", np.int64),  # the open window
        ("members", np.float64),
        ("weight", np.float64),
        ("scale", np.float64),
        ("points", np.float64),  # the lines, over x = 0, 1, ...
        ("sum_y", np.float64, 3),
        ("sum_xy", np.float64, 3),
        ("sum_yy", np.float64, 3),
        ("pace", np.float64),  # members per microsecond in the last window
        ("profile", np.int64),
    ]
)
SURPRISE = 3.5  # standard errors between a line and a point that it does not fit
CONFIDENCE = 2.6  # standard errors in half of a slope's 99% interval
LEAST_CHANGE = math.log(1.5)  # anything smaller is no news, however certain
OVERDUE = 6  # times its expected length, after which a window is closed with what it has


@small_step
def window_length(size: int, shortest: int) -> int:
    """Δ_Reg. It grows with the story, so that a very busy one is not judged every few seconds."""
    return max(shortest, min(size // 16, 64 * shortest))


@step
def start_trace(trace: np.void, time: int) -> None:
    trace["opened"], trace["profile"], trace["points"], trace["pace"] = time, STABLE, 0, 0
    trace["members"] = trace["weight"] = trace["scale"] = 0


@small_step
def observe(trace: np.void, weight: float, scale: float) -> None:
    trace["members"] += 1
    trace["weight"] += weight
    trace["scale"] += scale


@step
def _fit(trace: np.void, line: int, least_variance: float) -> tuple[float, float, float, float]:
    """A line's forecast for the next window and its slope, each followed by its standard error."""
    points = trace["points"]
    mean_x, mean_y = (points - 1) / 2, trace["sum_y"][line] / points
    if points < 3:
        return mean_y, math.sqrt(least_variance * (1 + 1 / points)), 0.0, math.inf
    spread = points * (points * points - 1) / 12
    slope = (trace["sum_xy"][line] - points * mean_x * mean_y) / spread
    residual = trace["sum_yy"][line] - points * mean_y * mean_y - slope * slope * spread
    variance = max(residual / (points - 2), least_variance)
    ahead = points - mean_x
    error = math.sqrt(variance * (1 + 1 / points + ahead * ahead / spread))
    return mean_y + slope * ahead, error, slope, math.sqrt(variance / spread)


@step
def _extend(trace: np.void, point: tuple[float, float, float]) -> None:
    for line in range(3):
        if trace["points"] == 0:
            trace["sum_y"][line] = trace["sum_xy"][line] = trace["sum_yy"][line] = 0
        trace["sum_y"][line] += point[line]
        trace["sum_xy"][line] += trace["points"] * point[line]
        trace["sum_yy"][line] += point[line] * point[line]
    trace["points"] += 1


@step
def _direction(change: float, error: float) -> int:
    if abs(change) <= max(error, LEAST_CHANGE):
        return STABLE
    return RISING if change > 0 else FALLING


@step
def close_window(trace: np.void, time: int) -> bool:
    """Test the lines against the open window, which has members and ends at `time`. True at a milestone."""
    members, elapsed = trace["members"], float(time) - float(trace["opened"])
    weight, scale = math.log(trace["weight"] / elapsed), math.log(trace["scale"] / members)
    point = (weight, scale, weight - scale)
    noise = 1 / members  # the variance of the logarithm of a Poisson count
    milestone, profile = False, STABLE
    if trace["points"] > 0:
        for line in range(3):
            forecast, error, _, _ = _fit(trace, line, noise)
            jump = _direction(point[line] - forecast, SURPRISE * error)
            milestone |= jump != STABLE
            if line == WEIGHT:
                profile = jump
    if milestone:
        trace["points"] = 0
    _extend(trace, point)
    if trace["points"] >= 3:
        _, _, slope, error = _fit(trace, WEIGHT, noise)
        profile = _direction(slope * trace["points"], CONFIDENCE * error * trace["points"])
    elif trace["points"] == 2:
        profile = trace["profile"]  # too soon to tell that the jump is over
    trace["profile"], trace["pace"], trace["opened"] = profile, members / elapsed, time
    trace["members"] = trace["weight"] = trace["scale"] = 0
    return milestone


@step
def has_stalled(trace: np.void, time: int, length: int, patience: float) -> bool:
    """Whether the open window is long overdue. If so the story is falling, and its lines start again."""
    elapsed = float(time) - float(trace["opened"])
    expected = trace["pace"] * elapsed
    if elapsed < patience or expected < OVERDUE * max(length / 2, trace["members"]):
        return False
    start_trace(trace, time)
    trace["profile"] = FALLING
    return True


@step
def merge_traces(kept: np.void, absorbed: np.void) -> None:
    """The larger story's lines and profile go on, lifted by the other's pace: a merge is not a burst."""
    if kept["pace"] == 0 or absorbed["pace"] == 0:
        return
    lift, points = math.log1p(absorbed["pace"] / kept["pace"]), kept["points"]
    for line in (WEIGHT, DENSITY):
        kept["sum_yy"][line] += lift * (2 * kept["sum_y"][line] + points * lift)
        kept["sum_xy"][line] += lift * points * (points - 1) / 2
        kept["sum_y"][line] += lift * points
    kept["pace"] += absorbed["pace"]
