"""The three rules of section 7.3."""

import pyarrow as pa

from topictide.topics import schemas
from topictide.topics.garbage import DAY, collect
from topictide.topics.settings import GarbageSettings


def hidden(topics, links=(), closed_day=100, **settings):
    """`topics` maps ids to (day, specificity, mark), in windows of one day."""
    rows = [
        {
            "topic_id": name,
            "window_start": day * DAY,
            "window_end": (day + 1) * DAY,
            "specificity": score,
            "mark": mark,
        }
        for name, (day, score, mark) in topics.items()
    ]
    ties = [{"from_topic_id": older, "to_topic_id": newer} for older, newer in links]
    tables = pa.Table.from_pylist(rows, schemas.TOPICS), pa.Table.from_pylist(ties, schemas.LINKS)
    return set(collect(*tables, closed_day * DAY, GarbageSettings(**settings)).to_pylist())


def test_a_marked_topic_waits_until_the_next_window_has_closed():
    topics = {"a": (0, 0.5, "discard"), "b": (1, 0.5, "high")}
    assert hidden(topics, closed_day=1) == set()
    assert hidden(topics, closed_day=2) == {"a"}
    assert hidden(topics, marked=False) == set()


def test_a_short_trend_goes_if_all_of_it_is_unspecific():
    topics = {"a": (0, -1, None), "b": (1, -1, None), "c": (0, 1, None), "d": (1, -1, None)}
    assert hidden(topics, ["ab", "cd"]) == {"a", "b"}


def test_a_short_trend_stays_while_it_may_still_grow():
    assert hidden({"a": (0, -1, None), "b": (1, -1, None)}, ["ab"], closed_day=2) == set()


def test_an_old_unspecific_topic_goes_unless_a_long_trend_needs_it():
    topics = {
        "a": (0, -1, None),
        "b": (1, -1, None),
        "c": (2, -1, None),
        "d": (0, 1, None),
        "e": (1, -1, None),
    }
    assert hidden(topics, ["ab", "bc", "de"], closed_day=1000) == {"e"}


def test_nothing_to_collect():
    assert hidden({}) == set()
    assert hidden({"a": (0, 1, "high")}, ["za"], closed_day=1000) == set()
