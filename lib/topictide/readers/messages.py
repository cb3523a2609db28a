"""JSON messages from a queue. Each is judged by itself, since where batches are cut is chance."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from topictide.config import Config
from topictide.readers import limits
from topictide.readers.chunks import Chunk, Intake, Reject
from topictide.readers.documents import no_documents, to_documents
from topictide.readers.exports import with_plain_text
from topictide.readers.flatten import Flattener, Record
from topictide.readers.json_values import BadJsonError, parse_json, to_json
from topictide.readers.kept import concatenate
from topictide.readers.layout import Layout, given_rules
from topictide.readers.names import Header, MissingColumnError, Roles
from topictide.readers.records import find_path, record_chunk, split_records
from topictide.readers.streams import is_utf8


def read_messages(values: pa.Array | pa.ChunkedArray, sources: pa.Array, config: Config, now: int) -> Intake:
    """A message may hold several records, whose documents then share its index in `rows`."""
    rejects: list[Reject] = []
    roles_of = _role_finder(config)
    groups: dict[Roles, list[int]] = {}
    rows: list[int] = []
    records: list[Record] = []
    for row, value in _parse(values, config.input.encoding, rejects):
        if type(value) is dict and config.input.records is None and isinstance(roles_of(value), Roles):
            found = [with_plain_text(value)]
        else:
            _, found = split_records([(row, value)], find_path([value], config) or (), rejects)
        for record in found:
            roles = roles_of(record)
            if isinstance(roles, str):
                rejects.append(Reject(row, to_json(record), roles))
            else:
                groups.setdefault(roles, []).append(len(records))
                rows.append(row)
                records.append(record)

    def source(row: int) -> str:
        return sources[row].as_py()

    # Chunks number their records, so that the order within a message can be restored.
    intakes = [no_documents(Chunk(pa.table({}), np.empty(0), source, rejects=rejects))]
    for roles, members in groups.items():
        chunk = record_chunk(members, [records[i] for i in members], lambda i: source(rows[i]), [], config)
        intakes.append(to_documents(chunk, Layout(roles, given_rules(config)), config, now))
    accepted = np.concatenate([intake.rows for intake in intakes])
    order = accepted.argsort()
    return Intake(
        concatenate([intake.documents for intake in intakes]).take(order),
        pa.concat_tables(intake.rejects for intake in intakes),
        np.array(rows, np.int64)[accepted[order]],
    )


def _parse(values: pa.Array, encoding: str, rejects: list[Reject]) -> list[tuple[int, Any]]:
    parsed = []
    transcode = not is_utf8(encoding)
    for row, data in enumerate(values.cast(pa.large_binary()).to_pylist()):
        try:
            if not data:
                raise BadJsonError("empty message")
            parsed.append((row, parse_json(data.decode(encoding).encode() if transcode else data)))
        except (BadJsonError, UnicodeError) as error:
            raw = (data or b"")[: limits.RAW_CHARACTERS].decode(errors="backslashreplace")
            undecodable = f"undecodable bytes: not {encoding}; see --encoding"
            rejects.append(Reject(row, raw, undecodable if isinstance(error, UnicodeError) else str(error)))
    return parsed


def _role_finder(config: Config) -> Callable[[Record], Roles | str]:
    """A function that gives a record's roles or the reason to reject it, worked out once for each shape."""
    flattener = Flattener(config)
    known: dict[tuple[str, ...], Roles | str] = {}
    # One message without a label or a feed is no sign of a mistyped flag.
    given = config.input
    optional = [given.id_column, given.label_column, given.feed_column, config.sentiment.column]

    def roles_of(record: Record) -> Roles | str:
        names = tuple(flattener.names(record))
        if names not in known:
            header = Header(names, config)
            header.assume(filter(None, [*optional, *given.text_columns]))
            try:
                known[names] = header.roles("the message")
            except MissingColumnError as error:
                known[names] = f"missing column: {error}"
        return known[names]

    return roles_of
