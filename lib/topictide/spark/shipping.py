"""Packs this package and the libraries it needs, for executors that have only Python."""

import hashlib
import os
import tarfile
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import topictide
from topictide.cache import cache_folder

_FOLDERS = ("topictide-code", "topictide-libraries")  # in each executor's working directory
EXECUTOR_PATH = os.pathsep.join(f"./{folder}" for folder in _FOLDERS)


def archives() -> list[str]:
    """Values for `spark.archives`. Each is built once for its contents."""
    package = Path(topictide.__file__).parent
    code = {str(path.relative_to(package.parent)): path for path in package.rglob("*") if path.is_file()}
    libraries = {
        str(file): Path(str(library.locate_file(file)))
        for library in _libraries("topictide", {}).values()
        for file in library.files or ()
        if file.parts[0] != ".."
    }
    return [f"{_archive(files)}#{folder}" for files, folder in zip((code, libraries), _FOLDERS, strict=True)]


def _libraries(name: str, found: dict[str, Distribution]) -> dict[str, Distribution]:
    """Everything that a distribution needs, but for pyspark, which executors have."""
    for requirement in map(Requirement, distribution(name).requires or ()):
        needed = canonicalize_name(requirement.name)
        applies = requirement.marker is None or requirement.marker.evaluate({"extra": ""})
        if applies and needed != "pyspark" and needed not in found:
            found[needed] = distribution(needed)
            _libraries(needed, found)
    return found


def _archive(files: dict[str, Path]) -> Path:
    members = sorted(
        (name, path) for name, path in files.items() if "__pycache__" not in name and path.exists()
    )
    stamps = [(name, path.stat().st_size, path.stat().st_mtime_ns) for name, path in members]
    archive = cache_folder("archives") / f"{hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]}.tar"
    if not archive.exists():
        draft = archive.with_suffix(f".{os.getpid()}")
        with tarfile.open(draft, "w", format=tarfile.GNU_FORMAT, dereference=True) as tar:
            for name, path in members:
                tar.add(path, name)
        draft.replace(archive)
    return archive
