"""Runs the command, and reads its tables as any other Delta client would."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable

COMMAND = (sys.executable, "-m", "topictide")
REPRODUCIBLE = ("documents", "topics", "topic_documents", "links", "story_documents", "story_events")


def start(*arguments: object, **options) -> subprocess.Popen:
    """The command in a process group of its own."""
    return subprocess.Popen([*COMMAND, *map(str, arguments)], start_new_session=True, text=True, **options)


def rows(out: Path | str, name: str) -> list[dict]:
    """A table's rows in a fixed order."""
    return sorted(pa.table(DeltaTable(f"{out}/{name}").scan()).to_pylist(), key=repr)


def count(out: Path, name: str) -> int:
    return DeltaTable(out / name).count() if (out / "_topictide/output.json").exists() else 0


def contents(out: Path | str, names=REPRODUCIBLE) -> dict[str, list[dict]]:
    return {name: rows(out, name) for name in names}


def wait_until(condition: Callable[[], object], seconds: float = 240, step: float = 0.1) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"not within {seconds} s")
        time.sleep(step)
