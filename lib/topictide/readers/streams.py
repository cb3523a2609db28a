"""Open a file as bytes or text, and explain why one cannot be read."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from topictide.errors import TopictideError
from topictide.store.filesystem import resolve

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"} | {
    b"BZh%d" % n: "bz2" for n in range(1, 10)
}
_UNSUPPORTED = {b"\xfd7zX": "xz", b"7z\xbc\xaf": "7z", b"Rar!": "RAR"}


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def open_bytes(uri: str) -> pa.NativeFile:
    """A file's content, decompressed. It is seekable unless it was compressed."""
    filesystem, path = resolve(uri)
    file = filesystem.open_input_file(path)
    magic = file.read(4)
    if magic in _UNSUPPORTED:
        file.close()
        raise TopictideError(f"{uri} is packed with {_UNSUPPORTED[magic]}; unpack it first")
    file.seek(0)
    compression = next((name for start, name in _COMPRESSIONS.items() if magic.startswith(start)), None)
    return pa.CompressedInputStream(file, compression) if compression else file


def open_seekable(uri: str) -> pa.NativeFile:
    file = open_bytes(uri)
    if file.seekable():
        return file
    with file:
        return pa.BufferReader(file.read())


def open_text(uri: str, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(open_bytes(uri), "utf-8-sig" if is_utf8(encoding) else encoding, newline="")


@contextmanager
def explained(uri: str, encoding: str) -> Iterator[None]:
    """Turn a failure to read a file into a message that names it."""
    try:
        yield
    except UnicodeError as error:
        raise TopictideError(
            f"{uri} is not {encoding} text; give its encoding with --encoding, such as cp1252 or utf-16"
        ) from error
    except (OSError, pa.ArrowException) as error:
        cause = " ".join(str(error).split())
        raise TopictideError(f"cannot read {uri}, which may be damaged or incomplete: {cause}") from error
