"""From a file of 1,000 documents appearing to its rows in `story_documents`."""

import os
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable

from benchmarks.corpora import ARTICLES, load
from benchmarks.jobs.backfills import FLOORS, as_lines, scratch, warm_up
from benchmarks.jobs.outputs import COMMAND, wait_until
from benchmarks.measure import Row

_BATCH, _WARMING, _TIMED = 1000, 8, 12


def latency(corpora: Path) -> Iterator[Row]:
    warm_up(corpora)
    documents = load(corpora, ARTICLES)
    ours = _median(
        "ours", documents, lambda folder, out: [*COMMAND, "stream", folder, "--out", out, "--window", "month"]
    )
    theirs = _median("floor", documents, lambda folder, out: [*FLOORS, "follow", folder, out])
    beside = "an empty stateful query writing one Delta table"
    yield Row(
        "A micro-batch of 1,000, from arrival to its rows", ours, beside=beside, theirs=theirs, at_most=4
    )


def _median(name: str, documents: pa.Table, command) -> float:
    folder, out = scratch(f"{name}-in"), scratch(f"{name}-out")
    folder.mkdir()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command(str(folder), str(out)), start_new_session=True, **quiet)
    table, seconds = out / "story_documents", []
    try:
        for batch in range(_WARMING + _TIMED):
            file = as_lines(f"{batch}.jsonl", documents.slice(batch * _BATCH, _BATCH))
            time.sleep(0.5)  # so that the last batch has wound up
            file.rename(folder / file.name)
            began = time.perf_counter()
            wait_until(lambda total=(batch + 1) * _BATCH: _rows(table) >= total, step=0.03)
            seconds.append(time.perf_counter() - began)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
    return statistics.median(seconds[_WARMING:])


def _rows(table: Path) -> int:
    return DeltaTable(table).count() if any(table.glob("_delta_log/*.json")) else 0
