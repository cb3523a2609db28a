"""Find the files that the user's paths, folders and globs stand for."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from pyarrow import fs

from topictide.errors import TopictideError
from topictide.store.filesystem import absolute, resolve

_WILDCARD = re.compile(r"[*?[]")
_HIDDEN = re.compile(r"(^|/)([._]|~\$)")
_UNFINISHED = re.compile(r"(\.(tmp|temp|part|partial|filepart|crdownload|swp|_copying_)|~)$", re.IGNORECASE)
_NOT_DATA = re.compile(
    r"(^|/)(readme|licen[cs]e)(\.txt)?$|(^|/)(thumbs\.db|desktop\.ini)$"
    r"|\.(md|rst|pdf|docx?|html?|png|jpe?g|gif|svg|mp4|py|ipynb|sh|toml|ya?ml|crc|md5|sha256)$",
    re.IGNORECASE,
)


class InputFile(NamedTuple):
    uri: str
    size: int
    modified: int  # microseconds


def list_files(inputs: Sequence[str], missing_ok: bool = False) -> list[InputFile]:
    """Every file that the inputs name, once, in order of URI."""
    found: dict[str, InputFile] = {}
    for given in inputs:
        try:
            files = _expand(absolute(given))
        except OSError as error:
            raise TopictideError(f"cannot list {given}: {error}") from error
        if not files and not missing_ok:
            raise TopictideError(f"no input files at {given}")
        found.update((file.uri, file) for file in files)
    return sorted(found.values())


def _expand(uri: str) -> list[InputFile]:
    filesystem, path = resolve(uri)
    entry = filesystem.get_file_info(path)
    if entry.is_file:
        return [_input_file(uri, entry)]
    if entry.type == fs.FileType.NotFound and (wildcard := _WILDCARD.search(uri)):
        cut = uri.rindex("/", 0, wildcard.start())
        return list(_files_in(uri[:cut] or "/", uri[cut + 1 :].split("/")))
    return list(_files_in(uri, []))


def _files_in(folder: str, pattern: list[str]) -> Iterator[InputFile]:
    """Only folders that the glob can match are listed."""
    filesystem, path = resolve(folder)
    recursive = not pattern or pattern[0] == "**"
    for entry in filesystem.get_file_info(fs.FileSelector(path, allow_not_found=True, recursive=recursive)):
        name = entry.path[len(path) :].lstrip("/")
        uri = f"{folder.rstrip('/')}/{name}"
        if entry.is_file:
            if _is_data(name) and _matches(name.split("/"), pattern):
                yield _input_file(uri, entry)
        elif not recursive and fnmatchcase(name, pattern[0]) and not _HIDDEN.search(name):
            yield from _files_in(uri, pattern[1:])


def _is_data(name: str) -> bool:
    return not (_HIDDEN.search(name) or _UNFINISHED.search(name) or _NOT_DATA.search(name))


def _matches(steps: list[str], pattern: list[str]) -> bool:
    """Whether the glob matches the file, or a folder that holds it."""
    if not pattern or not steps:
        return not pattern
    if pattern[0] == "**":
        return _matches(steps, pattern[1:]) or _matches(steps[1:], pattern)
    return fnmatchcase(steps[0], pattern[0]) and _matches(steps[1:], pattern[1:])


def _input_file(uri: str, entry: fs.FileInfo) -> InputFile:
    return InputFile(uri, entry.size, (entry.mtime_ns or 0) // 1000)
