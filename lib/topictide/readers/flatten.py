"""Nested records, from JSON or from Arrow, as flat tables of plain types under dotted names.

The two ways in must agree, since one file may take either from one chunk to the next.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from topictide.columns import STRINGS
from topictide.config import Config
from topictide.readers import limits
from topictide.readers.names import SHARED_TEXTS, named_columns, plain
from topictide.readers.values import map_items, value_text, whole

Record = dict[str, Any]
Named = tuple[str, pa.Array]

_NOTHING: Record = {}
_SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)


class Flattener:
    """Opens top-level objects. Deeper ones, and lists of objects, are opened only on the way to a role."""

    def __init__(self, config: Config) -> None:
        paths = [name.split(".") for name in (*named_columns(config), *SHARED_TEXTS)]
        self.wanted = {plain(".".join(path[:end])) for path in paths for end in range(1, len(path))}

    def names(self, record: Record, prefix: str = "") -> Iterator[str]:
        """The columns in which a record has a value."""
        for key, value in record.items():
            if isinstance(value, dict):
                if self._opens(prefix, key):
                    yield from self.names(value, f"{prefix}{key}.")
            elif _holds_objects(value):
                if plain(prefix + key) in self.wanted:
                    for item in value:
                        yield from self.names(item, f"{prefix}{key}.") if isinstance(item, dict) else ()
            elif value is not None:
                yield prefix + key

    def from_records(self, records: Sequence[Record]) -> pa.Table:
        return _table(self._record_columns(records, ""), len(records))

    def from_arrow(self, table: pa.Table | pa.RecordBatch) -> pa.Table:
        columns = zip(table.column_names, map(whole, table.columns), strict=True)
        return _table(self._arrow_columns(columns, ""), table.num_rows)

    def _opens(self, prefix: str, key: str) -> bool:
        return not prefix or plain(prefix + key) in self.wanted

    def _record_columns(self, records: Sequence[Record], prefix: str) -> Iterator[Named]:
        for key in _common_keys(records):
            name, values = prefix + key, [record.get(key) for record in records]
            kinds = set(map(type, values))
            if dict in kinds:
                if self._opens(prefix, key):
                    objects = [value if type(value) is dict else _NOTHING for value in values]
                    yield from self._record_columns(objects, f"{name}.")
                values = [None if type(value) is dict else value for value in values]
            if list in kinds and dict in set(map(type, _all_items(values))):
                if plain(name) in self.wanted:
                    yield from self._listed_columns(values, name)
                values = [None if _holds_objects(value) else value for value in values]
            column = _typed(values)
            if column.null_count < len(column) or kinds == {type(None)}:
                yield name, column

    def _listed_columns(self, values: list[Any], name: str) -> Iterator[Named]:
        lists: list[Any] = [value if _holds_objects(value) else [] for value in values]
        offsets = pc.cumulative_sum(pa.array([0, *map(len, lists)], pa.int32()))
        items = [item if type(item) is dict else _NOTHING for item in chain.from_iterable(lists)]
        for leaf, column in self._record_columns(items, f"{name}."):
            if not types.is_nested(column.type):
                yield leaf, pa.ListArray.from_arrays(offsets, column)

    def _arrow_columns(self, columns: Iterable[Named], prefix: str) -> Iterator[Named]:
        for key, column in columns:
            name, kind = prefix + key, column.type
            if types.is_struct(kind):
                if self._opens(prefix, key):
                    yield from self._arrow_columns(_fields(column), f"{name}.")
            elif types.is_map(kind):
                if self._opens(prefix, key) and types.is_string(kind.key_type):
                    keys = column.keys.unique().to_pylist()[: limits.KEPT_COLUMNS]
                    entries = ((entry, pc.map_lookup(column, entry, "last")) for entry in keys)
                    yield from self._arrow_columns(entries, f"{name}.")
            elif not isinstance(kind, _LISTS):
                yield name, _plain_scalars(column)
            elif types.is_struct(kind.value_type):
                if plain(name) in self.wanted:
                    offsets = map_items(column, lambda items: items).offsets
                    for leaf, items in self._arrow_columns(_fields(column.flatten()), f"{name}."):
                        if not types.is_nested(items.type):
                            yield leaf, pa.ListArray.from_arrays(offsets, items)
            elif not types.is_nested(kind.value_type):
                yield name, map_items(column, _plain_scalars)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the repeats of a name, whatever their case."""
    taken: dict[str, str] = {}
    for name in names:
        free, count = name, 1
        while free.lower() in taken:
            count += 1
            free = f"{name}_{count}"
        taken[free.lower()] = free
    return list(taken.values())


def _table(columns: Iterable[Named], rows: int) -> pa.Table:
    found: dict[str, pa.Array] = {}
    for name, column in columns:
        while name in found:
            name += "_2"
        found[name] = column
    # A table without columns could not tell how many rows it has.
    return pa.table(found or {"": pa.nulls(rows)})


def _fields(structs: pa.StructArray) -> Iterator[Named]:
    return zip(structs.type.names, structs.flatten(), strict=True)


def _common_keys(records: Sequence[Record]) -> list[str]:
    """The records' keys. Where keys are data, such as ids, the rarest are left out to bound memory."""
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    if len(keys) <= limits.KEPT_COLUMNS:
        return keys
    counts = Counter(chain.from_iterable(records)).most_common()
    return [key for rank, (key, n) in enumerate(counts) if rank < limits.KEPT_COLUMNS or 2 * n > len(records)]


def _holds_objects(value: Any) -> bool:
    return type(value) is list and dict in map(type, value)


def _all_items(values: list[Any]) -> Iterator[Any]:
    return chain.from_iterable([value for value in values if type(value) is list])


def _typed(values: list[Any]) -> pa.Array:
    """JSON values in the one type that holds them all exactly, or else as text."""
    is_list = set(map(type, values)) - {type(None)} == {list}
    kinds = set(map(type, _all_items(values) if is_list else values)) - {type(None)}
    if is_list and list in kinds:
        return _typed([None if value and list in map(type, value) else value for value in values])
    if kinds == {int, float}:
        kinds = {float}
    if len(kinds) <= 1:
        kind = _SCALARS[kinds.pop()] if kinds else pa.null()
        try:
            return pa.array(values, pa.list_(kind) if is_list else kind)
        except (OverflowError, pa.ArrowInvalid):
            pass
    if is_list:
        return pa.array([value and [value_text(item) for item in value] for value in values], STRINGS)
    return pa.array(map(value_text, values), pa.string())


def _plain_scalars(column: pa.Array) -> pa.Array:
    """Null, bool, int64, double, string, binary, date or timestamp; whatever else, as text."""
    kind = column.type
    if types.is_dictionary(kind):
        return _plain_scalars(column.dictionary_decode())
    if isinstance(kind, pa.BaseExtensionType):
        return _plain_scalars(column.storage)
    if types.is_timestamp(kind):
        if kind.unit == "ns":
            column = pc.floor_temporal(column.cast(pa.timestamp("ns")), unit="microsecond")
        return column.cast(pa.timestamp("us", kind.tz and "UTC"), safe=False)
    if types.is_date(kind):
        return column.cast(pa.date32(), safe=False)
    if types.is_integer(kind) and not types.is_uint64(kind):
        return column.cast(pa.int64())
    if types.is_floating(kind):
        return column.cast(pa.float64())
    if types.is_binary(kind) or types.is_large_binary(kind) or types.is_fixed_size_binary(kind):
        return column.cast(pa.binary())
    if types.is_null(kind) or types.is_boolean(kind):
        return column
    return pa.nulls(len(column)) if types.is_nested(kind) else column.cast(pa.string())
