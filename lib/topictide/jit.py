"""The decorator that compiles every hot loop, once for a machine."""

import hashlib
import inspect
import re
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

_IMPORT = re.compile(r"^from (topictide\.[\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """`numba.njit` with a disk cache that workers share safely."""
    if function is None:
        return lambda function: kernel(function, **options)
    config: Any = numba.config
    previous = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.ByContent"
    try:
        dispatcher = numba.njit(cache=True, **{"nogil": True, "error_model": "numpy", **options})(function)
    finally:
        config.CACHE_LOCATOR_CLASSES = previous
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
    folder = cache_folder("kernels") / _fingerprint(module_name)
    folder.mkdir(exist_ok=True)
    return folder


@cache
def _fingerprint(module_name: str) -> str:
    """A hash of a module's source and of all that it imports from this package.

    numba looks only at a function's own file, and would keep the old code of an imported kernel or constant.
    """
    source = inspect.getsource(sys.modules[module_name])
    digest = hashlib.sha256(f"{module_name} {source}".encode())
    for package, names in _IMPORT.findall(source):
        for name in (package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))):
            if name in sys.modules:
                digest.update(_fingerprint(name).encode())
    return digest.hexdigest()[:16]
