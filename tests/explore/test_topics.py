"""Section 7 of Castano et al., on the topics that explore/example.py lays out."""

import random

import networkx as nx
import pytest

from explore.example import add_topic, append, day, new_output, term
from topictide.errors import TopictideError
from topictide.explore.correlation import closeness
from topictide.explore.results import Results
from topictide.explore.trends import walk


def ids(frame):
    return list(frame["topic_id"])


def test_filtering_groups_by_window_and_orders_by_specificity(example):
    assert ids(example.topics("tariffs", "ballot")) == ["vote", "steel", "metal", "china", "deal"]


def test_search_terms_are_normalised_as_documents_are(example):
    assert ids(example.topics("Elections")) == ["vote"]


def test_a_phrase_needs_all_its_words_but_for_stop_words(example):
    assert ids(example.topics("tariffs on China")) == ["china", "deal"]


def test_a_compound_term_answers_to_its_words(tmp_path):
    add_topic(new_output(tmp_path), "t", 2020, "house", ["a"], terms=[f"{term('white')} {term('house')}"])
    assert ids(Results(tmp_path).topics("White House")) == ids(Results(tmp_path).topics("houses")) == ["t"]


@pytest.mark.parametrize("keyword", [["tariffs", "steel"], 2018])
def test_a_keyword_that_is_not_text_says_how_to_call(example, keyword):
    with pytest.raises(TopictideError, match="since=2018"):
        example.topics(keyword)


def test_a_search_of_only_stop_words_says_so(example):
    with pytest.raises(TopictideError, match="stop words"):
        example.topics("the")


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [
        (2018, 2019, ["metal", "china"]),
        ("2017-12-31", "2018-01-02", ["steel", "metal", "china"]),
        (day(2019), None, ["deal"]),
        (None, day(2018).date(), ["steel"]),
    ],
)
def test_a_window_counts_when_it_overlaps_the_period(example, since, until, expected):
    assert ids(example.topics("tariffs", since=since, until=until)) == expected


def test_an_empty_period_is_explained(example):
    with pytest.raises(TopictideError, match="since 2018 until 2019"):
        example.topics(since=2018, until=2018)


def test_recurring_topics_rank_last_and_hidden_ones_are_left_out(example):
    assert ids(example.topics(since=2018, until=2019)) == ["metal", "farm", "china", "rain", "chess"]
    assert ids(example.topics("whisky")) == []
    assert ids(example.topics("whisky", hidden=True)) == ["gone"]


def test_a_limit_is_spread_over_the_windows(example):
    assert ids(example.topics(limit=5)) == ["vote", "metal", "deal", "phone", "water"]


def test_coverage_counts_a_document_once_and_keeps_quiet_windows(tmp_path):
    output = new_output(tmp_path)
    add_topic(output, "a", 2017, "vote senate", ["1", "2", "3"])
    add_topic(output, "b", 2017, "vote", ["3", "4"])
    add_topic(output, "c", 2018, "rain", ["1"])
    add_topic(output, "d", 2019, "vote", ["1"])
    coverage = Results(tmp_path).coverage("vote")
    assert list(coverage["documents"]) == [4, 0, 1]
    assert list(coverage["share"]) == pytest.approx([4 / 50, 0, 1 / 50])
    assert list(coverage["topic_id"].fillna("")) == ["a", "", "d"]


def test_related_keywords_rank_by_the_documents_of_shared_topics(example):
    related = example.related("tariff", until=2019)
    assert related[["keyword", "topics", "documents"]].values.tolist() == [
        ["steel", 2, 7],
        ["China", 1, 6],
        ["soybeans", 1, 6],
        ["Canada", 1, 4],
        ["Europe", 1, 3],
    ]


def test_correlation_counts_the_topics_of_one_window(tmp_path):
    output = new_output(tmp_path)
    for topic_id, year, words in [
        ("a", 2017, "oil gas coal"),
        ("b", 2017, "oil gas"),
        ("c", 2018, "oil gas"),
    ]:
        add_topic(output, topic_id, year, words, ["1"])
    add_topic(output, "d", 2017, "oil gas", ["1"], feed="other")
    graph = Results(tmp_path).keyword_graph("a")
    assert graph[term("oil")][term("gas")]["weight"] == 2
    assert graph[term("oil")][term("coal")]["weight"] == 1


def test_centrality_is_that_of_the_whole_window(example):
    # Of the 10 other keywords of 2018, soybeans reaches four in one hop and four in two.
    ranking = example.central_keywords("china")
    assert ranking.iloc[0][["keyword", "centrality"]].tolist() == ["soybeans", pytest.approx(8 / 12 * 8 / 10)]
    assert len(ranking) == 11
    cut = example.keyword_graph("china", neighbours=0)
    assert {node["keyword"] for node in cut.nodes.values()} == {"tariffs", "China", "soybeans"}
    assert cut.nodes[term("soybeans")]["centrality"] == ranking["centrality"][0]


@pytest.mark.parametrize("seed", range(5))
def test_closeness_equals_networkx(seed):
    graph = nx.relabel_nodes(nx.gnp_random_graph(300, 0.006, seed), str)
    assert closeness(graph, list(graph)) == pytest.approx(nx.closeness_centrality(graph))


def test_expansion_reaches_topics_one_correlation_away(example):
    found = example.expand("china")
    assert ids(found) == ["metal", "farm", "rain"]
    assert list(found["shared"]) == [["tariffs"], ["soybeans"], []]
    assert found["correlated"][2] == ["crop"]
    assert ids(example.expand("chess")) == []


def test_a_trend_runs_both_ways_with_invariant_and_variant_keywords(example):
    trend = example.trend("china")
    assert trend[["topic_id", "path", "invariant", "variant"]].values.tolist() == [
        ["steel", "backward", ["tariffs"], ["steel", "Canada"]],
        ["china", "self", ["tariffs", "China"], ["soybeans"]],
        ["phone", "forward", ["China"], ["Huawei", "phone"]],
        ["deal", "forward", ["tariffs", "China"], ["deal"]],
    ]
    assert list(trend["link"][1:]) == ["up", "down", "merge"]
    assert set(example.trend_graph("china").edges) == {
        ("steel", "china"),
        ("china", "phone"),
        ("china", "deal"),
    }


def test_a_path_ends_when_no_keyword_has_lasted(example):
    # `phone` shares China with `china`, but only tariffs came that far. `gone` is hidden.
    assert ids(example.trend("steel")) == ["steel", "china", "metal", "deal"]


def test_a_hidden_topic_still_opens_by_id(example):
    assert ids(example.trend("gone")) == ["steel", "gone"]


@pytest.mark.parametrize("seed", range(20))
def test_walk_equals_following_every_path(seed):
    chance = random.Random(seed)
    terms = {f"{w}.{n}": chance.sample("abcde", 3) for w in range(5) for n in range(3)}
    steps = {a: [b for b in terms if int(b[0]) == int(a[0]) + 1 and chance.random() < 0.6] for a in terms}
    expected = {}

    def visit(topic, carried):
        for other in steps[topic]:
            if shared := carried & set(terms[other]):
                expected.setdefault(other, set()).update(shared)
                visit(other, shared)

    visit("0.0", set(terms["0.0"]))
    assert walk("0.0", steps, terms.get) == expected


def test_trends_share_out_the_topics_and_are_spot_or_persistent(example):
    trends = example.trends()
    assert trends.iloc[0][["topic_id", "size", "class"]].tolist() == ["china", 4 + 6 + 5 + 4, "persistent"]
    assert set(trends["class"][1:]) == {"spot"}
    assert ids(trends)[-1] == "chess"
    assert trends["size"].sum() == example.topics()["size"].sum()


def test_merged_topics_unite_keywords_and_add_specificity(example):
    (merged,) = example.merged_topics("Canada").to_dict("records")
    assert merged["topic_ids"] == ["steel", "metal"]
    assert merged["keywords"] == ["tariffs", "steel", "Canada", "Europe"]
    assert (merged["size"], merged["specificity"]) == (7, pytest.approx(1.2))
    assert (merged["window_start"], merged["window_end"]) == (day(2017), day(2019))


def test_results_follow_a_running_job_whose_tables_commit_in_turn(tmp_path):
    output, results = new_output(tmp_path), Results(tmp_path)
    assert results.topics().empty
    add_topic(output, "a", 2017, "vote", ["1"])
    append(output, "links", [{"from_topic_id": "a", "to_topic_id": "b", "kind": "merge", "similarity": 1.0}])
    assert (
        ids(results.trend("a")) == ids(results.trends()) == results.merged_topics()["topic_ids"][0] == ["a"]
    )
    assert results.documents("a").empty
    add_topic(output, "b", 2018, "vote", ["1"])
    assert ids(results.trend("a")) == ["a", "b"]


def test_times_are_in_the_zone_of_the_output(tmp_path):
    output = new_output(tmp_path, timezone="Asia/Tokyo")
    add_topic(output, "old", 1500, "vote", ["1"])
    add_topic(output, "new", 2020, "vote", ["1"])
    results = Results(tmp_path)
    assert [time.isoformat()[:13] for time in results.topics()["window_start"]] == [
        "1500-01-01T09",
        "2020-01-01T09",
    ]
    assert ids(results.topics(until="2020-01-01T09:00")) == ["old"]
