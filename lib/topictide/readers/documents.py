"""A chunk of input to documents and rejects."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import DEFAULT_FEED, TIMESTAMP
from topictide.config import Config
from topictide.readers import limits
from topictide.readers.calendar import DAY, Fault
from topictide.readers.chunks import Chunk, Intake, Reject
from topictide.readers.exports import REDDIT_BODIES, without_removed
from topictide.readers.ids import derive_ids, without_rounded
from topictide.readers.kept import kept_columns
from topictide.readers.layout import Layout, column_of, time_column
from topictide.readers.names import SHARED_TEXTS, Roles, plain
from topictide.readers.schemas import DOCUMENTS
from topictide.readers.times import parse_times
from topictide.readers.values import as_labels, as_sentiment, as_text, as_vectors, filled, flags

_TIME_REASONS = {
    Fault.MISSING: "no time",
    Fault.UNREADABLE: "unreadable time: {}; give --time-format, or another --time-column",
    Fault.AMBIGUOUS: "ambiguous date: {}; give --date-order dmy or mdy",
    Fault.SMALL_NUMBER: "unreadable time: {} is too small a number; give --time-format",
    Fault.OTHER_ORDER: "day and month in the other order: {}; see --date-order",
}
_SHOWN_CHARACTERS = 60


class _Verdicts:
    """The first reason found to reject each row."""

    def __init__(self, rows: int) -> None:
        self.accepted = np.ones(rows, bool)
        self.reasons: dict[int, str] = {}

    def reject(self, where: np.ndarray, reason: str, values: pa.Array | None = None) -> None:
        """`reason` may have a place for the row's value."""
        rows = np.flatnonzero(where & self.accepted)
        if not len(rows):
            return
        self.accepted[rows] = False
        shown = [""] * len(rows) if values is None else as_text(values.take(rows)).fill_null("").to_pylist()
        for row, value in zip(rows.tolist(), shown, strict=True):
            self.reasons[row] = reason.format(repr(value[:_SHOWN_CHARACTERS]))


def no_documents(chunk: Chunk) -> Intake:
    return Intake(DOCUMENTS.empty_table(), chunk.reject_table(), np.empty(0, np.int64))


def to_documents(chunk: Chunk, layout: Layout, config: Config, now: int) -> Intake:
    table, roles = chunk.table, layout.roles
    if not len(table):
        return no_documents(chunk)
    verdicts = _Verdicts(len(table))
    # A role's own name counts even if the sample did not have it.
    own_id = "id" if config.input.id_column is None else None
    roles = roles._replace(id=roles.id or own_id, labels=roles.labels or "labels")
    columns = {
        "feed": _name_column(table, roles.feed).fill_null(DEFAULT_FEED),
        "id": without_rounded(_name_column(table, roles.id)),
        "timestamp": _timestamps(table, layout, now, verdicts),
        "text": _texts(table, roles, verdicts),
        "labels": as_labels(column_of(table, roles.labels)),
    }
    measures = _measures(table, layout, config, verdicts)
    documents = pa.table(columns | kept_columns(_unused(table, roles), measures, config.timezone))
    rejects = []
    if verdicts.reasons:
        documents = documents.filter(verdicts.accepted)
        rows = np.array(list(verdicts.reasons))
        rejects = list(
            map(Reject, chunk.rows[rows].tolist(), chunk.raw_rows(rows), verdicts.reasons.values())
        )
    return Intake(_with_ids(documents), chunk.reject_table(rejects), chunk.rows[verdicts.accepted])


def _name_column(table: pa.Table, name: str | None) -> pa.Array:
    return filled(pc.utf8_trim_whitespace(as_text(column_of(table, name))))


def _timestamps(table: pa.Table, layout: Layout, now: int, verdicts: _Verdicts) -> pa.Array:
    column = time_column(table, layout.roles)
    micros, faults = parse_times(column, layout.times)
    for fault, reason in _TIME_REASONS.items():
        verdicts.reject(faults == fault, reason, column)
    verdicts.reject(micros > now + DAY, "time in the future: {}", column)
    return pa.array(micros, TIMESTAMP)


def _texts(table: pa.Table, roles: Roles, verdicts: _Verdicts) -> pa.Array:
    text = pa.nulls(len(table), pa.string())
    for alternatives in roles.text:
        present = [_prose(table, name) for name in alternatives if name in table.column_names]
        if present:
            part = pc.coalesce(*present) if len(present) > 1 else present[0]
            is_first = text.null_count == len(text)
            text = (
                part if is_first else pc.coalesce(pc.binary_join_element_wise(text, part, "\n"), text, part)
            )
    if not roles.vector:
        verdicts.reject(flags(text.is_null()), "no text")
    too_long = flags(pc.greater(pc.binary_length(text), limits.TEXT_BYTES))
    verdicts.reject(too_long, f"text too large: over {limits.TEXT_BYTES // limits.MB} MB")
    return text.fill_null("")


def _prose(table: pa.Table, name: str) -> pa.Array:
    column = column_of(table, name)
    if pa.types.is_list(column.type):
        return filled(pc.binary_join(as_labels(column), "\n"))
    text = filled(column.cast(pa.string()) if pa.types.is_binary(column.type) else as_text(column))
    return without_removed(text) if name in REDDIT_BODIES else text


def _measures(table: pa.Table, layout: Layout, config: Config, verdicts: _Verdicts) -> dict[str, pa.Array]:
    """The vectors and the sentiment, under the names that the user gave."""
    measures = {}
    if name := config.stories.vector_column:
        given = column_of(table, layout.roles.vector)
        measures[name] = vectors = as_vectors(given)
        verdicts.reject(flags(given.is_null()), "no vector")
        verdicts.reject(flags(vectors.is_null()), "invalid vector: {} is not a list of finite numbers", given)
        if layout.dimensions:
            wrong = flags(pc.not_equal(pc.list_value_length(vectors), layout.dimensions))
            verdicts.reject(wrong, f"invalid vector: the others have {layout.dimensions} numbers")
    if name := config.sentiment.column:
        given = column_of(table, layout.roles.sentiment)
        measures[name] = scores = as_sentiment(given)
        wrong = flags(pc.and_(scores.is_null(), filled(as_text(given)).is_valid()))
        verdicts.reject(wrong, "invalid sentiment: {} is not a number, positive, negative or neutral", given)
    return measures


def _unused(table: pa.Table, roles: Roles) -> pa.Table:
    # The parts of a time after the first are used only where they fit, so they are also kept.
    used = {roles.time[0], roles.labels, roles.feed, roles.vector, roles.sentiment}
    if plain(roles.id or "") not in ("url", "link"):  # of use in its own right
        used.add(roles.id)
    used.update(name for alternatives in roles.text for name in alternatives if name not in SHARED_TEXTS)
    if "text" in table.column_names and "text" in used and ("full_text",) not in roles.text:
        used.discard("full_text")
    return table.select([name for name in table.column_names if name not in used])


def _with_ids(documents: pa.Table) -> pa.Table:
    ids = column_of(documents, "id")
    if not ids.null_count:
        return documents
    derived = derive_ids(documents.filter(ids.is_null()))
    return documents.set_column(
        DOCUMENTS.names.index("id"), "id", pc.replace_with_mask(ids, ids.is_null(), derived)
    )
