import json
import os
import subprocess

import pytest

from benchmarks.jobs.outputs import COMMAND, contents, rows
from benchmarks.jobs.planted import planted, write_lines


def run(folder, line, **environment):
    """The command, under an option that would make any start of the JVM fail."""
    environment = os.environ | {"PYSPARK_SUBMIT_ARGS": "--no-such-option pyspark-shell"} | environment
    return subprocess.run(
        [*COMMAND, *line.split()], cwd=folder, env=environment, capture_output=True, text=True, check=False
    )


@pytest.fixture
def folder(tmp_path):
    return write_lines(tmp_path / "in.jsonl", [*planted(300), {"text": "undated"}]).parent


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("backfill in.jsonl --out out --window fortnight", "window must be"),
        ("backfill in.jsonl --out out --text-column body", "body"),
        ("backfill missing.jsonl --out out", "missing.jsonl"),
        ("backfill in.jsonl --out out --set topics.nonsense=1", "no setting topics.nonsense"),
        ("backfill in.jsonl --out out --config missing.toml", "missing.toml"),
        ("backfill in.jsonl --out out --since 2020 --until 2019", "not before"),
        ("backfill in.jsonl --out out --query the", "the"),
        ("backfill in.jsonl", "--out"),
        ("stream kafka://host:9092 --out out", "kafka://HOST:PORT/TOPIC"),
        ("stream nowhere --out out", "no folder nowhere"),
        ("status out", "not a topictide output"),
    ],
)
def test_a_mistake_gets_one_line_before_the_jvm_starts(folder, line, message):
    done = run(folder, line)
    assert (done.returncode, done.stdout) == (2, "")
    assert len(done.stderr.splitlines()) == 1
    assert message in done.stderr
    assert not (folder / "out" / "documents").exists()


def test_a_backfill_says_what_it_chose_and_found_whatever_the_hash_seed(folder):
    first, _ = (
        run(folder, f"backfill in.jsonl --out {seed} --only topics", PYTHONHASHSEED=seed) for seed in "12"
    )
    assert first.returncode == 0, first.stderr
    assert "Window: week" in first.stderr
    assert "300 new documents, 0 repeats, 1 rejects" in first.stdout
    assert contents(folder / "1") == contents(folder / "2")
    assert {"seconds", "documents", "rejects"} <= {row["name"] for row in rows(folder / "1", "metrics")}


def test_the_upkeep_commands(folder):
    run(folder, "backfill in.jsonl --out out --only topics --window week")
    (folder / "ids.txt").write_bytes(b"\xef\xbb\xbfd000001\r\nd000002\r\n\r\n")
    assert run(folder, "forget out --ids ids.txt").stdout == "Forgot 2 documents.\n"
    assert run(folder, "rebuild out --only topics --window day").returncode == 0
    assert run(folder, "maintain out --dry-run").stdout.startswith("Would hide")
    status = json.loads(run(folder, "status out --json").stdout)
    assert (status["documents"], status["window"], status["rejects"]) == (298, "day", {"no time": 1})
    assert "1 × no time" in run(folder, "status out").stdout


def test_the_demo_finds_subjects_that_a_reader_knows(demo_output):
    keywords = {word.lower() for topic in rows(demo_output, "topics") for word in topic["keywords"]}
    assert {"slavery", "tariff", "soviet", "iraq"} <= keywords
    assert len(rows(demo_output, "story_documents")) == len(rows(demo_output, "documents")) > 20_000
    assert "report.html" in (demo_output.parent / "printed.txt").read_text()
    assert (demo_output / "report.html").stat().st_size > 100_000
