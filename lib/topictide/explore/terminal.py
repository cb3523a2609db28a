"""Frames as terminal tables, JSON and CSV, in which users' text stays text."""

import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

# Control characters, and the bidirectional overrides that would reorder the rest of a line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_CONTROLS_IN_CSV = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
_CONTROLS_IN_JSON = re.compile(rb"\x7f|\xc2[\x80-\x9f]")  # JSON escapes the others anyway
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^-[\d.]+$"
_FORMATS = {"specificity": "{:.3f}", "similarity": "{:.2f}", "growth": "×{:.1f}", "expected": "{:.1f}"}


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def short_times(times: pd.Series) -> list[str]:
    """Dates alone, unless the time of day tells the rows apart."""
    known = times.dropna()
    daily = (known.dt.hour == 0).all() and (known.dt.minute == 0).all()
    return ["" if time is pd.NaT else time.isoformat(" ")[: 10 if daily else 16] for time in times]


def print_table(frame: pd.DataFrame, headings: Mapping[str, str], title: str = "", group: str = "") -> None:
    """Print the columns named by `headings`. Equal values that follow each other in `group` show once."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if "feed" in frame and frame["feed"].nunique() > 1:
        headings = {"feed": "Feed", **headings}
    table = Table(
        title=Text(printable(title), "bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    columns = []
    for name, heading in headings.items():
        values = frame[name]
        cells = _cells(values)
        if name == group:
            cells = [cell if cell != above else "" for cell, above in zip(cells, ["", *cells], strict=False)]
        is_id = name.endswith("_id") or name == "id"
        table.add_column(
            heading,
            justify="right" if values.dtype.kind in "if" else "left",
            no_wrap=is_id or values.dtype.kind != "O",
            overflow="fold",
            style="dim" if is_id else "",
        )
        columns.append([Text(cell) for cell in cells])
    for row in zip(*columns, strict=True):
        table.add_row(*row)
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _cells(values: pd.Series) -> list[str]:
    if values.dtype.kind == "M":
        return short_times(values)
    template = _FORMATS.get(str(values.name), {"i": "{:,}", "f": "{:.2f}"}.get(values.dtype.kind, "{}"))
    return [printable(_text(value, template)) for value in values]


def _text(value: Any, template: str = "{}") -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "" if pd.isna(value) else template.format(value)


def _plain(values: pd.Series) -> list[Any]:
    """A column as JSON values. Each distinct time is formatted once."""
    if values.dtype.kind != "M":
        return values.tolist()
    codes, times = pd.factorize(values)
    spelled = [*(time.isoformat() for time in times), None]
    return [spelled[code] for code in codes]


def print_json(frame: pd.DataFrame) -> None:
    names = list(frame)
    rows = [
        dict(zip(names, row, strict=True))
        for row in zip(*(_plain(frame[name]) for name in names), strict=True)
    ]
    encoded = msgspec.json.encode(rows, enc_hook=str)
    escaped = _CONTROLS_IN_JSON.sub(lambda found: b"\\u%04x" % found[0][-1], encoded)
    sys.stdout.buffer.write(escaped + b"\n")


def print_csv(frame: pd.DataFrame) -> None:
    """A cell that a spreadsheet would run as a formula starts with an apostrophe."""

    def inert(values: Iterable[Any]) -> pa.Array:
        texts = pa.array([value if isinstance(value, str) else _text(value) for value in values], pa.string())
        texts = pc.replace_substring_regex(texts, _CONTROLS_IN_CSV, " ")
        is_number = pc.match_substring_regex(texts, _NUMBER)
        is_formula = pc.and_not(pc.match_substring_regex(texts, _FORMULA), is_number)
        return pc.if_else(is_formula, pc.binary_join_element_wise("'", texts, ""), texts)

    columns = [
        inert(values) if values.dtype.kind == "O" else pa.array(_plain(values), from_pandas=True)
        for _, values in frame.items()
    ]
    written = pa.BufferOutputStream()
    csv.write_csv(pa.table(columns, inert(frame).to_pylist()), written)
    sys.stdout.buffer.write(written.getvalue())
