"""What the two benchmark commands share: their arguments and their tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click


def arguments(sections: Iterable[str]) -> Any:
    """CORPORA_DIR and any number of sections."""
    folder = click.argument(
        "corpora", metavar="CORPORA_DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
    )
    chosen = click.argument("sections", nargs=-1, type=click.Choice(list(sections)))
    return lambda command: folder(chosen(command))


def print_row(cells: Sequence[object]) -> None:
    click.echo("| " + " | ".join(map(str, cells)) + " |")


def print_head(headings: Sequence[str]) -> None:
    print_row(headings)
    print_row(["---"] * len(headings))
