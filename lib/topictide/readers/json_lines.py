"""JSON Lines.

Each piece of a file is parsed by Arrow if it fits the schema learnt so far. Otherwise it is parsed line by
line, which finds the bad lines and extends the schema. Arrow never infers: it would turn text into
timestamps, and has no bound on depth or on the number of fields.
"""

import codecs
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from topictide.config import Config
from topictide.readers import limits
from topictide.readers.chunks import Chunk, Reject, Span
from topictide.readers.flatten import Flattener, Record
from topictide.readers.json_values import BadJsonError, parse_json
from topictide.readers.records import Path, find_path, record_chunk, split_records
from topictide.readers.streams import is_utf8, open_bytes
from topictide.readers.values import EXACT_INTEGERS, whole

_LONGEST_SCHEMA = 30_000  # characters of its description
_FURTHEST_COUNT = 1 << 30  # bytes that are read again to give a reject's line number


class _Piece(NamedTuple):
    """Some whole lines."""

    data: bytes
    first: int  # line number
    table: pa.Table | None  # if Arrow could read them
    filled: np.ndarray  # which of them are not blank


def read_chunks(span: Span, config: Config) -> Iterator[Chunk]:
    source = _line_namer(span)
    path: Path | None = None
    schema: pa.Schema | None = None
    line = 1
    for block in _blocks(span, config.input.encoding):
        pieces = []
        for data in _cut(block):
            ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
            pieces.append(_try_arrow(data, ends, line, schema))
            line += len(ends)
        for fitting, group in groupby(pieces, lambda piece: piece.table is not None):
            run = list(group)
            if fitting:
                yield _arrow_chunk(run, source, config)
                continue
            values, rejects = _parse_lines(b"".join(piece.data for piece in run), run[0].first)
            if path is None:
                path = find_path([value for _, value in values], config)
            rows, records = split_records(values, path or (), rejects)
            chunk = record_chunk(rows, records, source, rejects, config)
            chunk.records = ".".join(path or ())
            yield chunk
            # Arrow could not do what was done to records that are not the lines' own values.
            as_written = path == () and set(map(id, records)) <= {id(value) for _, value in values}
            if as_written and chunk.table.num_columns < limits.KEPT_COLUMNS:
                schema = _learn(schema, records)


def _cut(block: bytes) -> Iterator[bytes]:
    """Small pieces, so that a bad line takes few others down the slow way."""
    start = 0
    while start < len(block):
        end = block.find(b"\n", start + limits.SAMPLE_BYTES) + 1 or len(block)
        yield block[start:end]
        start = end


def _blocks(span: Span, encoding: str) -> Iterator[bytes]:
    """Whole lines in UTF-8, of those that start within the span. A line that is too long is cut."""
    with open_bytes(span.uri) as file:
        stream = file if is_utf8(encoding) else pa.transcoding_input_stream(file, encoding, "utf-8")
        if span.start:
            file.seek(span.start - 1)
        position = max(span.start - 1, 0)  # of the end of `rest`
        rest, skipping, size = b"", span.start > 0, limits.SAMPLE_BYTES
        while data := stream.read(size):
            position += len(data)
            size = limits.CHUNK_BYTES
            if skipping:
                _, newline, data = data.partition(b"\n")
                skipping = not newline
            rest += data
            if span.end is not None and position >= span.end:
                wanted = len(rest) - (position - span.end)
                if wanted <= 0:
                    return
                if cut := rest.find(b"\n", wanted - 1) + 1:
                    yield rest[:cut]
                    return
            if cut := rest.rfind(b"\n") + 1:
                yield rest[:cut]
                rest = rest[cut:]
            if len(rest) > limits.LINE_BYTES:
                yield rest + b"\n"
                rest, skipping = b"", True
        if rest:
            # A file that was cut short may end in part of a character.
            yield codecs.getincrementaldecoder("utf-8")().decode(rest).encode() + b"\n"


def _parse_lines(block: bytes, first: int) -> tuple[list[tuple[int, Any]], list[Reject]]:
    values, rejects = [], []
    for number, line in enumerate(block.split(b"\n"), first):
        try:
            if line:
                values.append((number, parse_json(line)))
        except BadJsonError as error:
            if raw := line[: limits.RAW_CHARACTERS].decode(errors="ignore").strip("\ufeff \t\r"):
                rejects.append(Reject(number, raw, str(error)))
    return values, rejects


def _try_arrow(data: bytes, ends: np.ndarray, first: int, schema: pa.Schema | None) -> _Piece:
    """The piece has a table only if that is certain to equal reading it line by line."""
    openers = np.frombuffer(data, np.uint8)[np.append(0, ends[:-1] + 1)]
    filled = np.flatnonzero((openers != ord("\n")) & (openers != ord("\r")))
    piece = _Piece(data, first, None, filled)
    if not schema or len(data) > limits.LINE_BYTES or (openers[filled] != ord("{")).any():
        return piece
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return piece
    is_exact = len(table) == len(filled) and not any(
        _may_be_rounded(whole(column)) for column in table.columns
    )
    return piece._replace(table=table) if is_exact else piece


def _may_be_rounded(column: pa.Array) -> bool:
    """Whether a long integer may have been read as a double."""
    if pa.types.is_struct(column.type):
        return any(map(_may_be_rounded, column.flatten()))
    if pa.types.is_list(column.type):
        return _may_be_rounded(column.values)
    return pa.types.is_floating(column.type) and (pc.max(pc.abs(column)).as_py() or 0) >= EXACT_INTEGERS


def _arrow_chunk(run: list[_Piece], source: Callable[[int], str], config: Config) -> Chunk:
    table = Flattener(config).from_arrow(pa.concat_tables(piece.table for piece in run))
    rows = np.concatenate([piece.filled + piece.first for piece in run])

    def raw(indices: np.ndarray) -> list[str]:
        firsts = [piece.first for piece in run]
        lines_of = cache(lambda piece: run[piece].data.split(b"\n"))
        places = zip(np.searchsorted(firsts, rows[indices], "right") - 1, rows[indices], strict=True)
        return [lines_of(piece)[row - firsts[piece]].decode().rstrip() for piece, row in places]

    return Chunk(table, rows, source, raw)


def _learn(known: pa.Schema | None, records: list[Record]) -> pa.Schema | None:
    try:
        schema = pa.schema(pa.infer_type(records))
    except (pa.ArrowException, TypeError, OverflowError):
        return known
    with suppress(pa.ArrowException):  # a column has changed its type
        schema = pa.unify_schemas([known or schema, schema], promote_options="permissive")
    description = str(pa.struct(schema))
    is_modest = len(description) < _LONGEST_SCHEMA and description.count("<") < limits.NESTING
    return schema if is_modest else known


def _line_namer(span: Span) -> Callable[[int], str]:
    if span.start > _FURTHEST_COUNT:
        return lambda line: f"{span.uri}: line {line} from byte {span.start}"

    @cache
    def lines_before() -> int:
        if not span.start:
            return 0
        with open_bytes(span.uri) as file:
            cuts = range(0, span.start - 1, limits.CHUNK_BYTES)
            sizes = (min(limits.CHUNK_BYTES, span.start - 1 - cut) for cut in cuts)
            return 1 + sum(file.read(size).count(b"\n") for size in sizes)

    return lambda line: f"{span.uri}:{lines_before() + line}"
