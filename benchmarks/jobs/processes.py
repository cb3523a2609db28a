"""The wall time and memory of a command with all that it starts."""

import os
import subprocess
import time
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from benchmarks.jobs.outputs import COMMAND
from benchmarks.measure import Row


class Run(NamedTuple):
    seconds: float
    peak_bytes: int

    def row(self, work: str, documents: int = 0, **comparison: Any) -> Row:
        return Row(work, self.seconds, documents, self.peak_bytes, **comparison)


def memory(pid: int) -> int:
    """Of a process and its descendants, with pages that forked workers share counted once."""
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def run(*command: object, cores: int | None = None) -> Run:
    def confine() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    began, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(list(map(str, command)), preexec_fn=confine, **quiet) as process:
        while True:
            try:
                code = process.wait(1)
                break
            except psutil.TimeoutExpired:
                peak = max(peak, memory(process.pid))
    assert code == 0, f"{' '.join(map(str, command))} failed"
    return Run(time.perf_counter() - began, peak)


def topictide(*arguments: object, cores: int | None = None) -> Run:
    return run(*COMMAND, *arguments, cores=cores)


def quickest(*command: object) -> float:
    """The best of three, for commands that take about a second."""
    times = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return min(times)
