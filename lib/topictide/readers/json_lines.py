"""JSON Lines.

A block of lines is parsed by Arrow if it fits the schema learnt from earlier blocks. Otherwise it is parsed
line by line, which finds the bad lines and extends the schema. Arrow never infers: it would turn text into
timestamps, and has no bound on depth or on the number of fields.
"""

import codecs
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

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

_LONGEST_SCHEMA = 10_000  # characters of its description
_DEEPEST_SCHEMA = 100  # nested types in it, far below the limit on nesting
_FURTHEST_COUNT = 1 << 30  # bytes that are read again to give a reject's line number


def read_chunks(span: Span, config: Config) -> Iterator[Chunk]:
    source = _line_namer(span)
    path: Path | None = None
    schema: pa.Schema | None = None
    line = 1
    for block in _blocks(span, config.input.encoding):
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))
        chunk = _read_fitting(block, ends, line, schema, source, config) if schema else None
        if chunk is None:
            values, rejects = _parse_lines(block, line)
            if path is None:
                path = find_path([value for _, value in values], config)
            rows, records = split_records(values, path or (), rejects)
            chunk = record_chunk(rows, records, source, rejects, config)
            chunk.records = ".".join(path or ())
            yield chunk
            if path == () and chunk.table.num_columns < limits.KEPT_COLUMNS:
                schema = _learn(schema, records)
        else:
            yield chunk
        line += len(ends)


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


def _read_fitting(
    block: bytes,
    ends: np.ndarray,
    first: int,
    schema: pa.Schema,
    source: Callable[[int], str],
    config: Config,
) -> Chunk | None:
    """The block as Arrow reads it, or None unless that is certain to equal reading it line by line."""
    starts = np.append(0, ends[:-1] + 1)
    openers = np.frombuffer(block, np.uint8)[starts]
    lines = np.flatnonzero((openers != ord("\n")) & (openers != ord("\r")))
    if (openers[lines] != ord("{")).any() or (ends - starts).max() > limits.LINE_BYTES:
        return None
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(block),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    table = Flattener(config).from_arrow(table)
    if len(table) != len(lines) or any(map(_may_be_rounded, table.columns)):
        return None

    def raw(indices: np.ndarray) -> list[str]:
        return [block[starts[line] : ends[line]].decode().rstrip() for line in lines[indices]]

    return Chunk(table, lines + first, source, raw)


def _may_be_rounded(column: pa.ChunkedArray) -> bool:
    values = pc.list_flatten(column) if pa.types.is_list(column.type) else column
    return pa.types.is_floating(values.type) and (pc.max(pc.abs(values)).as_py() or 0) >= 2**53


def _learn(known: pa.Schema | None, records: list[Record]) -> pa.Schema | None:
    try:
        schema = pa.schema(pa.infer_type(records))
    except (pa.ArrowException, TypeError, OverflowError):
        return known
    with suppress(pa.ArrowException):  # a column has changed its type
        schema = pa.unify_schemas([known or schema, schema], promote_options="permissive")
    description = str(pa.struct(schema))
    return (
        schema if len(description) < _LONGEST_SCHEMA and description.count("<") < _DEEPEST_SCHEMA else known
    )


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
