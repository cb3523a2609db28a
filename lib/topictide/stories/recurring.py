"""Telling a recurring column from news: day after day, its documents open with the same word."""

import numpy as np

from topictide.stories.compiled import small_step
from topictide.stories.lifetime import DAY
from topictide.text.tokens import Tokens

PLACES = 2  # "Your Monday Briefing" is fixed in its second term only
HABIT = np.dtype(
    [
        ("opening", np.int64, PLACES),
        ("lead", np.int64, PLACES),
        ("members", np.int64),
        ("days", np.int64),
        ("day", np.int64),
    ]
)
FEWEST_DAYS = 7
ISSUES_A_DAY = 3  # more is a running story, unless it goes on for months
MONTHS = 90  # days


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
def start_habit(habit: np.void) -> None:
    habit["members"] = habit["days"] = 0
    for place in range(PLACES):
        habit["lead"][place] = 0


@small_step
def note_opening(habit: np.void, opening: np.ndarray, time: int) -> None:
    habit["days"] += habit["members"] == 0 or time // DAY != habit["day"]
    habit["day"] = time // DAY
    habit["members"] += 1
    for place in range(PLACES):
        if opening[place]:
            leader, lead = habit["opening"][place], habit["lead"][place]
            habit["opening"][place], habit["lead"][place] = vote(leader, lead, opening[place], np.int64(1))


@small_step
def is_recurring(habit: np.void) -> bool:
    days, members = habit["days"], habit["members"]
    regular = days >= MONTHS or (days >= FEWEST_DAYS and members <= ISSUES_A_DAY * days)
    return regular and 4 * max(habit["lead"][0], habit["lead"][1]) > members
