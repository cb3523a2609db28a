"""The commands that look after an output or a machine."""

import json
from dataclasses import asdict
from typing import Any

import click

import topictide
from topictide.cli import options
from topictide.cli.progress import one_line


@click.command()
@click.argument("out", metavar="DIR")
@click.option("--json", "as_json", is_flag=True, help="For programs.")
def status(out: str, as_json: bool) -> None:
    """Show lag, rate, live stories, state size and rejects."""
    from topictide.store import status as reader
    from topictide.store.output import Output

    found = reader.status(Output.open(out))
    if as_json:
        click.echo(json.dumps(asdict(found), default=lambda moment: moment.isoformat(), indent=2))
        return
    newest = f", the newest dated {found.newest_document:%Y-%m-%d %H:%M} UTC" if found.newest_document else ""
    lines = {
        "Stream": "running" if found.streaming else "not running",
        "Documents": f"{found.documents:,}{newest}; {found.repeats:,} repeats skipped",
        "Rate": f"{found.documents_per_second:,} documents a second over {reader.RATE_MINUTES} minutes",
        "Lag": f"{found.lag_documents:,} documents ({found.lag_seconds:,.0f} s) await the stories; "
        f"{found.stale_windows:,} windows await their topics",
        "Window": found.window or "not chosen yet",
        "Live stories": f"{found.live_stories:,}; {found.late_documents:,} documents came too late",
        "State size": f"{found.state_bytes / 1e6:.1f} MB; checkpoints {found.checkpoint_bytes / 1e6:.1f} MB",
        "Rejects": f"{sum(found.rejects.values()):,}",
    }
    for name, text in lines.items():
        click.echo(f"{name:<14}{text}")
    for reason, count in found.rejects.items():
        click.echo(f"{'':<14}{count:,} × {one_line(reason)}")


@click.command()
def prepare() -> None:
    """Fetch and compile ahead of time; later jobs start sooner."""
    from topictide.spark.prepare import prepare

    prepare()


@click.command()
@click.argument("out", metavar="DIR")
@click.option("--dry-run", is_flag=True, help="Only say what would be done.")
@options.any_setting
def maintain(out: str, dry_run: bool, **flags: Any) -> None:
    """Hide garbage topics, merge small files and delete old ones."""
    done = topictide.maintain(out, dry_run=dry_run, **options.settings(**flags))
    hid, merged, deleted = ("Would hide", "merge", "delete") if dry_run else ("Hid", "merged", "deleted")
    click.echo(
        f"{hid} {done.hidden_topics:,} topics, {merged} away {sum(done.merged_files.values()):,} small files "
        f"and {deleted} {sum(done.deleted_files.values()):,} old ones."
    )
