"""CSV and its kin, as spreadsheets and databases save them."""

import csv
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, product
from typing import Any, TextIO

from topictide.config import Config
from topictide.readers import limits
from topictide.readers.chunks import Chunk, Reject, Span
from topictide.readers.grids import HEADER_ROWS, Cells, find_header, grid_chunks
from topictide.readers.json_values import TOO_LONG
from topictide.readers.streams import open_text

_DELIMITERS = ",\t;|"
_LONGEST_HEADER = 100_000

Dialect = dict[str, Any]


def read_chunks(span: Span, config: Config) -> Iterator[Chunk]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    with open_text(span.uri, config.input.encoding) as file:
        lines = _cut_lines(file)
        head: list[str] = []
        for line in islice(lines, HEADER_ROWS):
            head.append(line)
            if len(line) > _LONGEST_HEADER:
                break
        if not "".join(head).strip():
            return
        delimiters = "\t" if span.format == "tsv" else _DELIMITERS
        choices = list(product(range(len(head)), delimiters))
        best = find_header((_row_at(head, *choice)[0] for choice in choices), span.uri, config)
        top, delimiter = choices[best]
        header, below = _row_at(head, top, delimiter)
        dialect = {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in head[top]}
        rows = _rows(_Lines(chain(head[below:], lines), below + 1), len(header), dialect)
        yield from grid_chunks(header, rows, lambda line: f"{span.uri}:{line}")


def _cut_lines(file: TextIO) -> Iterator[str]:
    """A file's lines. One that is too long is cut just past the limit."""
    read = partial(file.readline, limits.LINE_BYTES + 1)
    for line in iter(read, ""):
        yield line
        while len(line) > limits.LINE_BYTES and line[-1] not in "\r\n":
            line = read()


def _row_at(head: list[str], top: int, delimiter: str) -> tuple[Cells, int]:
    """The row that starts on a line, and the line after it."""
    lines = (line[:_LONGEST_HEADER] for line in head[top:])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return next(reader), top + reader.line_num


class _Lines:
    """Lines for a parser, which can be put back if it makes no sense of them."""

    def __init__(self, lines: Iterator[str], number: int) -> None:
        self.number = number  # of the first line taken
        self.taken: list[str] = []
        self._lines = lines
        self._again: deque[str] = deque()

    def __iter__(self) -> Iterator[str]:
        while line := self._again.popleft() if self._again else next(self._lines, ""):
            self.taken.append(line)
            if len(line) > limits.LINE_BYTES:
                raise csv.Error
            yield line

    def accept(self) -> int:
        number = self.number
        self.number += len(self.taken)
        self.taken.clear()
        return number

    def put_back(self, keep: int = 0) -> None:
        self._again.extendleft(reversed(self.taken[keep:]))
        del self.taken[keep:]


def _rows(lines: _Lines, width: int, dialect: Dialect) -> Iterator[tuple[int, Cells] | Reject]:
    while True:
        try:
            for row in csv.reader(lines, strict=True, **dialect):
                if len(row) != width:
                    yield _irregular_row(row, lines, width, dialect)
                    break
                yield lines.accept(), row
            else:
                return
        except csv.Error:
            yield _irregular_row(None, lines, width, dialect)


def _irregular_row(
    row: Cells | None, lines: _Lines, width: int, dialect: Dialect
) -> tuple[int, Cells] | Reject:
    """Mend or reject a row that did not parse, or has the wrong number of fields.

    A stray quote costs at most its own line: the lines that it swallowed are read again.
    """
    first, text, count = lines.taken[0], "".join(lines.taken), len(lines.taken)
    for quoting in _other_quotings(first, text, dialect["delimiter"]):
        lines.put_back()
        with suppress(csv.Error):
            mended = next(csv.reader(lines, strict=True, **dialect, **quoting))
            if len(mended) == width:
                return lines.accept(), mended
    lines.put_back()
    with suppress(csv.Error):
        list(islice(lines, count))
    if row is None or (count > 1 and any(row[width:])):
        lines.put_back(keep=1)
        reason = (
            TOO_LONG if len(first) > limits.LINE_BYTES else "invalid CSV: a quote is unclosed or not doubled"
        )
        return Reject(lines.accept(), first[: limits.RAW_CHARACTERS].rstrip("\r\n"), reason)
    if len(row) < width and text[-1] not in "\r\n" and "".join(row).strip():
        return Reject(lines.accept(), text, "too few fields: the file ends inside a row")
    return lines.accept(), row


def _other_quotings(line: str, text: str, delimiter: str) -> Iterator[Dialect]:
    """Quotes may be escaped by backslashes, as by Spark, or be plain text, as in most TSV."""
    if '\\"' in text:
        yield {"escapechar": "\\", "doublequote": False}
    if '"' in line and (delimiter == "\t" or (line.count('"') % 2 == 0 and f'"{delimiter}' not in line)):
        yield {"quoting": csv.QUOTE_NONE}
