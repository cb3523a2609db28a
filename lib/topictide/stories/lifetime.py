"""How long a story lasts without a new member, in event time.

One rule serves feeds dated by the second, the day or the year, because it measures in the feed's own tick:
the usual gap between its distinct timestamps.
"""

import math

import numpy as np

from topictide.stories.compiled import step

DAY = 86_400_000_000
CLOCK = np.dtype(
    [
        ("now", np.int64),
        ("readings", np.int64),
        ("log_tick", np.float64),
        ("unit", np.float64),  # a day, or the tick if that is longer
        ("step", np.float64),  # the last gap
    ]
)
TICK_MEMORY = 32  # steps of the clock
GAPS_OF_SILENCE = 12  # a steady story is silent for this many of its mean gaps once in 160,000
SHORTEST, FIRST, LONGEST = 0.5, 2.5, 8.0  # lifetimes, in multiples of the patience


@step
def advance(clock: np.void, time: int) -> None:
    """Move a CLOCK record on. The tick is a geometric mean, which one long silence hardly moves."""
    if clock["readings"] and time <= clock["now"]:
        return
    if clock["readings"]:
        clock["step"] = max(float(time) - float(clock["now"]), 1.0)
        clock["log_tick"] += (math.log(clock["step"]) - clock["log_tick"]) / min(
            clock["readings"], TICK_MEMORY
        )
    clock["now"], clock["unit"] = time, max(float(DAY), math.exp(clock["log_tick"]))
    clock["readings"] += 1


@step
def has_lapsed(clock: np.void, first_seen: int, last_seen: int, members: int, patience: float) -> bool:
    """Whether a story, or the whole feed, has been silent too long. Members soon outweigh the first guess."""
    wait, silence = patience * clock["unit"], float(clock["now"]) - float(last_seen)
    if silence <= SHORTEST * wait:
        return False
    gap = (FIRST * wait / GAPS_OF_SILENCE + float(last_seen) - float(first_seen)) / members
    return clock["step"] > wait or silence > min(GAPS_OF_SILENCE * gap, LONGEST * wait)
