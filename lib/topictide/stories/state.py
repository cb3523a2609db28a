"""A feed's state as bytes: a format version, then named arrays, compressed."""

import struct

import msgspec
import numpy as np
import pyarrow as pa
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from topictide.errors import TopictideError
from topictide.stories.contracts import Arrays

FORMAT_VERSION = 1
_MAGIC = b"TTST"
_HEADER = struct.Struct("<4sIQ")  # magic, version, length before compression
_CODEC = pa.Codec("zstd", compression_level=-1)
_DAMAGED = "The stored state of the stories is damaged. Run `topictide rebuild` to make it again."


def encode(parts: dict[str, Arrays]) -> bytes:
    body = msgspec.msgpack.encode(
        {
            part: {name: (dtype_to_descr(a.dtype), a.shape, a.tobytes()) for name, a in arrays.items()}
            for part, arrays in parts.items()
        }
    )
    return _HEADER.pack(_MAGIC, FORMAT_VERSION, len(body)) + _CODEC.compress(body, asbytes=True)


def decode(state: bytes) -> dict[str, Arrays]:
    if len(state) < _HEADER.size or state[: len(_MAGIC)] != _MAGIC:
        raise TopictideError(_DAMAGED)
    _, version, length = _HEADER.unpack_from(state)
    if version > FORMAT_VERSION:
        raise TopictideError(
            f"The stored state of the stories has format {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade topictide."
        )
    try:
        parts = msgspec.msgpack.decode(_CODEC.decompress(memoryview(state)[_HEADER.size :], length))
    except (OSError, msgspec.DecodeError) as error:
        raise TopictideError(_DAMAGED) from error
    return {
        part: {
            name: np.frombuffer(bytearray(data), descr_to_dtype(kind)).reshape(shape)
            for name, (kind, shape, data) in arrays.items()
        }
        for part, arrays in parts.items()
    }


def pack_strings(name: str, strings: pa.Array) -> Arrays:
    """Strings, none of them null, as their lengths and their bytes."""
    strings = strings.cast(pa.string())
    if not len(strings):
        return {f"{name}.lengths": np.empty(0, np.int32), f"{name}.bytes": np.empty(0, np.uint8)}
    _, offsets, data = strings.buffers()
    offsets = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset)
    return {
        f"{name}.lengths": np.diff(offsets),
        f"{name}.bytes": np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]],
    }


def unpack_strings(name: str, arrays: Arrays) -> pa.Array:
    offsets = offsets_of(arrays[f"{name}.lengths"]).astype(np.int32)
    return pa.StringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(arrays[f"{name}.bytes"])
    )


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def places_in_use(sizes: np.ndarray, width: int) -> np.ndarray:
    """Flat indices of the first `sizes[row]` places of each row of a table that is `width` wide."""
    starts = offsets_of(sizes)
    return np.arange(starts[-1]) + np.repeat(np.arange(len(sizes)) * width - starts[:-1], sizes)
