"""A column of the input as vectors."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.errors import TopictideError

VECTOR = pa.list_(pa.float64())
LARGEST = 1e50  # fourth powers must stay finite
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def prepare(column: pa.ChunkedArray | pa.Array) -> pa.Array:
    """Lists of numbers, single numbers or text such as `[1, 2]` as lists of floats.

    A row is null if it is empty or holds anything but finite numbers.
    """
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_string(array.type) or pa.types.is_large_string(array.type):
        array = pc.split_pattern_regex(pc.utf8_trim(array, "[](){} \t\r\n"), r"\s*[,;]\s*|\s+")
    try:
        if pa.types.is_nested(array.type):
            lengths = pc.list_value_length(array).fill_null(0).to_numpy()
            values = _numbers(pc.list_flatten(array))
        else:
            lengths, values = np.ones(len(array), np.int64), _numbers(array)
    except pa.ArrowException as error:
        raise TopictideError(f"The vector column must hold lists of numbers, not {column.type}.") from error
    unusable = lengths == 0
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    unusable[np.searchsorted(offsets, np.flatnonzero(~(np.abs(values) <= LARGEST)), side="right") - 1] = True
    vectors = pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), pa.array(values), VECTOR)
    return vectors.take(pa.array(np.arange(len(array)), mask=unusable))


def _numbers(values: pa.Array) -> np.ndarray:
    """NaN for what is not a number."""
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        values = pc.if_else(pc.match_substring_regex(values, _NUMBER), values, None)
    return values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
