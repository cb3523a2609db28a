import pytest

import topictide
from benchmarks.jobs.planted import write_lines
from topictide.errors import JobFailedError
from topictide.store.table import Table


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def backfill(tmp_path, out):
    """Write rows to a new file and backfill it, by default into `out`."""
    files = (tmp_path / f"in-{number}.jsonl" for number in range(1000))

    def run(rows, into=out, **settings):
        return topictide.backfill(write_lines(next(files), rows), into, **{"window": "day", **settings})

    return run


@pytest.fixture
def crash_at(monkeypatch):
    """Run a job that dies just before its next commit to a table."""

    def run(name, job):
        commit = Table.commit

        def failing(table, change, *arguments, **options):
            if table.uri.endswith(f"/{name}") and (change.added or change.removed):
                raise JobFailedError("crashed")
            commit(table, change, *arguments, **options)

        with monkeypatch.context() as patch, pytest.raises(JobFailedError, match="crashed"):
            patch.setattr(Table, "commit", failing)
            job()

    return run
