"""Brings the topic tables up to date with `documents`, computing only the windows that have changed."""

import logging
from collections.abc import Sequence
from functools import partial

from topictide.runs import runs
from topictide.spark.ingest import calendar_of
from topictide.spark.job import Job
from topictide.spark.stopwatch import Stopwatch
from topictide.spark.window_tasks import WindowTasks, Written, neighbours
from topictide.store.census import KEY_COLUMNS, Key, computed, covering, key_positions, stale_windows
from topictide.store.files import Change, Snapshot
from topictide.store.schemas import TOPIC_TABLES

log = logging.getLogger(__name__)

_TASK_DOCUMENTS = 30_000
_FEW_CORES = 4
_WINDOW_OVERHEAD = 50  # what a window costs by itself, in documents
_LINKING_SPEEDUP = 10  # linking a window is about this much quicker than clustering it


def refresh(job: Job, closed_only: bool = False, recount: bool = False) -> int:
    """Returns the number of windows computed. The caller holds the `results` lock.

    `windows` is committed last, so after a crash the same windows are stale and are replaced again.
    """
    stopwatch = Stopwatch()
    documents = job.output.table("documents").snapshot()
    stale = stale_windows(job.output, documents, recount)
    if not stale:
        return 0
    stored = {name: job.output.table(name).snapshot() for name in TOPIC_TABLES}
    sizes = {key: contents.documents for key, contents in computed(stored["windows"]).items()}
    if closed_only:
        newest = {key.feed: key for key in sorted({*sizes, *stale})}
        stale = {key: size for key, size in stale.items() if key != newest[key.feed]}
        if not stale:
            return 0
    sizes |= stale
    job.check_settings()
    log.info("Topics: %s documents in %s windows", f"{sum(stale.values()):,}", f"{len(stale):,}")
    work = WindowTasks(
        job.config, calendar_of(job.config), {name: table.of([]) for name, table in stored.items()}
    )

    with stopwatch.step("clustering"):
        found = _discover(job, work, documents, {key: size for key, size in stale.items() if size})
    changes = {
        name: _replacement(job, stored[name], list(stale), name, found)
        for name in ("clusters", "topic_documents", "windows")
    }
    # A topic's specificity, mark and links also depend on the windows beside its own.
    sides = {side for pair in neighbours(list(stale), work.calendar) for side in pair}
    touched = sorted({*stale, *(sides & sizes.keys())})
    filled = {key: sizes[key] for key in touched if sizes[key]}
    with stopwatch.step("linking"):
        linked = _assimilate(job, work, stored["windows"].after(changes["windows"]), filled)
    changes |= {name: _replacement(job, stored[name], touched, name, linked) for name in ("topics", "links")}

    progress = {} if closed_only else {"arrival": documents.greatest("arrival")}
    with stopwatch.step("commit"):
        for name in TOPIC_TABLES:
            job.output.table(name).commit(changes[name], progress if name == "windows" else None)
    counts = {"windows": len(stale), "documents": sum(stale.values()), **stopwatch.metrics()}
    job.output.record_metrics(job.name, counts, "topics")
    return len(stale)


def _discover(job: Job, work: WindowTasks, documents: Snapshot, sizes: dict[Key, int]) -> list[Written]:
    large = [key for key, size in sizes.items() if size > job.config.jobs.split_window_above]
    ordinary = {key: size + _WINDOW_OVERHEAD for key, size in sizes.items() if key not in large}
    items = [(covering(documents, keys), keys) for keys in _shares(ordinary, _TASK_DOCUMENTS)]
    found, total = [], sum(ordinary.values())
    while items:
        width = len(items) if job.is_small(total) else _tasks_at_once(job, len(items))
        found += job.tasks(items[:width], total).map(work.discover).collect()
        items = items[width:]
    for key in large:
        shares = max(job.context.defaultParallelism, 2)
        window = job.tasks([(covering(documents, [key]), [key])], sizes[key])
        matched = (
            window.flat_map(partial(work.share_out, shares)).grouped(shares).map(partial(work.match, shares))
        )
        found += matched.grouped(1).map(work.finish).collect()
    return found


def _tasks_at_once(job: Job, waiting: int) -> int:
    """The stories are the longer half and cannot be spread, so where cores are few one is left to them."""
    cores = job.context.defaultParallelism
    return cores - 1 if job.making_stories.is_set() and 1 < cores <= _FEW_CORES else waiting


def _assimilate(job: Job, work: WindowTasks, windows: Snapshot, sizes: dict[Key, int]) -> list[Written]:
    costs = {key: size // _LINKING_SPEEDUP + _WINDOW_OVERHEAD for key, size in sizes.items()}
    items = []
    for keys in _shares(costs, _TASK_DOCUMENTS):
        sides = [side for pair in neighbours(keys, work.calendar) for side in pair]
        items.append((covering(windows, [*keys, *sides]), keys))
    return job.tasks(items, sum(costs.values())).map(work.assimilate).collect()


def _shares(costs: dict[Key, int], limit: int) -> list[list[Key]]:
    keys = list(costs)
    return [keys[run] for run in runs(list(costs.values()), limit)]


def _replacement(
    job: Job, stored: Snapshot, keys: Sequence[Key], name: str, written: list[Written]
) -> Change:
    """Swaps a table's rows of some windows for the new files."""
    old = job.without(covering(stored, keys), lambda rows: key_positions(rows, keys).is_valid(), KEY_COLUMNS)
    return Change.joined([old, *(Change(files.get(name, [])) for files in written)])
