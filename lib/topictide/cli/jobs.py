"""The commands that write results."""

import shlex
import time
from collections.abc import Callable
from typing import Any, TextIO

import click

import topictide
from topictide.cli import options
from topictide.cli.progress import one_line, showing_progress


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@options.out
@options.only
@click.option("--since", metavar="T", help="Take only documents from this time on.")
@click.option("--until", metavar="T", help="Take only documents before this time.")
@options.reading
@options.analysis
def backfill(inputs: tuple[str, ...], out: str, **flags: Any) -> None:
    """Find topics and stories in files or Delta tables."""
    _run(out, lambda: topictide.backfill(inputs, out, **options.settings(**flags)))


@click.command()
@click.argument("source")
@options.out
@options.only
@click.option("--once", is_flag=True, help="Take what is there, bring the tables up to date and exit.")
@options.reading
@options.analysis
def stream(source: str, out: str, **flags: Any) -> None:
    """Follow a folder, a Delta table or kafka://HOST:PORT/TOPIC."""
    _run(out, lambda: topictide.stream(source, out, **options.settings(**flags)))


@click.command()
@click.argument("out", metavar="DIR")
@options.only
@options.analysis
def rebuild(out: str, **flags: Any) -> None:
    """Make topics or stories again, under new settings."""
    _run(out, lambda: topictide.rebuild(out, **options.settings(**flags)))


@click.command()
@click.argument("out", metavar="DIR")
@click.option("--ids", type=click.File(encoding="utf-8-sig"), help="A file of document ids, one a line.")
@click.option("--before", metavar="T", help="Remove the documents dated before this time.")
@options.any_setting
def forget(out: str, ids: TextIO | None, before: str | None, **flags: Any) -> None:
    """Remove documents by id or by age, for good."""
    if ids is None and before is None:
        raise click.UsageError("say what to forget, with --ids FILE or --before T")
    try:
        listed = [line.strip() for line in ids or () if line.strip()]
    except UnicodeDecodeError:
        raise click.UsageError("the file of --ids must be UTF-8 text") from None
    with showing_progress():
        count = topictide.forget(out, ids=listed, before=before, **options.settings(**flags))
    click.echo(f"Forgot {count:,} documents.")


@click.command()
@click.option("--out", default="topictide-demo", show_default=True, metavar="DIR")
@options.any_setting
def demo(out: str, **flags: Any) -> None:
    """Run on the State of the Union addresses since 1790."""
    from topictide.demo import TITLE, WINDOW, addresses

    _run(out, lambda: topictide.backfill(addresses(), out, **{"window": WINDOW, **options.settings(**flags)}))
    click.echo(f"Open the report: {topictide.open(out).report(title=TITLE)}")


def _run(out: str, job: Callable[[], object]) -> None:
    """Run a job, and end with what it found."""
    began = time.perf_counter()
    with showing_progress():
        tally = job()

    from topictide.explore.summary import print_summary
    from topictide.store.output import Output
    from topictide.store.status import rejects_by_reason

    print_summary(out)
    click.echo(f"\nDone in {time.perf_counter() - began:.1f} s" + (f": {tally}." if tally else "."))
    for reason, count in rejects_by_reason(Output.open(out)).items():
        click.echo(f"  in rejects: {count:,} × {one_line(reason)}")
    click.echo(f"To explore: topictide report {shlex.quote(out)}")
