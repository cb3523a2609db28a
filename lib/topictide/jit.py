"""The decorator that compiles every hot loop, once for a machine."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from filelock import FileLock
from numba.core.caching import UserProvidedCacheLocator
from numba.core.compiler_lock import global_compiler_lock

from topictide.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit` with a disk cache that workers share safely."""
    if function is None:
        return lambda function: kernel(function, **options)
    previous = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.ByContent"
    try:
        dispatcher = numba.njit(cache=True, **{"nogil": True, "error_model": "numpy", **options})(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = previous
    compile_alone = dispatcher.compile
    lock = FileLock(f"{_folder(function.__module__)}/{function.__name__}.lock")

    def compile_in_turn(signature: Any) -> Any:
        # The first worker compiles, and the others then find its result.
        with global_compiler_lock, lock:
            return compile_alone(signature)

    dispatcher.compile = compile_in_turn
    return dispatcher


class ByContent(UserProvidedCacheLocator):
    """Names the cache after the source, not its path, which differs for every application on a cluster."""

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> "ByContent":
        locator = cls(py_func, py_file)
        locator._cache_path = str(_folder(py_func.__module__))
        return locator

    def get_source_stamp(self) -> str:
        return ""


@cache
def _folder(module_name: str) -> Path:
    """A hash of a module's source and of the modules whose kernels it imports by name."""
    module = sys.modules[module_name]
    digest = hashlib.sha256(module.__loader__.get_data(module.__file__) + module_name.encode())  # type: ignore[union-attr]
    imported = {
        value.py_func.__module__ for value in vars(module).values() if numba.extending.is_jitted(value)
    }
    for name in sorted(imported - {module_name}):
        digest.update(_folder(name).name.encode())
    folder = cache_folder("kernels") / digest.hexdigest()[:16]
    folder.mkdir(exist_ok=True)
    return folder
