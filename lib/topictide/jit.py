"""The decorator that compiles every hot loop."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit` with a disk cache that is safe across upgrades and read-only installs.

    numba looks only at a function's own file, so it would keep running the old code of a kernel imported
    from another one. Here the cache folder is named after the sources of both.
    """
    if function is None:
        return lambda function: kernel(function, **options)
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_root() / _fingerprint(function.__module__))
    try:
        return numba.njit(cache=True, **{"nogil": True, "error_model": "numpy", **options})(function)
    finally:
        numba.config.CACHE_DIR = previous


@cache
def _cache_root() -> Path:
    root = user_cache_path("topictide") / "kernels"
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError:  # executors often have no home folder
        root = Path(tempfile.gettempdir()) / f"topictide-kernels-{os.getuid()}"
        root.mkdir(mode=0o700, exist_ok=True)
        if root.stat().st_uid != os.getuid():  # cached code is executed, so it must be our own
            root = Path(tempfile.mkdtemp(prefix="topictide-kernels-"))
    return root


@cache
def _fingerprint(module_name: str) -> str:
    """A hash of a module's source and of the modules whose kernels it imports by name."""
    module = sys.modules[module_name]
    digest = hashlib.sha256(module.__loader__.get_data(module.__file__))  # type: ignore[union-attr]
    imported = {
        value.py_func.__module__ for value in vars(module).values() if numba.extending.is_jitted(value)
    }
    for name in sorted(imported - {module_name}):
        digest.update(_fingerprint(name).encode())
    return digest.hexdigest()[:16]
