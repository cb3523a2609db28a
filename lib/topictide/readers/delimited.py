"""CSV and its kin, as spreadsheets and databases save them."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, TextIO

from topictide.config import Config
from topictide.readers import limits
from topictide.readers.chunks import Chunk, Reject, Span
from topictide.readers.grids import HEADER_ROWS, Cells, find_header, grid_chunks, header_merit
from topictide.readers.json_values import TOO_LONG
from topictide.readers.streams import open_text

_DELIMITERS = ",\t;|"
_LONGEST_HEADER = 100_000


def read_chunks(span: Span, config: Config) -> Iterator[Chunk]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    with open_text(span.uri, config.input.encoding) as file:
        lines = _lines(file)
        head: list[str] = []
        for line in islice(lines, HEADER_ROWS):
            head.append(line)
            if len(line) > _LONGEST_HEADER:
                break
        if not "".join(head).strip():
            return
        delimiters = "\t" if span.format == "tsv" else _DELIMITERS
        delimiter, top, header = max(
            (_header_for(delimiter, head, config) for delimiter in delimiters),
            key=lambda choice: (header_merit(choice[2], config), -choice[1]),
        )
        spaced = f"{delimiter} " in head[top - 1]
        dialect = {"delimiter": delimiter, "skipinitialspace": spaced}
        rows = _rows(chain(head[top:], lines), top + 1, len(header), dialect)
        yield from grid_chunks(header, rows, lambda line: f"{span.uri}:{line}")


def _lines(file: TextIO) -> Iterator[str]:
    """A file's lines. One that is too long is cut just past the limit."""
    read = partial(file.readline, limits.LINE_BYTES + 1)
    for line in iter(read, ""):
        yield line
        while len(line) > limits.LINE_BYTES and line[-1] not in "\r\n":
            line = read()


def _header_for(delimiter: str, head: list[str], config: Config) -> tuple[str, int, Cells]:
    """The likeliest header with this delimiter, and the line on which it ends."""
    reader = csv.reader((line[:_LONGEST_HEADER] for line in head), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, row) for row in reader]
    return delimiter, *rows[find_header([row for _, row in rows], config)]


def _rows(
    lines: Iterator[str], number: int, width: int, dialect: dict[str, Any]
) -> Iterator[tuple[int, Cells] | Reject]:
    """Numbered rows. A stray quote costs at most its own line: the lines that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            if len(line) > limits.LINE_BYTES:
                raise csv.Error
            yield line

    while True:
        try:
            for row in csv.reader(feed(), strict=True, **dialect):
                if len(row) != width:
                    if len(taken) > 1 and len(row) > width and any(row[width:]):
                        raise csv.Error
                    if len(row) < width and taken[-1][-1] not in "\r\n" and any(map(str.strip, row)):
                        yield Reject(number, "".join(taken), "too few fields: the file ends inside a row")
                        return
                    row = _other_quoting(taken, width, dialect) or row
                yield number, row
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            line = taken[0]
            if len(line) > limits.LINE_BYTES:
                yield Reject(number, line[: limits.RAW_CHARACTERS], TOO_LONG)
            elif mended := _other_quoting([line], width, dialect):
                yield number, mended
            else:
                yield Reject(number, line.rstrip("\r\n"), "invalid CSV: a quote is unclosed or not doubled")
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()


def _other_quoting(lines: Iterable[str], width: int, dialect: dict[str, Any]) -> Cells | None:
    """The row if its quotes are escaped by backslashes, as by Spark, or are plain text, as in TSV."""
    text = "".join(lines)
    options: list[dict[str, Any]] = []
    if '\\"' in text:
        options.append({"escapechar": "\\", "doublequote": False})
    if dialect["delimiter"] == "\t" or (text.count('"') % 2 == 0 and f'"{dialect["delimiter"]}' not in text):
        options.append({"quoting": csv.QUOTE_NONE})
    for option in options:
        try:
            row = next(csv.reader([text], strict=True, **dialect, **option))
        except csv.Error:
            continue
        if len(row) == width:
            return row
    return None
