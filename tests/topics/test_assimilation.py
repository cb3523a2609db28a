"""Specificity, links and marks."""

import msgspec
import numpy as np
import pyarrow as pa
import pytest

from topics.oracles import to_rows
from topics.planted import DEFAULTS, FEBRUARY, PUBLISHED, noise, story, summary
from topictide.errors import TopictideError
from topictide.topics.assimilation import assimilate
from topictide.topics.summary import Summary


def published_window(sets):
    """A summary of topics with these keyword sets. Its frequencies are those of Definition 3."""
    template = Summary.from_bytes(summary({"copy": ["ferry service"] * 3}, config=PUBLISHED)).topics
    table = pa.concat_tables([template] * len(sets))
    ids = pa.array([str(number) for number in range(len(sets))])
    table = table.set_column(table.column_names.index("topic_id"), "topic_id", ids)
    keywords = to_rows(sets)
    hashes = np.arange(keywords.width, dtype=np.uint64)
    return Summary(
        table, hashes, keywords.column_counts(), len(keywords.columns), keywords, keywords
    ).to_bytes()


def definition_3(topic, window, other):
    here, pooled = ([word for words in sets for word in words] for sets in (window, window + other))
    frequencies = [(here.count(word) / len(here), pooled.count(word) / len(pooled)) for word in topic]
    return sum((f - f_star) / np.sqrt(f_star) for f, f_star in frequencies)


# The first topic of each window is the one that is linked; the others set the frequencies.
FIGURE_7 = {
    "merge": ([{0, 1}, {7, 8}], [{0, 2}, {5, 6}], "high", "high"),
    "up": ([{0, 1}, {7, 8}], [{0, 2}, {1, 5}, {1, 6}, {0, 1}, {0, 9}], None, None),
    "down": ([{0, 2}, {1, 5}, {1, 6}, {0, 1}, {0, 9}], [{0, 1}, {7, 8}], None, None),
    "prune": ([{0, 1}], [{0, 1}], "discard", "discard"),
}


@pytest.mark.parametrize("kind", FIGURE_7)
def test_the_rules_of_figure_7(kind):
    old, new, old_mark, new_mark = FIGURE_7[kind]
    signs = (definition_3(new[0], new, old) > 0, definition_3(old[0], old, new) > 0)
    assert (
        signs
        == {"merge": (True, True), "up": (True, False), "down": (False, True), "prune": (False, False)}[kind]
    )

    before, after = published_window(old), published_window(new)
    topics, links = assimilate(before, after, None, PUBLISHED)
    (link,) = [row for row in links.to_pylist() if row["from_topic_id"] == row["to_topic_id"] == "0"]
    assert link["kind"] == kind
    assert link["similarity"] == pytest.approx(len(old[0] & new[0]) / len(old[0] | new[0]))
    assert len(links) == sum(bool(a & b) for a in old for b in new)
    assert topics["specificity"].to_pylist() == pytest.approx(
        [definition_3(topic, new, old) for topic in new]
    )
    assert topics["mark"][0].as_py() == new_mark
    if old_mark:
        assert assimilate(before, before, after, PUBLISHED)[0]["mark"][0].as_py() == old_mark


def test_a_new_topic_is_marked_high():
    topics, links = assimilate(published_window([{0, 1}]), published_window([{2, 3}]), None, PUBLISHED)
    assert (len(links), topics["mark"].to_pylist()) == (0, ["high"])


def by_keyword(topics):
    return {word: topic for topic in topics.to_pylist() for word in topic["keywords"]}


def test_links_follow_subjects_and_their_share():
    january = summary(
        {
            "a": story("chess", 30),
            "b": story("strike", 10),
            "c": story("vaccine", 40),
            "d": story("harvest", 20),
        }
    )
    later = {
        "a": story("chess", 30, 1),
        "b": story("strike", 40, 1),
        "c": story("vaccine", 10, 1),
        "e": story("volcano", 20),
    }
    topics, links = assimilate(january, summary(later, FEBRUARY), None, DEFAULTS)
    old, new = by_keyword(assimilate(None, january, None, DEFAULTS)[0]), by_keyword(topics)

    found = {(link["from_topic_id"], link["to_topic_id"]): link["kind"] for link in links.to_pylist()}
    expected = {"chess": "merge", "strike": "up", "vaccine": "down"}
    assert found == {(old[word]["topic_id"], new[word]["topic_id"]): kind for word, kind in expected.items()}
    assert links["window_start"].unique() == topics["window_start"].unique()
    assert new["vaccine"]["specificity"] < 0 < new["strike"]["specificity"] < new["volcano"]["specificity"]
    assert new["volcano"]["mark"] == "high"


def test_a_steady_subject_is_not_discarded():
    window = summary({"chess": story("chess", 30)})
    topics, links = assimilate(window, window, window, DEFAULTS)
    assert (links["kind"].to_pylist(), topics["mark"].to_pylist()) == (["merge"], ["high"])


def test_in_a_first_window_the_larger_topic_is_the_more_specific():
    window = summary({"chess": story("chess", 30), "strike": story("strike", 10), "noise": noise(20)})
    topics = by_keyword(assimilate(None, window, None, DEFAULTS)[0])
    assert topics["chess"]["specificity"] > topics["strike"]["specificity"] > 0


def test_a_summary_of_another_format_is_refused():
    with pytest.raises(TopictideError, match="format 99"):
        assimilate(None, msgspec.msgpack.encode([99]), None, DEFAULTS)
