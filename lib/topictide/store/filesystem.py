"""One way to reach files, on a local disk or in an object store."""

import os
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from pyarrow import fs

from topictide.errors import TopictideError

Location = str | os.PathLike[str]

_OBJECT_STORES = ("s3", "gcs")  # which have no folders, and show a file only when it is whole


def absolute(location: Location) -> str:
    """An absolute local path or a URI, which means the same in every process."""
    scheme, separator, rest = os.fspath(location).partition("://")
    if not separator:
        return str(Path(location).expanduser().absolute())
    if scheme == "file":
        return unquote(rest)
    return f"{'s3' if scheme == 's3a' else scheme}://{rest.rstrip('/')}"


def resolve(location: Location) -> tuple[fs.FileSystem, str]:
    """The file system that holds a location, and the location's path in it."""
    uri = absolute(location)
    scheme, separator, rest = uri.partition("://")
    if not separator:
        return fs.LocalFileSystem(), uri
    authority, _, path = rest.partition("/")
    filesystem, root = _connect(f"{scheme}://{authority}")
    return filesystem, f"{root.rstrip('/')}/{path}"


@lru_cache(maxsize=16)
def _connect(root: str) -> tuple[fs.FileSystem, str]:
    try:
        # Left to find the region, Arrow would ask Amazon about a bucket that is on another server.
        region = os.environ.get("AWS_REGION", "us-east-1" if "AWS_ENDPOINT_URL" in os.environ else "")
        return fs.FileSystem.from_uri(
            f"{root}?region={region}" if region and root.startswith("s3:") else root
        )
    except (OSError, ValueError) as error:
        raise TopictideError(f"cannot reach {root}: {error}") from error


def read_bytes(location: str) -> bytes | None:
    filesystem, path = resolve(location)
    try:
        with filesystem.open_input_file(path) as file:
            return file.read()
    except FileNotFoundError:
        return None


def write_bytes(location: str, data: bytes) -> None:
    """Replace a file, so that a reader or a crash sees all of it or none."""
    filesystem, path = resolve(location)
    folder, _, name = path.rpartition("/")
    draft = path
    if filesystem.type_name not in _OBJECT_STORES:
        draft = f"{folder}/.{name}.{os.urandom(4).hex()}.tmp"
        filesystem.create_dir(folder)
    with filesystem.open_output_stream(draft, compression=None) as file:
        file.write(data)
    if draft != path:
        filesystem.move(draft, path)


def listing(folder: str, recursive: bool = False) -> list[fs.FileInfo]:
    """A folder's finished files by name; none if it is not there."""
    filesystem, path = resolve(folder)
    entries = filesystem.get_file_info(fs.FileSelector(path, allow_not_found=True, recursive=recursive))
    files = [entry for entry in entries if entry.is_file and not entry.base_name.startswith(".")]
    return sorted(files, key=lambda entry: entry.path)


def exists(location: str) -> bool:
    filesystem, path = resolve(location)
    return filesystem.get_file_info(path).type != fs.FileType.NotFound


def remove(location: str) -> None:
    """Delete a file or a whole folder, if it is there."""
    filesystem, path = resolve(location)
    kind = filesystem.get_file_info(path).type
    if kind == fs.FileType.Directory:
        filesystem.delete_dir(path)
    elif kind == fs.FileType.File:
        filesystem.delete_file(path)
