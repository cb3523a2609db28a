from itertools import pairwise

import numpy as np
import pytest

from stories.query.feeds import SUBJECTS, Driver, storm_feed

TEXTS, LABELS = storm_feed(1500)
OURS = LABELS == "nadia"


def test_the_query_learns_its_subject_and_not_the_other_storm():
    driver = Driver(terms="Nadia")
    admitted = driver.feed(TEXTS)
    assert admitted[OURS].mean() > 0.9
    assert OURS[admitted].mean() > 0.97
    assert set(driver.terms[1:9]) == set(SUBJECTS["nadia"].lower().split())
    assert driver.rows[0]["terms"] == ["Nadia"]
    assert all(row["terms"][0] == "Nadia" and 0 < row["precision"] <= 1 for row in driver.rows[1:])


def test_without_reformulation_the_query_stays_as_given():
    driver = Driver(terms="nadia", reformulate=False)
    assert driver.feed(TEXTS, milestone=True).tolist() == ["Nadia" in text for text in TEXTS]
    assert [row["terms"] for row in driver.rows] == [["nadia"]]


def test_the_size_limit_holds():
    driver = Driver(terms="nadia", max_terms=3, relevant=("Dockers strike over wages",))
    driver.feed(TEXTS)
    assert max(len(row["terms"]) for row in driver.rows) == 1 + 3


def test_milestones_bring_revisions_forward():
    quiet, eventful = Driver(terms="nadia"), Driver(terms="nadia")
    few = [text for n, text in enumerate(TEXTS) if "Nadia" in text or n % 2] + storm_feed(600, ["cup"])[0]
    quiet.feed(few)
    eventful.feed(few, milestone=True)
    assert len(eventful.rows) > len(quiet.rows)


def test_learned_terms_go_once_the_subject_has_passed():
    driver = Driver(terms="nadia", memory=256)
    driver.feed(TEXTS)
    admitted = driver.feed([f"Portwell harbour ferry timetable w{n}" for n in range(2000)])
    assert admitted[0]
    assert not admitted[1000:].any()
    assert driver.terms == ["nadia"]


def test_copies_of_one_post_teach_nothing():
    driver = Driver(terms="nadia")
    driver.feed([f"RT @fan{n}: Nadia giveaway win phones" for n in range(300)])
    assert not driver.feed(["giveaway win phones"])[0]


def test_exclusions_beat_learned_terms():
    driver = Driver(terms="nadia", exclude="ferry")
    admitted = driver.feed(TEXTS)
    assert not any("ferry" in text for text in np.array(TEXTS)[admitted])
    assert all("ferry" not in row["terms"] for row in driver.rows)


def test_a_relevant_example_admits_its_like_from_the_start():
    texts = ["Insurers count claims on the coast", "Insurers merge", "A striker scores"]
    driver = Driver(terms="nadia", relevant=("Coast insurers expect record claims",))
    assert driver.feed(texts).tolist() == [True, False, False]


def test_an_irrelevant_example_keeps_its_terms_out():
    driver = Driver(terms="nadia", irrelevant=("Marina ferry",))
    driver.feed(TEXTS)
    assert "levee" in driver.terms
    assert not {"marina", "ferry"} & set(driver.terms)


def test_feedback_may_change_between_runs():
    driver = Driver(terms="nadia", relevant_ids=("3",))
    driver.feed(TEXTS[:500])
    assert "marina" in driver.terms
    driver.config = Driver(terms="nadia", irrelevant=("Marina",), irrelevant_ids=("501",)).config
    assert not driver.feed(["Nadia rages", "Nadia sings", *TEXTS[:200]])[1]
    assert "marina" not in driver.terms


def test_judged_ids_decide_their_documents_and_then_teach():
    driver = Driver(terms="nadia", relevant_ids=("1",), irrelevant_ids=("0",))
    assert driver.feed(["Nadia sings", "Coast insurers expect record claims"]).tolist() == [False, True]
    driver.feed(TEXTS[:30])
    assert driver.feed(["Insurers count claims on the coast"])[0]


@pytest.mark.parametrize("seed", range(3))
def test_cuts_and_restarts_change_nothing(seed):
    settings = {
        "terms": "storm nadia",
        "memory": 128,
        "relevant": ("Dockers strike",),
        "irrelevant_ids": ("40",),
    }
    whole, pieces = Driver(**settings), Driver(**settings)
    expected = whole.feed(TEXTS)
    cuts = [0, *np.unique(np.random.default_rng(seed).integers(1, len(TEXTS), 25)), len(TEXTS)]
    admitted = np.concatenate([pieces.feed(TEXTS[start:end]) for start, end in pairwise(cuts)])
    assert admitted.tolist() == expected.tolist()
    assert pieces.rows == whole.rows
    assert pieces.state() == whole.state()


def test_state_is_bounded():
    driver = Driver(terms="nadia", memory=128)
    driver.feed(TEXTS)
    size = len(driver.state())
    driver.feed(storm_feed(5000, seed=1)[0])
    assert len(driver.state()) < 1.2 * size


@pytest.mark.parametrize("request_", [(np.arange(200), None), (np.arange(0), 200)])
def test_forgotten_documents_leave_nothing_behind(request_):
    driver = Driver(terms="nadia")
    driver.feed(TEXTS[:200])
    assert "levee" in driver.terms
    driver.query.forget(*request_)
    assert not any(b"levee" in array.tobytes() for array in driver.query.to_arrays().values())
    assert not driver.feed(["Portwell levee harbour shelters"])[0]


def test_forgetting_others_changes_nothing():
    driver = Driver(terms="nadia")
    driver.feed(TEXTS[:200])
    state = driver.state()
    driver.query.forget(np.array([999]), 0)
    assert driver.state() == state
