import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from topictide.errors import BusyError
from topictide.store.locks import LEASE_SECONDS, Lock, sole_stream
from topictide.store.output import Output

HOLDER = """
import sys
from topictide.store.locks import Lock, Output
print(Lock(Output(sys.argv[1]), "stream").acquire(), flush=True)
sys.stdin.read()
"""


def test_holders_never_overlap(tmp_path):
    inside, seen = [], []

    def work(number):
        with Lock(Output(tmp_path), "documents").held():
            inside.append(number)
            time.sleep(0.01)
            seen.append(len(inside))
            inside.pop()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(12)))
    assert seen == [1] * 12


def test_a_second_stream_is_refused_until_the_first_is_killed(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], **pipes) as holder:
        assert holder.stdout.readline() == b"True\n"
        with pytest.raises(BusyError, match="already running"), sole_stream(Output(tmp_path)):
            pass
        holder.kill()
    with sole_stream(Output(tmp_path)):
        assert Lock(Output(tmp_path), "stream").is_taken()
    assert not Lock(Output(tmp_path), "stream").is_taken()


def test_a_claim_from_another_machine_lasts_for_its_lease(tmp_path):
    output = Output(tmp_path)
    claim = Path(output.private, "locks/stories/elsewhere_1_1_claim")
    claim.parent.mkdir(parents=True)
    claim.touch()
    lock = Lock(output, "stories")
    assert not lock.acquire()
    os.utime(claim, (0, time.time() - LEASE_SECONDS - 1))
    assert lock.acquire()
    assert not claim.exists()
    lock.release()
