"""`topictide evaluate` on outputs whose right scores are known."""

import json
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from click.testing import CliRunner

from topictide.cli.evaluate import evaluate
from topictide.config import load_config
from topictide.errors import TopictideError
from topictide.store.output import Output

SUBJECTS = {
    "Storm": ["storm", "flood", "rain", "wind"],
    "Ballot": ["ballot", "senate", "poll", "voter"],
    "Goal": ["goal", "league", "coach", "stadium"],
}
TOPIC_TABLES = {"windows", "clusters", "topics", "topic_documents", "links"}


def perfect_rows(feed, labelled=True, text=None, each=10):
    """Two windows that reuse the same ids, a topic and a story per subject, and stories that merged."""
    for month in (1, 2):
        start = datetime(2024, month, 1, tzinfo=UTC)
        window = {"feed": feed, "window_start": start, "timestamp": start}
        yield "windows", window
        for number, (subject, words) in enumerate(SUBJECTS.items()):
            name = f"{feed}-{subject}-{month}"
            ids = [str((number + month) % 3 * each + row) for row in range(each)]
            group = window | {"topic_id": name, "story_id": name, "keywords": words, "revision": 1}
            yield "topics", group | {"specificity": float(number)}
            yield "clusters", group | {"doc_ids": ids[:2]}
            yield "stories", group
            yield "subtopics", group | {"terms": words, "share": 1.0, "revision": 0}
            yield "subtopics", group | {"terms": words[:2], "share": 0.5}
            yield "subtopics", group | {"terms": words[2:], "share": 0.5}
            if month == 2:
                earlier = f"{feed}-{subject}-1"
                yield "links", window | {"from_topic_id": earlier, "to_topic_id": name}
                yield "story_events", group | {"kind": "merged", "other_story_id": earlier}
            for row, doc_id in enumerate(ids):
                content = " ".join(words[: row % 4] + words[row % 4 + 1 :]) if text is None else text
                document = {"id": doc_id, "text": content, "labels": [subject] if labelled else None}
                yield "documents", window | document | {"arrival": month * 1000 + row * 3 + number}
                yield "topic_documents", group | {"doc_id": doc_id}
                yield "story_documents", group | {"doc_id": doc_id}


def store(folder, rows, without=(), **settings):
    output, rows = Output.create(folder, load_config(**settings)), list(rows)
    for name in {name for name, _ in rows} - set(without):
        table = output.table(name)
        table.append(pa.Table.from_pylist([row for own, row in rows if own == name], table.schema))
    return output


def run(folder, *flags):
    return CliRunner().invoke(evaluate, [str(folder), *flags], catch_exceptions=False)


def scores(folder, *flags):
    return {
        (row["feed"], row["scope"], row["name"]): row["value"]
        for row in json.loads(run(folder, "--json", *flags).stdout)
    }


def test_a_perfect_run_scores_perfectly_and_is_recorded(tmp_path):
    output = store(tmp_path, perfect_rows("a"))
    found = scores(tmp_path)
    perfect = {
        "topics": ["best_match", "precision", "coverage", "rand", "pair_precision", "diversity"],
        "topics/2024-02-01T00:00:00+00:00": ["best_match"],
        "clusters": ["pair_precision"],
        "links": ["accuracy"],
        "stories": ["nmi", "b3_f1", "ari", "v_measure", "fowlkes_mallows", "recall", "f1", "coverage"],
        "stories/10": ["f1"],
        "subtopics": ["diversity_in_story"],
    }
    for scope, names in perfect.items():
        assert {name: found["a", scope, name] for name in names} == pytest.approx(dict.fromkeys(names, 1))
    assert found["a", "topics", "keyword_quality"] == 0.25
    assert found["a", "clusters", "coverage"] == 0.2
    assert found["a", "stories", "stories"] == 3
    assert found["a", "subtopics", "subtopics"] == 6

    recorded = output.table("metrics").read().to_pylist()
    assert {(row["feed"], row["scope"], row["name"]): row["value"] for row in recorded} == found
    assert {row["job"] for row in recorded} == {"evaluate"}


def test_without_labels_the_other_scores_remain(tmp_path):
    store(tmp_path, perfect_rows("a", labelled=False))
    found = scores(tmp_path)
    assert not {"nmi", "best_match", "rand", "accuracy", "within_limits"} & {name for _, _, name in found}
    for scope in ("topics", "stories"):
        assert found["a", scope, "npmi"] > 0.3
        assert found["a", scope, "silhouette"] > 0.3
        assert found["a", scope, "perplexity"] < found["a", scope, "perplexity_ungrouped"]
    assert "--label-column" in run(tmp_path).stderr


def test_feeds_are_scored_apart_and_printed_as_text(tmp_path):
    odd = "[bold]b\x1b[2J"
    store(tmp_path, [*perfect_rows("a"), *perfect_rows(odd, labelled=False)])
    assert {feed for feed, _, name in scores(tmp_path) if name == "nmi"} == {"a"}
    assert {feed for feed, _, _ in scores(tmp_path, "--feed", odd)} == {odd}
    printed = run(tmp_path).stdout
    assert "[bold]b" in printed
    assert "\x1b" not in printed
    assert "1.000" in next(line for line in printed.splitlines() if "b3_f1" in line)
    with pytest.raises(TopictideError, match="missing"):
        run(tmp_path, "--feed", "missing")


@pytest.mark.parametrize(
    ("without", "scopes"),
    [
        (TOPIC_TABLES, {"stories", "subtopics"}),
        ({"story_documents"}, {"topics", "clusters", "links"}),
        (TOPIC_TABLES - {"windows"} | {"subtopics", "stories"}, {"topics", "clusters", "stories"}),
    ],
    ids=["only stories", "only topics", "windows without topics"],
)
def test_only_what_exists_is_scored(tmp_path, without, scopes):
    store(tmp_path, perfect_rows("a"), without)
    assert {scope.partition("/")[0] for _, scope, _ in scores(tmp_path)} == scopes


@pytest.mark.parametrize("options", [{"text": ""}, {"text": "storm flood"}, {"each": 1}], ids=str)
def test_blank_identical_and_tiny_inputs_keep_scores_in_range(tmp_path, options):
    store(tmp_path, perfect_rows("a", **options))
    found = scores(tmp_path)
    assert found["a", "stories", "b3_f1"] == 1
    assert all(-1 <= value <= 1 for (_, _, name), value in found.items() if name == "npmi")


def test_stories_of_vectors_are_separated_by_their_vectors(tmp_path):
    rows = list(perfect_rows("a", text="same words"))
    output = store(tmp_path, rows, {"documents"}, vector_column="embedding")
    table = output.table("documents")
    table.widen(pa.schema({"embedding": pa.list_(pa.float64())}))
    documents = [
        row | {"embedding": [float(row["labels"] == [subject]) for subject in SUBJECTS]}
        for name, row in rows
        if name == "documents"
    ]
    table.append(pa.Table.from_pylist(documents, table.schema))
    assert scores(tmp_path)["a", "stories", "silhouette"] == pytest.approx(1)


def test_an_empty_output_is_refused(tmp_path):
    store(tmp_path, [])
    with pytest.raises(TopictideError, match="no topics or stories"):
        run(tmp_path)
