"""Columns of any type as text, labels, vectors or sentiment.

Text is the common ground: a column of mixed types arrives as text, as does every CSV column, and each
function here gives the same result for a value and for its text.
"""

import ast
import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import FLOATS, STRINGS
from topictide.readers.json_values import BadJsonError, parse_json, to_json

Column: TypeAlias = pa.Array | pa.ChunkedArray

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_POLARITIES = {"positive": 1.0, "pos": 1.0, "neutral": 0.0, "neu": 0.0, "negative": -1.0, "neg": -1.0}
EXACT_INTEGERS = 2.0**53


def whole(column: Column) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def flags(mask: Column) -> np.ndarray:
    """A boolean column as an array, with null as false."""
    mask = whole(mask)
    return (mask.fill_null(False) if mask.null_count else mask).to_numpy(zero_copy_only=False)


def only(column: pa.Array, keep: Column | np.ndarray) -> pa.Array:
    """The column with null where `keep` does not hold."""
    return pc.if_else(keep, column, pa.scalar(None, column.type))


def each_distinct(column: pa.Array, convert: Callable[[Any], Any], kind: pa.DataType) -> pa.Array:
    encoded = column.dictionary_encode()
    return pa.array(map(convert, encoded.dictionary.to_pylist()), kind).take(encoded.indices)


def map_items(lists: pa.Array, convert: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply a function of columns to the items of a list column."""
    offsets = np.append(0, pc.list_value_length(lists).fill_null(0).to_numpy().cumsum())
    return pa.ListArray.from_arrays(offsets, convert(lists.flatten()), mask=lists.is_null())


def as_text(column: Column) -> pa.Array:
    column = whole(column)
    if pa.types.is_list(column.type):
        lists = map_items(column, as_text).to_pylist()
        return pa.array([to_json(items) if items else None for items in lists], pa.string())
    if pa.types.is_binary(column.type):
        return each_distinct(column, _decoded_or_hex, pa.string())
    if pa.types.is_floating(column.type):
        # A whole number reads the same whether or not its column also has fractions.
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), EXACT_INTEGERS))
        integers = only(column, is_whole).cast(pa.int64()).cast(pa.string())
        return pc.coalesce(integers, only(column, pc.invert(pc.is_nan(column))).cast(pa.string()))
    return column.cast(pa.string())


def _decoded_or_hex(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.hex()


def value_text(value: Any) -> str | None:
    """`as_text` for one value of JSON or of a workbook."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list):
        return to_json([value_text(item) for item in value]) if value else None
    if isinstance(value, float):
        if value.is_integer() and abs(value) < EXACT_INTEGERS:
            return str(int(value))
        if not 1e-4 < abs(value) < 1e9:  # where spellings of the exponent differ
            return pa.scalar(value).cast(pa.string()).as_py()
    return to_json(value)


def filled(text: pa.Array) -> pa.Array:
    """Text with null for every blank."""
    blank = pc.or_(pc.equal(text, ""), pc.utf8_is_space(text))
    return only(text, pc.invert(blank)) if pc.any(blank).as_py() else text


def as_numbers(column: pa.Array) -> pa.Array:
    """Doubles, with null for what is not a number."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column.cast(pa.float64(), safe=False)
    text = pc.utf8_trim_whitespace(as_text(column))
    return only(text, pc.match_substring_regex(text, _NUMBER)).cast(pa.float64())


def parse_list(text: str) -> list[Any] | None:
    """A list as JSON or Python writes it, or None."""
    if not text.startswith("[") or not text.endswith("]"):
        return None
    try:
        return parse_json(text.encode())
    except BadJsonError:
        try:
            with warnings.catch_warnings(action="ignore"):
                items = ast.literal_eval(text)
            return parse_json(to_json(items).encode())
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, BadJsonError):
            return None


def as_labels(column: pa.Array) -> pa.Array:
    """Lists of text, never null and without blanks. A scalar is one label."""
    if not pa.types.is_list(column.type):
        column = each_distinct(as_text(column), _split_labels, STRINGS)
    labels = filled(as_text(column.flatten()))
    ends = np.append(0, pc.list_value_length(column).fill_null(0).to_numpy().cumsum())
    offsets = np.append(0, flags(labels.is_valid()).cumsum())[ends]
    return pa.ListArray.from_arrays(offsets, labels.drop_null())


def _split_labels(text: str) -> list[str | None]:
    items = parse_list(text.strip())
    return [text] if items is None else [value_text(item) for item in items]


def as_vectors(column: pa.Array) -> pa.Array:
    """Lists of finite doubles, with null for anything else."""
    if not pa.types.is_list(column.type):
        inside = pc.utf8_trim(pc.replace_substring(as_text(column), '"', ""), "[](){} \t\r\n")
        column = pc.split_pattern_regex(inside, r"\s*[,;]\s*|\s+")
    vectors = map_items(column, as_numbers).cast(FLOATS)
    sound = flags(pc.greater(pc.list_value_length(vectors), 0))
    sound[pc.list_parent_indices(vectors).to_numpy()[~flags(pc.is_finite(vectors.flatten()))]] = False
    return only(vectors, sound)


def as_sentiment(column: pa.Array) -> pa.Array:
    """Finite doubles from numbers or from the three words, with null for anything else."""
    if pa.types.is_string(column.type):
        words = each_distinct(column, lambda word: _POLARITIES.get(word.strip().lower()), pa.float64())
        scores = pc.coalesce(words, as_numbers(pc.replace_substring(column, ",", ".")))
    else:
        scores = as_numbers(column)
    return only(scores, pc.is_finite(scores))
