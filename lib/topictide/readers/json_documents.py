"""JSON that is not one value a line: arrays, read an element at a time, and indented pages."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from topictide.config import Config
from topictide.errors import TopictideError
from topictide.readers import limits
from topictide.readers.chunks import Chunk, Reject, Span
from topictide.readers.json_values import LENIENT, TOO_DEEP, is_too_deep, without_surrogates
from topictide.readers.records import Path, find_path, record_chunk, split_records
from topictide.readers.streams import open_text

# Outside any value, the brackets and commas of arrays only separate one value from the next.
# Twitter's archive assigns its array to a variable.
_SEPARATORS = re.compile(r"(?:window\.YTD\.[\w.]+ =)?[\s,\[\]]*")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]]')
_LONGEST_TOKEN = 32  # an error nearer than this to the buffer's end may only mean that more must be read

Values = list[tuple[int, Any]]


def read_chunks(span: Span, config: Config) -> Iterator[Chunk]:
    path: Path | None = None
    with open_text(span.uri, config.input.encoding) as file:
        for values, rejects in _batches(file, span.uri):
            if path is None:
                path = find_path([value for _, value in values], config)
            rows, records = split_records(values, path or (), rejects)
            for start in range(0, max(len(rows), 1), limits.CHUNK_ROWS):
                some = slice(start, start + limits.CHUNK_ROWS)
                chunk = record_chunk(
                    rows[some],
                    records[some],
                    lambda line: f"{span.uri}:{line}",
                    [] if start else rejects,
                    config,
                )
                chunk.records = ".".join(path or ())
                yield chunk


def _batches(file: TextIO, uri: str) -> Iterator[tuple[Values, list[Reject]]]:
    """The values that each read completes, with the lines on which they start."""
    text, line, size = "", 1, limits.SAMPLE_BYTES
    while data := file.read(size):
        text += data
        values: Values = []
        rejects: list[Reject] = []
        text, line = _take_values(text, line, values, rejects, uri)
        if len(text) > limits.JSON_VALUE_BYTES:
            raise TopictideError(
                f"{uri}:{line} starts a JSON value of over {limits.JSON_VALUE_BYTES // limits.MB} MB;"
                " write its records as an array or as JSON Lines"
            )
        size = max(limits.CHUNK_BYTES, len(text))
        yield values, rejects
    if text:
        yield [], [Reject(line, text, "invalid JSON: the file ends inside a value")]


def _take_values(text: str, line: int, values: Values, rejects: list[Reject], uri: str) -> tuple[str, int]:
    """Collect the complete values in the text, and return what is left and its line."""
    start = end = 0
    while True:
        previous, start = start, _SEPARATORS.match(text, end).end()  # type: ignore[union-attr]
        line += text.count("\n", previous, start)
        try:
            value, end = LENIENT.raw_decode(text, start)
            too_deep = is_too_deep(value, text[start:end].encode())
        except RecursionError:
            end, too_deep = _end_of_value(text, start), True
        except ValueError as error:
            if not isinstance(error, json.JSONDecodeError):
                raise TopictideError(f"{uri}:{line} is not valid JSON: {error}") from None
            if error.msg.startswith("Unterminated string") or len(text) - error.pos < _LONGEST_TOKEN:
                return text[start:], line
            line += text.count("\n", start, error.pos)
            raise TopictideError(f"{uri}:{line} is not valid JSON: {error.msg}") from None
        if not end:
            return text[start:], line
        if too_deep:
            rejects.append(Reject(line, text[start:end], TOO_DEEP))
        else:
            values.append((line, without_surrogates(value)))


def _end_of_value(text: str, start: int) -> int:
    """Where a value too deep to parse ends, or 0 if it does not."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if not depth:
            return token.end()
    return 0
