"""Telling a recurring column from news: it has a fixed title, or comes as evenly as a timetable."""

import numpy as np

from topictide.stories.compiled import integer, small_step
from topictide.stories.lifetime import DAY
from topictide.text.tokens import Tokens

PLACES = 2  # "Your Monday Briefing" is fixed in its second term only
HABIT = np.dtype(
    [
        ("opening", np.int64, PLACES),
        ("lead", np.int64, PLACES),
        *((name, np.int64) for name in ("members", "days", "first_day", "day", "this_week", "last_week")),
        ("jolts", np.float64),  # the sum of the squared changes in members from week to week
    ]
)
FEWEST_DAYS = 7
ISSUES_A_DAY = 3  # more is a running story, unless it goes on for months
MONTHS = 140  # days
EVEN = 0.15  # news comes in waves: its week-to-week variance beyond chance, over the squared mean, is higher


def openings(tokens: Tokens) -> np.ndarray:
    """The hashes of each document's first terms, and 0 where it has none."""
    at = tokens.offsets[:-1, None] + np.arange(PLACES)
    present = at < tokens.offsets[1:, None]
    found = np.zeros(at.shape, np.int64)
    found[present] = tokens.hashes.view(np.int64)[tokens.terms[at[present]]]
    return found


@small_step
def vote(leader: int, lead: int, choice: int, votes: int) -> tuple[int, int]:
    """A running majority vote (Boyer-Moore): the new leader, and its lead over all the others together."""
    if lead > 0 and leader == choice:
        return leader, lead + votes
    return (leader, lead - votes) if lead >= max(votes, 1) else (choice, votes - lead)


@small_step
def start_habit(habit: np.void, time: int) -> None:
    habit["members"] = habit["days"] = habit["this_week"] = habit["last_week"] = habit["jolts"] = 0
    habit["first_day"] = habit["day"] = time // DAY
    for place in range(PLACES):
        habit["lead"][place] = 0


@small_step
def note_member(habit: np.void, opening: np.ndarray, time: int) -> None:
    habit["days"] += habit["members"] == 0 or time // DAY != habit["day"]
    for _ in range(min(time // DAY // 7 - habit["day"] // 7, 2)):  # further empty weeks change nothing
        habit["last_week"], habit["this_week"] = habit["this_week"], 0
        habit["jolts"] += float(habit["last_week"]) ** 2
    habit["jolts"] += 2 * (habit["this_week"] - habit["last_week"]) + 1
    habit["this_week"] += 1
    habit["day"] = time // DAY
    habit["members"] += 1
    for place in range(PLACES):
        if opening[place]:
            leader, lead = habit["opening"][place], habit["lead"][place]
            habit["opening"][place], habit["lead"][place] = vote(leader, lead, opening[place], integer(1))


@small_step
def is_recurring(habit: np.void) -> bool:
    days, members = habit["days"], habit["members"]
    regular = days >= MONTHS or (days >= FEWEST_DAYS and members <= ISSUES_A_DAY * days)
    if regular and 4 * max(habit["lead"][0], habit["lead"][1]) > members:
        return True
    weeks = habit["day"] // 7 - habit["first_day"] // 7 + 1
    mean = members / weeks
    excess = habit["jolts"] / (2 * weeks) - mean
    return 7 * weeks >= MONTHS and mean >= 3 and excess < EVEN * mean * mean
