import os
import signal
import subprocess

import pytest

from benchmarks.jobs.faults import differing_tables
from benchmarks.jobs.outputs import count, start, wait_until
from benchmarks.jobs.planted import planted, write_lines


def test_killing_the_driver_and_the_workers_changes_no_table(spark, tmp_path):
    assert differing_tables(tmp_path, kills=2, seed=1) == []


@pytest.mark.parametrize(
    ("stop", "half", "table"),
    [(signal.SIGTERM, "topics", "topics"), (signal.SIGINT, "stories", "story_documents")],
)
def test_a_signal_stops_a_stream_cleanly(stop, half, table, tmp_path, out):
    folder = write_lines(tmp_path / "in" / "0.jsonl", planted(100)).parent
    stream = start(
        "stream", folder, "--out", out, "--only", half, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    try:
        wait_until(lambda: count(out, table) or stream.poll() is not None)
        os.killpg(stream.pid, stop)  # as a terminal does
        printed, progress = stream.communicate(timeout=120)
    finally:
        stream.kill()
    assert stream.returncode == 0, progress
    assert "100 new documents" in printed
    assert not any(noise in progress for noise in ("Traceback", "Exception", "WARN"))
    assert not list((out / "_topictide/locks").glob("*/*"))
