"""Arrow strings as NumPy arrays, and back, without copying."""

import numpy as np
import pyarrow as pa

_TEXT = pa.large_string()


def contiguous(strings: pa.Array | pa.ChunkedArray, kind: pa.DataType = _TEXT) -> pa.Array:
    """One array of that type, in which nulls are empty."""
    strings = strings.cast(kind)
    if isinstance(strings, pa.ChunkedArray):
        strings = strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()
    return strings.fill_null("") if strings.null_count else strings


def string_buffers(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The int64 offsets and the bytes of strings. Both are always read-only, so a kernel compiles once."""
    strings = contiguous(strings, pa.large_binary())
    _, offsets, data = strings.buffers()
    arrays = (
        np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset),
        np.frombuffer(data, np.uint8),
    )
    for array in arrays:
        array.flags.writeable = False
    return arrays


def from_buffers(offsets: np.ndarray, data: np.ndarray) -> pa.LargeStringArray:
    """The caller answers for the bytes being UTF-8."""
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


def number(values: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each value's int32 index among the distinct values, and those."""
    encoded = values.dictionary_encode()
    return encoded.indices.to_numpy().copy(), encoded.dictionary


def in_use(indices: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Those of `range(count)` that occur in `indices`, and each index's int32 position among them."""
    indices = indices.astype(np.intp)
    used = np.zeros(count, np.bool_)
    used[indices] = True
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1).take(indices)
