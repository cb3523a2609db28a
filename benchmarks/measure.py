"""Timing a piece of work, and a row of the speed table."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np
import psutil
import pyarrow as pa
from threadpoolctl import threadpool_limits

WARM_UP = 500  # documents


class Row(NamedTuple):
    work: str
    ours: float
    documents: int = 0  # that were handled in `ours` seconds
    peak_bytes: int = 0
    beside: str = ""  # the peer or floor, and its sample if it had one
    theirs: float | None = None  # for the same work
    faster: float | None = None  # the target: at least this many times faster
    at_most: float | None = None  # or at most this many times theirs
    unit: str = "s"


class Measured(NamedTuple):
    seconds: float  # of CPU, in all threads
    peak_bytes: int  # of the whole process, input included
    added_bytes: int  # above what the process held before the work
    count: int | None  # what the work returned, if that is a number

    def row(self, work: str, documents: int, **comparison: Any) -> Row:
        return Row(work, self.seconds, documents, self.peak_bytes, **comparison)


def one_thread() -> None:
    pa.set_cpu_count(1)
    threadpool_limits(1)


def fresh_processes(count: int = 1) -> ProcessPoolExecutor:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    return ProcessPoolExecutor(count, get_context("spawn"), initializer=one_thread)


def portable(data: Any) -> Any:
    """A copy of a table that is a slice, which would otherwise carry its whole parent to another process."""
    return data.take(np.arange(len(data))) if isinstance(data, pa.Table) else data


def measure(work: Callable[..., Any], data: Any, *arguments: Any, warm_up: Any = None) -> Measured:
    """Run `work(data, *arguments)` once, on one thread of a new process.

    A run on `warm_up`, by default the first documents, comes first to pay for imports and compiling.
    """
    with fresh_processes() as pool:
        return pool.submit(_measure, work, portable(data), arguments, portable(warm_up)).result()


def _measure(work: Callable[..., Any], data: Any, arguments: tuple, warm_up: Any) -> Measured:
    work(data[:WARM_UP] if warm_up is None else warm_up, *arguments)
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    started = time.process_time()
    result = work(data, *arguments)
    seconds = time.process_time() - started
    done.set()
    peak = max(*sizes, process.memory_info().rss)
    return Measured(seconds, peak, peak - sizes[0], result if isinstance(result, int) else None)
