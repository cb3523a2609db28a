"""Garbage collection, compaction and vacuum. All of it is safe beside a running stream."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from topictide.config import Config, JobSettings
from topictide.runs import runs
from topictide.store.census import computed
from topictide.store.files import Change, DataFile, Snapshot
from topictide.store.locks import Lock
from topictide.store.output import Output
from topictide.store.progress import awaiting_stories, has_checkpoint, is_mid_batch, oldest_version_needed
from topictide.store.schemas import INGEST_TABLES, TABLES
from topictide.topics.garbage import collect

_DAY_MILLISECONDS = 86_400_000
_FILE_ROWS, _FILE_BYTES = 200_000, 32 << 20
_ROUTINE_FILES = 32  # that a job's own upkeep must be able to merge away before it bothers


@dataclass
class Upkeep:
    hidden_topics: int = 0
    merged_files: dict[str, int] = field(default_factory=dict)  # by table, how many fewer there are
    deleted_files: dict[str, int] = field(default_factory=dict)


def maintain(output: Output, settings: Config, dry_run: bool = False) -> Upkeep:
    done = Upkeep()
    with Lock(output, "results").held():
        done.hidden_topics = _hide_garbage(output, settings, dry_run)
    for name in TABLES:
        with Lock(output, _lock_name(name)).held():
            done.merged_files[name] = _compact(output, name, 1, dry_run)
            done.deleted_files[name] = _vacuum(output, name, settings.jobs, dry_run)
    return done


def tidy(output: Output, settings: JobSettings) -> None:
    """What jobs do as they go, so that files stay few without `maintain`. It waits for no other job."""
    hour = int(time.time() // 3600)
    for name in TABLES:
        table, lock = output.table(name), Lock(output, _lock_name(name))
        if table.version > _ROUTINE_FILES and lock.acquire():
            try:
                _compact(output, name, _ROUTINE_FILES)
                if hour > table.mark("vacuumed"):
                    _vacuum(output, name, settings)
                    table.commit(Change(), {"vacuumed": hour})
            finally:
                lock.release()


def _lock_name(table: str) -> str:
    return "documents" if table in INGEST_TABLES else "results"


def _hide_garbage(output: Output, settings: Config, dry_run: bool) -> int:
    table = output.table("topics")
    topics, links = table.snapshot(), output.table("links").snapshot()
    newest = {key.feed: key.start for key in sorted(computed(output.table("windows").snapshot()))}
    light = [column.name for column in topics.schema if not pa.types.is_list(column.type)]
    garbage = pa.chunked_array(
        [
            collect(topics.read(light, own), links.read(None, own), open_since, settings.topics.garbage)
            for feed, open_since in newest.items()
            for own in [pc.field("feed") == feed]
        ],
        pa.string(),
    )
    changes, newly_hidden = [], 0
    for file in topics.files:
        rows = topics.of([file]).read()
        hidden = pc.is_in(rows["topic_id"], garbage)
        newly_hidden += pc.sum(pc.and_not(hidden, rows["hidden"])).as_py()
        if not dry_run and not hidden.equals(rows["hidden"]):
            changes.append(
                Change(topics.write(rows.drop_columns("hidden").append_column("hidden", hidden)), [file])
            )
    table.commit(Change.joined(changes))
    return newly_hidden


def _compact(output: Output, name: str, least: int, dry_run: bool = False) -> int:
    """Merge small files, if that leaves at least `least` fewer."""
    table = output.table(name)
    snapshot = table.snapshot()
    if (
        name == "documents" and Lock(output, "stories").is_taken()
    ):  # a file's age must tell how far the stories lag
        waiting = snapshot.overlapping("arrival", output.table("story_documents").mark("arrival") + 1)
        snapshot = snapshot.after(Change([], waiting.files))
    # Retention knows a reject's age only by its file's.
    days = groupby(snapshot.files, lambda file: file.written // _DAY_MILLISECONDS if name == "rejects" else 0)
    groups = [files for _, day in days for files in _small_neighbours(day) if len(files) > 1]
    saved = sum(len(files) - 1 for files in groups)
    if saved < least:
        return 0
    if not dry_run:
        changes = [Change(_merged(snapshot.of(files)), files) for files in groups]
        table.commit(
            Change.joined(changes), {"rewritten": 1} if name == "documents" else None, data_change=False
        )
    return saved


def _small_neighbours(candidates: Iterable[DataFile]) -> Iterator[list[DataFile]]:
    """Files near in time stay together, so that a reader of one window opens few."""
    files = sorted(candidates, key=lambda file: file.ranges.get("window_start", (0, 0)))
    fills = [max(file.rows / _FILE_ROWS, file.size / _FILE_BYTES) for file in files]
    return (files[run] for run in runs(fills, 1))


def _merged(files: Snapshot) -> list[DataFile]:
    written = min(file.written for file in files.files)
    return [file._replace(written=written) for file in files.write(files.read())]


def _vacuum(output: Output, name: str, settings: JobSettings, dry_run: bool = False) -> int:
    table, keep_hours = output.table(name), settings.keep_hours
    oldest = table.version - settings.keep_commits
    if oldest > 0 and not dry_run:
        is_streamed = name == "documents" and has_checkpoint(output)
        table.trim_log(min(oldest, oldest_version_needed(output)) if is_streamed else oldest)
    if name == "documents" and _stories_may_need_old_files(output, keep_hours):
        return 0
    # A file that no commit names was left by a crash, unless a task has written it just now.
    return table.vacuum(keep_hours, dry_run, uncommitted=keep_hours >= 24)


def _stories_may_need_old_files(output: Output, keep_hours: int) -> bool:
    """The stories read the files that documents first came in, however long ago those were merged."""
    if not Lock(output, "stories").is_taken():
        return has_checkpoint(output) and bool(awaiting_stories(output) or is_mid_batch(output))
    # A running query is nearly always a batch behind, and needs only the files of the last moments.
    done = output.table("story_documents").mark("arrival")
    waiting = output.table("documents").snapshot().overlapping("arrival", done + 1).files
    oldest = min((file.written / 1000 for file in waiting), default=time.time())
    return time.time() - oldest >= min(keep_hours, 24) * 3600 / 2
