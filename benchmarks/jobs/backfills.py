"""Backfills beside their peers and Spark's floor, and the commands that read their output."""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from benchmarks.corpora import ARTICLES, HEADLINES, by_months, load
from benchmarks.jobs.outputs import COMMAND, rows
from benchmarks.jobs.planted import write_lines
from benchmarks.jobs.processes import Run, quickest, run, topictide
from benchmarks.measure import Row
from benchmarks.peers.timing import gensim_seconds, textclust_seconds
from topictide.store.output import Output

FLOORS = (sys.executable, "-m", "benchmarks.jobs.floors")
_SCRATCH = TemporaryDirectory()


def scratch(name: str) -> Path:
    return Path(_SCRATCH.name, name)


def as_lines(name: str, documents: pa.Table) -> Path:
    dated = [{**row, "timestamp": row["timestamp"].isoformat()} for row in documents.to_pylist()]
    return write_lines(scratch(name), dated)


@cache
def warm_up(corpora: Path) -> None:
    """Jars are fetched and kernels compiled once for a machine, so neither is timed."""
    topictide("backfill", as_lines("warm.jsonl", load(corpora, ARTICLES)[:5000]), "--out", scratch("warm"))


def backfill(corpora: Path, source: Path, name: str, *flags: str, cores: int | None = None) -> Run:
    warm_up(corpora)
    return topictide("backfill", source, "--out", scratch(name), *flags, cores=cores)


@cache
def headlines(corpora: Path, *flags: str, cores: int | None = None) -> tuple[Run, Path]:
    name = f"headlines{'_'.join(flags)}{cores}"
    source = corpora / f"{HEADLINES}.jsonl.gz"
    return backfill(corpora, source, name, "--window", "month", *flags, cores=cores), scratch(name)


def halves(corpora: Path) -> Iterator[Row]:
    documents = load(corpora, HEADLINES)
    months = [month for _, _, month in by_months(documents, 1)]
    ours, _ = headlines(corpora, "--only", "topics")
    work = "`backfill --only topics`, 1.1M headlines by month"
    theirs = gensim_seconds([month["text"].to_pylist() for month in months])
    yield ours.row(
        work, len(documents), beside="gensim LDA, all cores, from 4 months", theirs=theirs, faster=3
    )
    sample = months[len(months) // 2]
    run(*FLOORS, "lda", as_lines("month.jsonl", sample), scratch("lda"))
    theirs = float(scratch("lda").read_text()) * len(documents) / len(sample)
    yield ours.row(work, len(documents), beside="Spark MLlib LDA, from 1 month", theirs=theirs, faster=20)
    ours, _ = headlines(corpora, "--only", "stories")
    theirs = textclust_seconds(documents["text"][:5000].to_pylist()) * len(documents) / 5000
    work = "`backfill --only stories`, the same"
    yield ours.row(work, len(documents), beside="river TextClust, from 5,000", theirs=theirs, faster=10)


def whole(corpora: Path) -> Iterator[Row]:
    ours, out = headlines(corpora)
    floor = run(*FLOORS, "copy", corpora / f"{HEADLINES}.jsonl.gz", scratch("copy"))
    beside = "Spark copying the file to one Delta table"
    count = len(load(corpora, HEADLINES))
    yield ours.row("`backfill`, both halves, the same", count, beside=beside, theirs=floor.seconds, at_most=4)
    for step, seconds in steps(out).items():
        yield Row(f"of which {step}", seconds)


def steps(out: Path) -> dict[str, float]:
    """The job's own timings. Steps overlap, and those inside tasks are summed over the cores."""
    totals: dict[str, float] = {}
    for metric in rows(out, "metrics"):
        if metric["name"].endswith("_seconds"):
            step = f"{metric['scope']}: {metric['name'].removesuffix('_seconds').replace('_', ' ')}"
            totals[step] = totals.get(step, 0) + metric["value"]
    return dict(sorted(totals.items()))


def commands(corpora: Path) -> Iterator[Row]:
    _, out = headlines(corpora)
    loading = f"import deltalake; deltalake.DeltaTable('{out}/topics').to_pandas()"
    floor = {
        "beside": "loading `topics` with deltalake",
        "theirs": quickest(sys.executable, "-Wignore", "-c", loading),
    }
    topic = Output.open(out).table("topics").read(["topic_id", "size"]).sort_by("size")["topic_id"][-1]
    for name, *arguments in (
        ["topics"],
        ["topics", "election"],
        ["trend", topic.as_py()],
        ["stories"],
        ["stories", "--rising"],
    ):
        shown = " ".join([name, *(arguments if name != "trend" else [])])
        yield Row(f"`{shown}` on that output", quickest(*COMMAND, name, out, *arguments), **floor, at_most=2)
    for name in ("status", "report", "evaluate", "maintain"):
        yield topictide(name, out).row(f"`{name}` on that output")
    yield Row("`--help`", quickest(*COMMAND, "--help"))


def small(corpora: Path) -> Iterator[Row]:
    articles = load(corpora, ARTICLES)
    hundred = as_lines("hundred.jsonl", articles[:100])
    floor = {
        "beside": "Spark copying them to Delta",
        "theirs": run(*FLOORS, "copy", hundred, scratch("100")).seconds,
    }
    yield backfill(corpora, hundred, "hundred").row("`backfill` of 100 rows", **floor)
    yield backfill(corpora, hundred, "hundred-topics", "--only", "topics").row("The same, `--only topics`")
    yield topictide("demo", "--out", scratch("demo")).row("`demo`, report included")
    done = backfill(corpora, corpora / f"{ARTICLES}.jsonl.gz", "articles", "--window", "quarter")
    yield done.row("`backfill` of 172,000 articles by quarter", len(articles))


def scale(corpora: Path) -> Iterator[Row]:
    documents, source = load(corpora, HEADLINES), corpora / f"{HEADLINES}.jsonl.gz"
    for window, work in [("day", "in 4,000 daily windows"), ("30years", "as one window")]:
        done = backfill(corpora, source, window, "--only", "topics", "--window", window)
        yield done.row(f"`backfill --only topics`, 1.1M headlines {work}", len(documents))

    def once_started(timed: Run, out: Path) -> float:
        return timed.seconds - steps(out)["job: spark start"]

    two, one = (once_started(*headlines(corpora, **cores)) for cores in ({}, {"cores": 1}))
    work = "`backfill` of the headlines on two cores, once started"
    yield Row(work, two, len(documents), beside="one core", theirs=one, faster=1.6)
    tenth = backfill(
        corpora, as_lines("tenth.jsonl", documents[: len(documents) // 10]), "tenth", "--window", "month"
    )
    work, peak = "Peak memory of that backfill", headlines(corpora)[0].peak_bytes / 1e6
    yield Row(work, peak, beside="its first tenth", theirs=tenth.peak_bytes / 1e6, at_most=1.2, unit="MB")
