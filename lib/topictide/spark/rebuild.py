"""Makes topics or stories again from `documents`, under new settings."""

from collections.abc import Sequence

from topictide.config import amend
from topictide.errors import TopictideError
from topictide.readers.kept import stored_name
from topictide.spark.backfill import update
from topictide.spark.job import Job, carried_columns
from topictide.spark.reorder import move_windows
from topictide.store import filesystem
from topictide.store.files import Change
from topictide.store.locks import Lock, sole_stream
from topictide.store.progress import stories_checkpoint
from topictide.store.remembered import changed_for, made_halves, moves_windows
from topictide.store.schemas import STORY_TABLES, TOPIC_TABLES

_WINDOWS = "windows"


def rebuild(job: Job, halves: Sequence[str]) -> None:
    output = job.output
    with sole_stream(output):
        with Lock(output, "stories").held(), Lock(output, "documents").held(), Lock(output, "results").held():
            output.reload()
            assert output.manifest
            _check(job, halves)
            _keep_reading_zone(job)
            moved = [_WINDOWS] if moves_windows(output.config, job.config) else []
            steps = tuple(sorted({*output.manifest.rebuilding, *halves, *moved}))
            # Stored first: until the steps are done, other jobs refuse the output and a rebuild resumes them.
            output.save(job.config, steps)
            if _WINDOWS in steps:
                move_windows(job)
            for name in {
                **(TOPIC_TABLES if "topics" in steps else {}),
                **(STORY_TABLES if "stories" in steps else {}),
            }:
                table = output.table(name)
                table.commit(Change([], table.snapshot().files), {"arrival": 0})
            if "stories" in steps:
                filesystem.remove(stories_checkpoint(output))
                output.table("documents").commit(Change(), {"stories_begun": 0})
            output.save(job.config)
        update(job, steps)


def _keep_reading_zone(job: Job) -> None:
    """Stored times do not move. Read in the new zone, the same input would be new documents."""
    zone = job.output.config.timezone
    if job.config.timezone != zone and job.config.input_timezone is None:
        job.config = amend(job.config, {"input_timezone": zone})
        job.tell([f"Times without an offset are still read as {zone}; input_timezone sets that"])


def _check(job: Job, halves: Sequence[str]) -> None:
    for half in made_halves(job.output):
        if half not in halves and (changed := changed_for(half, job.output.config, job.config)):
            raise TopictideError(f"the {half} were also made with {'; '.join(changed)}. Leave out --only")
    for column in carried_columns(job.config):
        if stored_name(column) not in job.output.table("documents").schema.names:
            raise TopictideError(f"the documents of {job.output.uri} have no column {column}")
