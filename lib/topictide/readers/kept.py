"""The input's other columns: their names and types in `documents`, and how inputs that differ share it.

A stored column never changes type. A value that it cannot hold exactly goes, as text, to a companion
column `NAME__text`. That is decided value by value, so a row is stored alike whatever rows came with it.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import FLOATS, STRINGS, TIMESTAMP
from topictide.readers import limits
from topictide.readers.calendar import in_zone
from topictide.readers.flatten import distinct_names
from topictide.readers.schemas import DOCUMENTS, INGEST_COLUMNS
from topictide.readers.values import as_text, each_distinct, map_items, only, parse_list, value_text, whole

_RESERVED = {*DOCUMENTS.names, *INGEST_COLUMNS.names}
_COMPANION = "__text"  # no stored name has two underscores in a row
_LONGEST_NAME = 100
_FAILED_CASTS = (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError, OverflowError)


def stored_name(column: str) -> str:
    """The name in `documents` of an input column."""
    name = re.sub(r"[\W_]+", "_", column).strip("_")[:_LONGEST_NAME] or "column"
    return f"input_{name}" if name.lower() in _RESERVED else name


def kept_columns(table: pa.Table, first: dict[str, pa.Array], timezone: str) -> dict[str, pa.Array]:
    """The columns of a flat table as they are stored, after those in `first`, which are stored as given."""
    # Where names collide or there are too many, top-level columns that need no renaming come first.
    ranked = sorted(table.column_names, key=lambda name: (name.count("."), stored_name(name) != name, name))
    columns = list(first.items())
    for name in ranked:
        column = whole(table[name])
        if len(columns) < limits.KEPT_COLUMNS and column.type not in (pa.null(), pa.list_(pa.null())):
            columns.append((name, _storable(column, timezone)))
    names = distinct_names(stored_name(name) for name, _ in columns)
    return {name: column for name, (_, column) in zip(names, columns, strict=True)}


def _storable(column: pa.Array, timezone: str) -> pa.Array:
    if pa.types.is_list(column.type):
        lists = only(column, pc.greater(pc.list_value_length(column), 0))
        return map_items(lists, lambda items: _storable(items, timezone))
    if pa.types.is_timestamp(column.type) and column.type != TIMESTAMP:
        return in_zone(column, timezone)
    if pa.types.is_floating(column.type):
        return only(column, pc.invert(pc.is_nan(column)))
    return as_text(column) if pa.types.is_binary(column.type) else column


def widen(stored: pa.Schema, incoming: Iterable[pa.Schema]) -> pa.Schema:
    """The stored schema, and after it the columns that it needs to take the incoming ones."""
    arriving: dict[str, list[pa.Field]] = {}
    for schema in incoming:
        for field in schema:
            arriving.setdefault(field.name.lower(), []).append(field)
    fields = {field.name.lower(): field for field in stored}
    for key, variants in sorted(arriving.items()):
        kinds = {field.type for field in variants}
        if key not in fields:
            if len(fields) >= limits.STORED_COLUMNS:
                continue
            fields[key] = pa.field(max(field.name for field in variants), _common_type(kinds))
        # Not compared as sets: equal list types hash apart when Delta has renamed their item.
        differs = any(kind != fields[key].type for kind in kinds)
        if differs and key not in _RESERVED and fields[key].type != pa.string():
            fields.setdefault(key + _COMPANION, pa.field(fields[key].name + _COMPANION, pa.string()))
    return pa.schema(fields.values(), stored.metadata)


def _common_type(kinds: set[pa.DataType]) -> pa.DataType:
    if len(kinds) == 1:
        return next(iter(kinds))
    if kinds == {pa.int64(), pa.float64()}:
        return pa.float64()
    if kinds == {pa.list_(pa.int64()), FLOATS}:
        return FLOATS
    return STRINGS if all(map(pa.types.is_list, kinds)) else pa.string()


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The table in a schema that `widen` made for it. Columns that it lacks are null."""
    columns = {name.lower(): table[name] for name in table.column_names}
    for field in schema:
        key = field.name.lower()
        if key in columns and columns[key].type != field.type:
            given = whole(columns[key])
            columns[key] = _exactly(given, field.type)
            left_over = only(as_text(given), columns[key].is_null())
            columns[key + _COMPANION] = pc.coalesce(left_over, columns.get(key + _COMPANION, left_over))
    arrays = [
        columns[field.name.lower()] if field.name.lower() in columns else pa.nulls(len(table), field.type)
        for field in schema
    ]
    return pa.table(arrays, schema=schema)


def concatenate(tables: Sequence[pa.Table]) -> pa.Table:
    """Tables of documents as one, without companion columns: a column whose types differ becomes text."""
    schema = widen(DOCUMENTS, (table.schema for table in tables))
    fields = [
        field.with_type(pa.string()) if field.name + _COMPANION in schema.names else field
        for field in schema
        if not field.name.endswith(_COMPANION)
    ]
    return pa.concat_tables(conform(table, pa.schema(fields)) for table in tables)


def _exactly(column: pa.Array, kind: pa.DataType) -> pa.Array:
    """The values that read the same in another type, in that type; null for the others."""
    text = as_text(column)
    if kind == pa.string():
        return text
    if kind == STRINGS and pa.types.is_list(column.type):
        return map_items(column, as_text)
    if kind == STRINGS:
        return each_distinct(text, _text_list, kind)
    try:
        converted = (column if pa.types.is_list(kind) else text).cast(kind)
    except _FAILED_CASTS:
        converted = each_distinct(text, lambda value: _converted(value, kind), kind)
    return only(converted, pc.equal(as_text(converted), text))


def _text_list(text: str) -> list[str | None] | None:
    items = parse_list(text)
    return [value_text(item) for item in items] if items else None


def _converted(text: str, kind: pa.DataType) -> Any:
    scalar = pa.scalar(_text_list(text), STRINGS) if pa.types.is_list(kind) else pa.scalar(text)
    try:
        return scalar.cast(kind).as_py()
    except _FAILED_CASTS:
        return None
