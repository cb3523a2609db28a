import csv
import io
import json
import subprocess
import sys

import pyarrow as pa
import pytest
from click.testing import CliRunner

from explore.example import HOSTILE, add_topic, append, day, document, new_output
from topictide.cli import explore
from topictide.columns import FLOATS
from topictide.errors import TopictideError
from topictide.explore.summary import print_summary

HOSTILE_LISTINGS = [["topics"], ["trend", "t"], ["stories"], ["stories", "--rising"], ["documents", "t"]]


def run(folder, command, *arguments):
    return CliRunner().invoke(getattr(explore, command), [str(folder), *arguments], catch_exceptions=False)


def listed(folder, *arguments):
    return json.loads(run(folder, *arguments, "--json").stdout)


def test_topics_as_a_table(example_folder):
    lines = run(example_folder, "topics", "Tariff", "--since", "2018", "--until", "2019").stdout.splitlines()
    assert [line.split() for line in lines[2:]] == [
        ["2018-01-01", "3", "0.700", "tariffs", "steel", "Europe", "metal"],
        ["6", "0.200", "tariffs", "China", "soybeans", "china"],
    ]


def test_json_and_csv_hold_the_same_rows(example_folder):
    rows = listed(example_folder, "topics", "steel")
    assert rows[0]["keywords"] == ["tariffs", "steel", "Canada"]
    assert (rows[0]["window_start"], rows[0]["mark"]) == ("2017-01-01T00:00:00+00:00", None)
    cells = csv.DictReader(io.StringIO(run(example_folder, "topics", "steel", "--csv").stdout))
    assert [(row["topic_id"], int(row["size"])) for row in cells] == [
        (row["topic_id"], row["size"]) for row in rows
    ]


@pytest.mark.parametrize(
    ("arguments", "column", "expected"),
    [
        (["topics", "tariffs", "--related", "--limit", "2"], "keyword", ["China", "steel"]),
        (["topics", "whisky", "--hidden"], "topic_id", ["gone"]),
        (["trend", "china"], "topic_id", ["steel", "china", "phone", "deal"]),
        (["trend", "deal", "--limit", "2"], "topic_id", ["china", "deal"]),
        (["stories", "--limit", "2"], "story_id", ["market", "flood"]),
        (["stories", "surge", "--as-of", "2020-01-04"], "size", [5]),
        (["stories", "--rising"], "signal", ["strong", "weak"]),
        (["documents", "steel", "--feed", "default"], "id", ["d0", "d1", "d2", "d3"]),
    ],
)
def test_listings(example_folder, arguments, column, expected):
    assert [row[column] for row in listed(example_folder, *arguments)] == expected
    assert str(expected[-1]) in run(example_folder, *arguments).stdout


def test_a_cut_table_says_how_to_see_the_rest(example_folder):
    assert "--limit 0" in run(example_folder, "topics", "--limit", "2").stderr
    assert len(listed(example_folder, "topics", "--limit", "0")) == 10


def test_an_empty_result_suggests_what_to_try(example_folder, tmp_path):
    result = run(example_folder, "topics", "zebra", "--json")
    assert json.loads(result.stdout) == []
    assert len(run(example_folder, "topics", "zebra", "--csv").stdout.splitlines()) == 1
    assert "Try another keyword" in result.stderr
    assert "--period" in run(example_folder, "stories", "zebra", "--rising").stderr
    assert "no stories yet" in run(new_output(tmp_path).uri, "stories").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trend", "nonesuch"], "topictide topics DIR"),
        (["stories", "--feed", "nonesuch"], "try one of .'default'"),
        (["report", "--feed", "nonesuch"], "no feed"),
        (["topics", "--since", "yesterday"], "not a time"),
        (["topics", "--json", "--csv"], "not both"),
        (["topics", "--related"], "needs a keyword"),
    ],
)
def test_bad_requests(example_folder, arguments, message):
    with pytest.raises(TopictideError, match=message):
        run(example_folder, *arguments)


@pytest.mark.parametrize("form", [[], ["--json"], ["--csv"]])
@pytest.mark.parametrize("arguments", HOSTILE_LISTINGS)
def test_no_escape_reaches_the_terminal(hostile_folder, arguments, form):
    printed = run(hostile_folder, *arguments, *form).stdout
    assert "[red]" in printed
    assert not {"\x1b", "\x9b"} & set(printed)


def test_json_keeps_text_exactly_and_csv_holds_no_formula(hostile_folder):
    first = listed(hostile_folder, "documents", "t")[0]
    assert (first["text"], first["timestamp"]) == (f"=1+1 {HOSTILE}", "1500-01-01T00:00:00+00:00")
    rows = list(csv.reader(io.StringIO(run(hostile_folder, "documents", "t", "--csv").stdout)))
    assert rows[1][0] == "'=1+1"
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)


def test_kept_columns_keep_their_names_and_values(tmp_path):
    output = new_output(tmp_path)
    kept = [("weight", pa.string()), ("user", pa.int64()), ("seen", pa.date32()), ("vector", FLOATS)]
    output.table("documents").widen(pa.schema(kept))
    full = document(
        "a", day(2020), "one", weight="heavy", user=2**62 + 1, seen=day(2020).date(), vector=[0.5]
    )
    append(output, "documents", [full, document("b", day(2020), "two")])
    add_topic(output, "t", 2020, "river", ["a", "b"])
    rows = [[row[name] for name, _ in kept] for row in listed(tmp_path, "documents", "t")]
    assert rows == [["heavy", 2**62 + 1, "2020-01-01", [0.5]], [None, None, None, []]]
    assert str(2**62 + 1) in run(tmp_path, "documents", "t", "--csv").stdout


def test_listings_import_nothing_heavy(example_folder):
    program = f"""
import sys
from topictide.cli import explore
for command, arguments in [("topics", ["tariffs"]), ("trend", ["china"]), ("stories", ["--rising"])]:
    getattr(explore, command).main([{example_folder!r}, *arguments], standalone_mode=False)
heavy = {{"numba", "plotly", "networkx", "scipy", "pyspark"}} & set(sys.modules)
assert not heavy, heavy
"""
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)


def test_the_summary_spreads_over_windows_and_gives_the_shares(example_folder, capsys):
    print_summary(example_folder)
    printed = capsys.readouterr().out
    assert all(f"{year}-01-01" in printed for year in range(2017, 2021))
    assert "chess" not in printed
    # The sizes of the topics add up to 47, and no document is in two.
    assert f"Topics: 10; {1 - 47 / 156:.0%} of 156 documents are in no topic." in printed
    assert f"Stories of 3 or more: 4; {1 - (60 + 43 + 6 + 3) / 156:.0%} of 156" in printed


def test_the_summary_claims_nothing_of_stories_that_were_not_sought(tmp_path, capsys):
    output = new_output(tmp_path)
    append(output, "documents", [document("a", day(2020), "river")])
    add_topic(output, "t", 2020, "river", ["a"])
    print_summary(tmp_path)
    assert capsys.readouterr().out.endswith("Topics: 1; 0% of 1 documents are in no topic.\n")


def test_a_table_shows_the_opening_of_an_article_without_its_html(tmp_path):
    output, article = new_output(tmp_path), "<p>Dams &amp; rivers</p>" + " flood" * 1000
    append(output, "documents", [document("a", day(2020), article)])
    add_topic(output, "t", 2020, "river", ["a"])
    printed = run(tmp_path, "documents", "t").stdout
    assert "Dams & rivers" in printed
    assert printed.count("flood") < 60
    assert listed(tmp_path, "documents", "t")[0]["text"] == article


def test_the_summary_of_nothing(tmp_path, capsys):
    print_summary(new_output(tmp_path).uri)
    assert capsys.readouterr().out == "No documents yet.\n"
