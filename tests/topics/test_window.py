"""A window's documents to its topics."""

import pickle
import re

import numpy as np
import pyarrow as pa
import pytest

from topics.planted import (
    DEFAULTS,
    FEBRUARY,
    JANUARY,
    PUBLISHED,
    SUBJECTS,
    documents,
    noise,
    story,
    summary,
    topic_named,
    topics_of,
)
from topictide.config import load_config
from topictide.topics import schemas
from topictide.topics.assimilation import assimilate
from topictide.topics.garbage import DAY
from topictide.topics.window import Window, discover, finish, match, prepare

both_methods = pytest.mark.parametrize("config", [DEFAULTS, PUBLISHED], ids=["defaults", "published"])


def five_stories(count=30):
    return {subject: story(subject, count) for subject in SUBJECTS}


@pytest.mark.parametrize("count", [8, 30, 400])
def test_five_stories_under_one_hashtag_are_five_topics(count):
    texts = {**five_stories(count), "noise": noise(count)}
    topics = topics_of(
        documents({name: [f"{text} #breaking" for text in some] for name, some in texts.items()})
    )
    assert len(topics) == 5
    for subject in SUBJECTS:
        topic = topic_named(subject, topics)
        assert set(topic["names"]) == {subject}
        assert topic["size"] == len(topic["names"]) >= 0.85 * count
        assert not topic["recurring"]
        assert "breaking" not in topic["label"]


@pytest.mark.parametrize(
    "post", ["Harbour bridge closed after a cargo ship hits the north tower", "Bridge shut tonight"]
)
def test_retweets_stay_together_and_leave_room_for_a_small_story(post):
    prefixes = ["", "Wow", "OMG look", "Terrible:", "Breaking:", *noise(40, length=1)]
    retweets = [f"{prefixes[n % 45]} RT @user{n}: {post} https://t.co/a{n}" for n in range(500)]
    topics = topics_of(documents({"retweet": retweets, "chess": story("chess", 10)}, days=1))
    assert [topic["names"] for topic in topics] == [["retweet"] * 500, ["chess"] * 10]
    assert "bridge" in topics[0]["label"].lower()


@both_methods
@pytest.mark.parametrize("others", [0, 30])
def test_exact_copies_form_a_topic(config, others):
    (topic,) = topics_of(
        documents({"copy": ["Ferry service resumes"] * 4, "noise": noise(others)}, days=1), config=config
    )
    assert topic["names"] == ["copy"] * 4
    assert topic["label"] == "Ferry service resumes"


@both_methods
@pytest.mark.parametrize(
    "texts",
    [
        [],
        story("chess", 1),
        story("chess", 2),
        story("chess", 25),
        [None, "", " ", "https://t.co/x", "🙂", "the of"] * 5,
    ],
    ids=["0", "1", "2", "25", "empty"],
)
def test_tiny_and_empty_windows_give_valid_tables(config, texts):
    found = discover(JANUARY, documents({"any": texts}), config)
    topics, links = assimilate(found.summary, found.summary, found.summary, config)
    tables = [found.clusters, found.topic_documents, topics, links]
    assert [table.schema for table in tables] == [
        schemas.CLUSTERS,
        schemas.TOPIC_DOCUMENTS,
        schemas.TOPICS,
        schemas.LINKS,
    ]
    assert all(topics["label"].to_pylist())
    assert np.isfinite(topics["specificity"].to_numpy()).all()
    assert sum(topics["size"].to_pylist()) == len(found.topic_documents)
    assert len(texts) == 2 or bool(len(topics)) == (len(texts) == 25)


HEADLINES = {
    "chinese": (
        [
            "四川发生强烈地震 救援队伍赶赴灾区",
            "四川地震灾区救援工作持续进行",
            "地震造成四川多地房屋倒塌",
            "救援人员在四川地震废墟中搜寻",
        ],
        [
            "央行宣布下调利率以刺激经济",
            "利率下调后股市上涨 央行表态",
            "央行再次下调贷款利率",
            "经济放缓促使央行调整利率",
        ],
        ("地震", "央行"),
    ),
    "french": (
        [
            "Grève des cheminots : le trafic ferroviaire très perturbé",
            "Les cheminots reconduisent la grève jusqu'à lundi",
            "Trafic réduit au troisième jour de grève des cheminots",
        ],
        [
            "Un incendie ravage la forêt des Landes",
            "Les pompiers luttent contre l'incendie dans les Landes",
            "Incendie des Landes : la forêt brûle encore, les pompiers épuisés",
        ],
        ("grève des cheminots", "incendie"),
    ),
}


@pytest.mark.parametrize("language", HEADLINES)
def test_two_stories_of_a_few_headlines(language):
    first, second, words = HEADLINES[language]
    topics = topics_of(documents({"first": first, "second": second}, days=1))
    assert len(topics) == 2
    for name, texts, word in zip(("first", "second"), (first, second), words, strict=True):
        assert topic_named(name, topics)["names"] == [name] * len(texts)
        assert word in topic_named(name, topics)["label"].lower()


def test_labels_are_phrases_as_people_write_them():
    bank = [
        "{} raises rates",
        "Critics attack {}",
        "{} warns lenders",
        "Markets doubt {} again",
        "Profile: {}",
    ]
    mayor = [
        "{} opens school",
        "Voters back {}",
        "{} testifies today",
        "An evening with {}",
        "Rivals chase {}",
    ]
    texts = {
        "bank": [frame.format("Bank of Veridia") for frame in bank],
        "mayor": [frame.format("Ada Lindqvist-Okoro") for frame in mayor],
    }
    topics = topics_of(documents(texts, days=1))
    assert topic_named("bank", topics)["label"].split(", ")[0] == "Bank of Veridia"
    assert topic_named("mayor", topics)["label"].split(", ")[0] == "Ada Lindqvist-Okoro"


def test_keywords_are_words_and_terms_are_their_stems():
    topic = topic_named("strike", topics_of(documents(five_stories())))
    assert set(topic["keywords"]) == set(SUBJECTS["strike"].split())
    assert dict(zip(topic["keywords"], topic["terms"], strict=True))["commuters"] == "commut"
    assert topic["weights"] == sorted(topic["weights"], reverse=True)


def column(count):
    return [f"Your Morning Briefing: {text}" for text in noise(count, length=3)]


@pytest.mark.parametrize("first_window", [True, False])
def test_a_daily_column_ranks_below_the_news(first_window):
    previous = (
        None if first_window else summary({"chess": story("chess", 60), "volcano": story("volcano", 5)})
    )
    table = documents(
        {"column": column(28), "chess": story("chess", 10), "volcano": story("volcano", 10)}, FEBRUARY
    )
    topics = topics_of(table, FEBRUARY, previous=previous)
    last = min(topics, key=lambda topic: topic["specificity"])
    assert last["names"] == ["column"] * 28
    assert last["mark"] != "high"
    assert [topic for topic in topics if topic["recurring"]] == [last]


def test_a_burst_under_one_title_is_news():
    table = pa.concat_tables([documents({"burst": column(28)}, days=2), documents(five_stories())])
    assert not topic_named("burst", topics_of(table))["recurring"]


def test_a_dated_series_is_recurring_even_in_a_burst():
    series = [f"Tide table for {day % 12 + 1}/{day % 28 + 1}/2019" for day in range(60)]
    topics = topics_of(documents({"series": series, "copy": ["Ferries stop on 3/4/2020"] * 60}, days=1))
    assert {topic["names"][0]: topic["recurring"] for topic in topics} == {"series": True, "copy": False}


def test_a_column_can_be_muted():
    config = load_config(text={"mute": ["morning briefing"]})
    topics = topics_of(documents({"column": column(28), "chess": story("chess", 10)}), config=config)
    assert [set(topic["names"]) for topic in topics] == [{"chess"}]


def test_a_template_that_dwarfs_its_window_is_divided():
    topics = topics_of(documents({"column": column(1200), **five_stories(), "noise": noise(800, 1)}))
    sizes = [topic["size"] for topic in topics[:3] if topic["recurring"]]
    assert sum(sizes) > 1100
    assert max(sizes) - min(sizes) <= 1
    assert len({topic["topic_id"] for topic in topics}) == len(topics)


def test_a_document_on_two_subjects_is_in_both_topics():
    both = " ".join(SUBJECTS["chess"].split()[:6] + SUBJECTS["strike"].split()[:6])
    topics = topics_of(documents({**five_stories(60), "both": [both]}))
    assert [len(topics), sum("both" in topic["names"] for topic in topics)] == [5, 2]


@both_methods
def test_results_depend_on_neither_row_order_nor_parts(config):
    table = documents({**five_stories(), "noise": noise(40)})
    shuffled = table.take(np.random.default_rng(0).permutation(len(table)))
    prepared = pickle.loads(pickle.dumps(prepare(pa.concat_tables([shuffled[:70], shuffled[70:]]), config)))
    shares = [match(prepared, config, part, 3) for part in (2, 0, 1)]
    assert finish(JANUARY, prepared, shares, config) == discover(JANUARY, table, config)


@pytest.mark.parametrize(
    "changes",
    [
        {"weighted": False},
        {"exact": True},
        {"compounds": True},
        {"refinements": 0},
        {"neighbours": 1000},
        {"max_keywords": 3, "topic_keywords": 1},
        {"pair_similarity": 0, "topic_similarity": 0, "membership": 0, "min_size": 1, "link_similarity": 0},
    ],
    ids=str,
)
def test_settings_combine(changes):
    config = load_config(topics=changes)
    previous = summary(five_stories(), config=config)
    table = documents({**five_stories(), "noise": [*noise(20), "", None]}, FEBRUARY)
    topics = topics_of(table, FEBRUARY, config, previous)
    assert {name for topic in topics for name in topic["names"]} >= set(SUBJECTS)
    assert all(topic["label"] and len(set(topic["names"]) - {"noise"}) <= 1 for topic in topics)


def test_published_clusters_share_their_keywords_and_include_compounds():
    texts = [f"White House {text}" for text in story("strike", 30, length=3)]
    clusters = discover(JANUARY, documents({"strike": texts}), PUBLISHED).clusters.to_pylist()
    assert clusters
    for cluster in clusters:
        assert "White House" in cluster["keywords"]
        for doc_id in cluster["doc_ids"]:
            assert all(keyword in texts[int(doc_id.split("-")[1])] for keyword in cluster["keywords"])


def test_ids_begin_with_the_date_and_differ_between_feeds_and_windows():
    table = documents(five_stories())
    windows = [JANUARY, JANUARY._replace(feed="other"), JANUARY._replace(start=JANUARY.start + DAY // 24)]
    ids = [topic["topic_id"] for window in windows for topic in topics_of(table, window)]
    assert len(set(ids)) == 15
    assert all(re.fullmatch("2020-01-01-[0-9a-f]{12}", topic_id) for topic_id in ids)
    long_ago = Window("default", int(np.datetime64("1500-03-01", "us").astype(np.int64)), 0)
    assert topics_of(table, long_ago)[0]["topic_id"].startswith("1500-03-01-")


def test_ids_survive_a_refresh():
    table = documents(five_stories(60)).sort_by("timestamp")
    before, after = (topics_of(table[:count]) for count in (240, 300))
    kept = [
        topic_named(name, before)["topic_id"] == topic_named(name, after)["topic_id"] for name in SUBJECTS
    ]
    assert sum(kept) >= 4
