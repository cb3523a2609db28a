"""Kills a stream at seeded random moments, and compares its tables with an unbroken run's.

python -m benchmarks.jobs.faults [KILLS] [SEED]
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import topictide
from benchmarks.jobs.outputs import REPRODUCIBLE, contents, count, start, wait_until
from benchmarks.jobs.planted import planted, write_lines

_FILE_ROWS = 150
_FILES_A_KILL = 6
_VICTIMS = ("driver", "worker", "everything", "jvm")


def differing_tables(folder: Path, kills: int, seed: int) -> list[str]:
    generator, source, out = random.Random(seed), folder / "in", folder / "broken"
    source.mkdir()
    files = iter(range(kills * _FILES_A_KILL))

    def drop_file() -> None:
        number = next(files)
        rows = planted(_FILE_ROWS, seed + number, stories=6 + number, first=number * _FILE_ROWS)
        write_lines(source / f"{number:04}.jsonl", [*rows, "not JSON"])

    for kill in range(kills):
        done, victim = count(out, "story_documents"), _VICTIMS[kill % len(_VICTIMS)]
        drop_file()
        stream = start(
            "stream",
            source,
            "--out",
            out,
            "--window",
            "day",
            "--set",
            "jobs.refresh_seconds=1",
            stderr=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        try:
            wait_until(
                lambda done=done, stream=stream: (
                    count(out, "story_documents") > done or stream.poll() is not None
                )
            )
            assert stream.poll() is None, "the stream did not start"
            moment = generator.randrange(1, _FILES_A_KILL)
            for step in range(1, _FILES_A_KILL):
                drop_file()
                time.sleep(generator.uniform(0, 0.8))
                if step == moment:
                    _kill(stream, victim)
            if victim == "worker":  # which the stream must outlive
                wait_until(
                    lambda total=(kill + 1) * _FILES_A_KILL * _FILE_ROWS: (
                        count(out, "story_documents") >= total
                    )
                )
        finally:
            _kill(stream, "everything")
            stream.wait()
    topictide.stream(source, out, once=True)
    topictide.backfill(source, folder / "unbroken", window="day")
    names = (*REPRODUCIBLE, "rejects")
    broken, unbroken = contents(out, names), contents(folder / "unbroken", names)
    assert all(unbroken.values()), "an empty table proves nothing"
    return [name for name in names if broken[name] != unbroken[name]]


def _kill(stream: subprocess.Popen, victim: str) -> None:
    with suppress(psutil.NoSuchProcess, ProcessLookupError):
        if victim == "everything":
            os.killpg(stream.pid, signal.SIGKILL)
        elif victim == "driver":
            stream.kill()
        else:
            for jvm in psutil.Process(stream.pid).children():
                workers = [worker for daemon in jvm.children() for worker in daemon.children()]
                for process in workers if victim == "worker" else [jvm]:
                    process.kill()


if __name__ == "__main__":
    kills, seed = [*map(int, sys.argv[1:]), *(20, 0)[len(sys.argv) - 1 :]]
    with tempfile.TemporaryDirectory() as scratch:
        differing = differing_tables(Path(scratch), kills, seed)
    print(f"After {kills} kills: {', '.join(differing) or 'no table'} differs from an unbroken run's")
    sys.exit(bool(differing))
