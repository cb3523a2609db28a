"""The flags that several jobs share. Each is named after a setting, or a short name of one."""

import tomllib
from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Any], Any]


def _together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


out = click.option("--out", required=True, metavar="DIR", help="The output folder or URI.")
only = click.option("--only", type=click.Choice(["topics", "stories"]), help="Make only one half.")

any_setting = _together(
    click.option("--config", metavar="FILE", help="Settings in TOML; flags win over it."),
    click.option(
        "--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Any setting, by dotted name."
    ),
)

analysis = _together(
    click.option(
        "--window", metavar="W", help="hour, day, week, month, quarter or year, or 5years, 15minutes."
    ),
    click.option("--timezone", metavar="ZONE", help="Of the windows, and of times without an offset. [UTC]"),
    click.option(
        "--query",
        metavar="TERMS",
        help="Only documents with these words reach the stories; commas part alternatives.",
    ),
    click.option("--exclude", metavar="TERMS", help="Documents that match this never reach them."),
    click.option("--reformulate/--no-reformulate", default=None, help="Let the query follow the news. [on]"),
    click.option("--sentiment/--no-sentiment", default=None, help="Score documents with VADER."),
    click.option("--sentiment-column", metavar="NAME", help="Scores that the documents bring."),
    click.option("--vector-column", metavar="NAME", help="Make stories from these vectors, not the text."),
    click.option("--stop-word", "stop_words", multiple=True, metavar="WORD", help="Ignore a word."),
    click.option("--mute", multiple=True, metavar="PHRASE", help="Ignore documents with a phrase."),
    any_setting,
)

reading = _together(
    click.option("--id-column", metavar="NAME"),
    click.option("--time-column", metavar="NAME"),
    click.option("--text-column", multiple=True, metavar="NAME", help="Repeat it to join several."),
    click.option("--label-column", metavar="NAME", help="Known subjects, for `evaluate`."),
    click.option("--feed-column", metavar="NAME", help="Splits the input into independent feeds."),
    click.option("--records", metavar="PATH", help="Where a JSON file nests its records, or a sheet."),
    click.option("--format", metavar="FORMAT", help="jsonl, json, csv, tsv, parquet or excel."),
    click.option("--encoding", metavar="NAME", help="Of text files. [utf-8]"),
    click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="For dates like 03/04/2021."),
    click.option("--time-format", metavar="PATTERN", help="A strptime pattern, or seconds, milliseconds."),
)


def settings(assignments: tuple[str, ...], **flags: Any) -> dict[str, Any]:
    """Keyword arguments for a job, from the flags that were given."""
    given = {name: value for name, value in flags.items() if value is not None and value != ()}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise click.UsageError(f"--set takes NAME=VALUE, not {assignment!r}")
        # Numbers and booleans are converted by the setting's type, so only lists need parsing.
        try:
            given[name.strip()] = (
                tomllib.loads(f"value = {text}")["value"] if text[:1] in '["' and text else text
            )
        except tomllib.TOMLDecodeError as error:
            raise click.UsageError(f"--set {name}: the value is not TOML ({error})") from None
    return given
