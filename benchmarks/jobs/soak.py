"""Feeds a stream micro-batch after micro-batch from Kafka, and prints whether it stays level.

python -m benchmarks.jobs.soak [BATCHES]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.command import print_head, print_row
from benchmarks.jobs.broker import running_broker
from benchmarks.jobs.outputs import count, start, wait_until
from benchmarks.jobs.planted import planted
from benchmarks.jobs.processes import memory
from topictide.store import filesystem
from topictide.store.output import Output

_BATCH = 200
_PARTS = 5


def soak(folder: Path, batches: int) -> None:
    out, samples = folder / "out", []
    with running_broker(folder) as broker:
        broker.send("soak", planted(1))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        stream = start("stream", broker.source("soak"), "--out", out, "--window", "day", **quiet)
        try:
            wait_until(lambda: count(out, "story_documents"))
            done = Output.open(out).table("story_documents")
            print_head(["Batches", "Median batch time", "Memory", "Checkpoints", "Files in `documents`"])
            for batch in range(1, batches + 1):
                # The cast of stories turns over as the stream goes on.
                first = 1 + (batch - 1) * _BATCH
                broker.send(
                    "soak", planted(_BATCH, batch, stories=60, minutes=0.5, first=first, first_story=batch)
                )
                began = time.perf_counter()
                wait_until(lambda total=first + _BATCH: done.count() >= total)
                seconds = time.perf_counter() - began
                if batch % 5 == 0:
                    checkpoints = sum(file.size for file in filesystem.listing(f"{out}/_checkpoints", True))
                    files = len(Output.open(out).table("documents").snapshot().files)
                    samples.append((seconds, memory(stream.pid) / 1e6, checkpoints / 1e6, files))
                if batch % (batches // _PARTS) == 0:
                    seconds, resident, checkpoints, files = map(statistics.median, zip(*samples, strict=True))
                    print_row(
                        [
                            f"to {batch}",
                            f"{seconds:.2f} s",
                            f"{resident:,.0f} MB",
                            f"{checkpoints:.1f} MB",
                            round(files),
                        ]
                    )
                    samples.clear()
        finally:
            stream.terminate()
            stream.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        soak(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 500)
