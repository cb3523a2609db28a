"""Topic detection and tracking for text streams, on Spark and Delta."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from topictide.errors import TopictideError

if TYPE_CHECKING:
    from topictide.api import backfill, forget, maintain, rebuild, stream
    from topictide.explore.results import Results

__all__ = ["TopictideError", "backfill", "forget", "maintain", "open", "rebuild", "stream"]


def open(location: str | os.PathLike[str]) -> "Results":
    """The results in an output folder. No JVM is started."""
    from topictide.explore.results import Results

    return Results(location)


def __getattr__(name: str) -> Any:
    # The jobs are imported on use, which keeps `--help` and the listing commands quick.
    if name in __all__:
        return getattr(import_module("topictide.api"), name)
    raise AttributeError(f"module 'topictide' has no attribute {name!r}")
