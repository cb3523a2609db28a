"""The commands that read results: topics, trend, stories, documents and report."""

import gc
from collections.abc import Callable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from topictide.errors import TopictideError

if TYPE_CHECKING:
    import pandas as pd

    from topictide.explore.results import Results

TABLE_ROWS = 40


class Listing(NamedTuple):
    """What a command was asked to list, and in which form."""

    results: "Results"
    form: str
    limit: int | None

    def show(self, frame: "pd.DataFrame", headings: Mapping[str, str], hint: str, **table: str) -> None:
        """Notes go to standard error, so that a program reads only rows."""
        from topictide.explore import terminal

        if self.form == "json":
            terminal.print_json(frame)
        elif self.form == "csv":
            terminal.print_csv(frame)
        elif not frame.empty:
            terminal.print_table(frame, headings, **table)
        if frame.empty:
            click.echo(terminal.printable(self._why_empty(hint)), err=True)
        elif self.form == "table" and len(frame) == self.limit:
            click.echo(f"Cut to {self.limit} rows; --limit 0 shows all.", err=True)

    def _why_empty(self, hint: str) -> str:
        if (feed := self.results.source.feed) is not None:
            self.results.feed(feed)  # looked up only now, since that scans every document
        return hint

    def hint(self, half: str, narrowed: str) -> str:
        if self.results.source.output.table(half).count():
            return narrowed
        return f"This output has no {half} yet. Give a job more documents, and leave out --only."


def listing(command: Callable[..., None]) -> Callable[..., None]:
    """Add the folder and the options that every listing takes."""

    @click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
    @click.option("--csv", "as_csv", is_flag=True, help="Print CSV that is safe to open in a spreadsheet.")
    @click.option("--feed", help="Look at one feed only.")
    @click.option(
        "--limit",
        type=click.IntRange(min=0),
        help=f"At most this many rows; 0 for all.  [default: {TABLE_ROWS} in a table, otherwise all]",
    )
    @wraps(command)
    def run(
        folder: str, as_json: bool, as_csv: bool, feed: str | None, limit: int | None, **rest: Any
    ) -> None:
        if as_json and as_csv:
            raise TopictideError("give --json or --csv, not both")
        form = "json" if as_json else "csv" if as_csv else "table"
        if limit is None and form == "table":
            limit = TABLE_ROWS
        gc.disable()  # imports and rows make many objects and no garbage
        try:
            from topictide.explore.results import Results

            command(Listing(Results(folder, feed), form, limit or None), **rest)
        finally:
            gc.freeze()
            gc.enable()

    return click.argument("folder", metavar="DIR")(run)


@click.command()
@listing
@click.argument("keywords", metavar="[KEYWORD]...", nargs=-1)
@click.option("--since", metavar="TIME", help="Only windows that end after this: 2019, 2019-03-31.")
@click.option("--until", metavar="TIME", help="Only windows that start before this.")
@click.option("--related", is_flag=True, help="List the keywords tied to KEYWORD instead.")
@click.option("--hidden", is_flag=True, help="Include the topics that `maintain` has hidden.")
def topics(
    out: Listing, keywords: tuple[str, ...], since: str | None, until: str | None, related: bool, hidden: bool
) -> None:
    """List topics by window, the most specific first.

    A topic needs any one KEYWORD, and every word of a quoted one.
    """
    if related:
        if not keywords:
            raise TopictideError("--related needs a keyword, as in `topictide topics DIR tariffs --related`")
        found = out.results.related(*keywords, since=since, until=until, limit=out.limit)
        headings = {
            "keyword": "Keyword",
            "topics": "Topics",
            "documents": "Documents",
            "largest_topic": "Largest",
        }
    else:
        found = out.results.topics(*keywords, since=since, until=until, limit=out.limit, hidden=hidden)
        headings = {"window_start": "Window", "size": "Documents", "specificity": "Specificity"}
        headings |= {"label": "Topic", "topic_id": "Id"}
    hint = "No topic matches. Try another keyword or a longer period; `topictide topics DIR` lists them all."
    out.show(found, headings, out.hint("topics", hint) if found.empty else "", group="window_start")


@click.command()
@listing
@click.argument("topic_id")
def trend(out: Listing, topic_id: str) -> None:
    """Follow a topic back and forth through the windows."""
    found = out.results.trend(topic_id)
    own = found[found["path"] == "self"].iloc[0]
    windows = found["window_start"].nunique()
    title = f"{own['label']}: a {own['class']} trend over {windows} window{'s' * (windows > 1)}"
    if out.limit is not None:  # keep the rows around the topic
        start = max(0, min(own.name - out.limit // 2, len(found) - out.limit))
        found = found[start : start + out.limit]
    headings = {"window_start": "Window", "size": "Documents", "link": "Link", "invariant": "Invariant"}
    headings |= {"variant": "Variant", "topic_id": "Id"}
    out.show(found, headings, "", title=title, group="window_start")


@click.command()
@listing
@click.argument("keywords", metavar="[KEYWORD]...", nargs=-1)
@click.option("--rising", is_flag=True, help="Rank by growth against each story's own past.")
@click.option(
    "--period", help="With --rising, the span to look at: day, week, 3days.  [default: from the data]"
)
@click.option("--as-of", metavar="TIME", help="As things stood at this time.")
@click.option("--live", is_flag=True, help="Leave out the stories that have ended.")
@click.option(
    "--min-size", type=click.IntRange(min=1), default=2, show_default=True, help="Fewest documents."
)
def stories(
    out: Listing,
    keywords: tuple[str, ...],
    rising: bool,
    period: str | None,
    as_of: str | None,
    live: bool,
    min_size: int,
) -> None:
    """List stories, the largest or the fastest rising first."""
    if rising or period:
        found = out.results.rising(*keywords, period=period, as_of=as_of, limit=out.limit)
        title = f"Rising in {found.attrs['period']}"
        headings = {
            "signal": "Signal",
            "recent": "Recent",
            "expected": "Expected",
            "label": "Story",
            "story_id": "Id",
        }
        hint = f"Nothing was rising in {found.attrs['period']}. Try a longer --period, or another --as-of."
    else:
        found = out.results.stories(*keywords, as_of=as_of, live=live, min_size=min_size, limit=out.limit)
        title = ""
        headings = {"size": "Documents", "state": "State", "born": "From", "last_seen": "To"}
        headings |= {"label": "Story", "story_id": "Id"}
        hint = "No story matches. Try another keyword or time, or --min-size 1."
    out.show(found, headings, out.hint("stories", hint) if found.empty else "", title=title, group="signal")


@click.command()
@listing
@click.argument("some_id", metavar="ID")
def documents(out: Listing, some_id: str) -> None:
    """List the documents of a topic or story, the most typical first."""
    found = out.results.documents(some_id)[: out.limit]
    if out.form == "table":
        import pyarrow as pa

        from topictide.explore.clipping import clipped

        found = found.assign(text=clipped(pa.array(found["text"], pa.string())))
    hint = "Its documents have been forgotten, or a running job has yet to store them."
    out.show(found, {"timestamp": "Time", "text": "Text", "id": "Id"}, hint)


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--feed", help="Report on one feed only.")
@click.option("--to", metavar="FILE", help="Write here instead of DIR/report.html.")
@click.option("--title", help="The heading.  [default: the folder's name]")
def report(folder: str, feed: str | None, to: str | None, title: str | None) -> None:
    """Write an interactive report: one HTML file that works offline."""
    from topictide.explore.results import Results

    results = Results(folder)
    click.echo((results if feed is None else results.feed(feed)).report(to, title))
