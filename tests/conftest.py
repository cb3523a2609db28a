import subprocess

import pytest
from filelock import FileLock

from benchmarks.jobs.outputs import COMMAND


@pytest.fixture(scope="session")
def spark():
    from topictide.spark.session import get_session

    return get_session(["kafka://"])


@pytest.fixture(scope="session")
def demo_output(tmp_path_factory, worker_id):
    """The demo's output, made once for all test processes; what it printed is in `printed.txt` beside it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "demo"
    with FileLock(f"{folder}.lock"):
        if not (folder / "printed.txt").exists():
            folder.mkdir(exist_ok=True)
            done = subprocess.run([*COMMAND, "demo"], cwd=folder, capture_output=True, text=True, check=False)
            assert done.returncode == 0, done.stderr
            (folder / "printed.txt").write_text(done.stdout)
    return folder / "topictide-demo"
