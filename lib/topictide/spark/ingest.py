"""From read input to `documents` and `rejects`. Reading the same input again adds nothing."""

import logging
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.columns import TIMESTAMP
from topictide.config import Config, amend
from topictide.errors import TopictideError
from topictide.readers import kept
from topictide.runs import positions_by_value
from topictide.spark.admission import IN_TIME_ORDER, Admission, Admitted, window_groups
from topictide.spark.deliveries import Delivery, Survey, survey, times_of
from topictide.spark.job import Job
from topictide.spark.parcels import pack, unpack
from topictide.spark.repeats import Rule
from topictide.spark.tasks import Tasks
from topictide.store.files import Change
from topictide.store.locks import Lock
from topictide.store.schemas import REJECTS
from topictide.windows import Calendar, choose_size

log = logging.getLogger(__name__)

BROKER_COLUMNS = ("_partition", "_offset", "_sent")  # where a Kafka message stood
_REJECT_GROUPS = 4
_FEW_REJECTS = 10
_NO_TEXT = "no text"


@dataclass
class Tally:
    """Every row read is in exactly one of these."""

    documents: int = 0
    repeats: int = 0
    rejects: int = 0
    outside: int = 0  # of --since and --until

    def __str__(self) -> str:
        counts = f"{self.documents:,} new documents, {self.repeats:,} repeats, {self.rejects:,} rejects"
        return f"{counts}, {self.outside:,} outside the period" if self.outside else counts

    def add(self, other: "Tally") -> None:
        for name, count in asdict(other).items():
            setattr(self, name, getattr(self, name) + count)


def calendar_of(config: Config) -> Calendar:
    assert config.window
    return Calendar(
        config.window, config.timezone, [(str(each.since), each.window) for each in config.periods]
    )


def ingest(job: Job, deliveries: Tasks, strict: bool, from_broker: bool = False) -> tuple[Tally, Survey]:
    """Store deliveries, or nothing if one is a TopictideError or if `strict` and most rows fail."""
    with job.stopwatch.step("ingest"), deliveries.kept() as deliveries:
        window = job.config.window
        found = _survey(deliveries, job.config)
        if strict:
            _refuse_if_most_fail(found, job.config.jobs.reject_limit)
        with Lock(job.output, "documents").held():
            job.check_settings()
            if found.times and not job.config.window:
                # A stream's first batch says little of what is to come.
                smallest = "day" if job.name == "stream" else "hour"
                chosen = choose_size(*found.histogram(), job.config.timezone, smallest)
                job.config = amend(job.config, {"window": chosen})
                log.info("Window: %s, chosen from the data (--window sets another)", chosen)
            if job.config.window != window:
                found = _survey(deliveries, job.config)
            job.output.save(job.config)
            tally = _store(job, deliveries, found, from_broker)
    job.output.record_metrics(job.name, asdict(tally), "ingest")
    return tally, found


def _survey(deliveries: Tasks, config: Config) -> Survey:
    calendar = calendar_of(config) if config.window else None
    total = Survey()
    for found in deliveries.map(
        lambda each: survey(each, calendar) if isinstance(each, Delivery) else each
    ).collect():
        if isinstance(found, TopictideError):
            raise found
        total.add(found)
    return total


def _refuse_if_most_fail(found: Survey, limit: float) -> None:
    failed, good = found.reasons.total(), found.times.total() + found.outside
    # Many posts have no words, so those point to a wrong flag only if nearly all rows lack them.
    wordless = found.reasons[_NO_TEXT] if found.reasons[_NO_TEXT] < 9 * good else 0
    if failed - wordless > limit * (failed + good) and (failed >= _FEW_REJECTS or not good):
        reason, _ = found.reasons.most_common(1)[0]
        raise TopictideError(
            f"{failed:,} of {failed + good:,} rows cannot be used, so nothing was stored; for example "
            f"{found.examples[reason]}. Check the column flags, or go on with --set jobs.reject_limit=1"
        )


def _store(job: Job, deliveries: Tasks, found: Survey, from_broker: bool) -> Tally:
    documents, rejects = job.output.table("documents"), job.output.table("rejects")
    documents.widen(kept.widen(documents.schema, map(_without_broker_columns, found.schemas)))
    rule: Rule = "last" if job.config.edits == "replace" else "first" if from_broker else "hash"
    admission = Admission(
        documents.snapshot(), rejects.snapshot(), job.output.table("forgotten").snapshot(), rule
    )

    first_windows, sizes = window_groups(*found.histogram())
    if from_broker:  # its order of arrival runs across windows
        first_windows, sizes = first_windows[:1], sizes.sum(keepdims=True)
    last_arrival = documents.mark("arrival")
    first_arrivals = last_arrival + 1 + np.cumsum(sizes) - sizes
    reject_groups = _REJECT_GROUPS if found.reasons else 0
    calendar = calendar_of(job.config) if found.times else None
    groups = deliveries.flat_map(partial(_split, calendar, first_windows)).grouped(
        max(len(first_windows) + reject_groups, 1)
    )
    results: list[Admitted] = groups.map(
        partial(_admit, admission, first_arrivals[: len(first_windows)])
    ).collect()

    # The stories read a commit's files in the order that they are listed in.
    added = sorted(
        (file for each in results for file in each.documents), key=lambda file: file.ranges["arrival"]
    )
    change = Change.joined([Change(added), _without_replaced(job, admission, results)])
    # Rejects go first: if the job dies here, reading the input again finds them stored.
    rejects.commit(Change([file for each in results for file in each.rejects]))
    if added:
        marks = {"arrival": added[-1].ranges["arrival"][1], "unordered": int(from_broker or last_arrival > 0)}
        documents.commit(change, marks | ({"rewritten": 1} if change.removed else {}))
    new, refused = sum(file.rows for file in added), sum(each.rejected for each in results)
    return Tally(new, found.times.total() - new - refused, found.reasons.total() + refused, found.outside)


def _without_broker_columns(schema: pa.Schema) -> pa.Schema:
    return pa.schema(field for field in schema if field.name not in BROKER_COLUMNS)


def _split(
    calendar: Calendar | None, first_windows: np.ndarray, whole: Delivery
) -> Iterator[tuple[int, Delivery]]:
    """A delivery's share for each group of windows. The groups after those take the rejects."""
    if len(unpack(whole.rejects)):
        yield (
            len(first_windows) + zlib.crc32(whole.source.encode()) % _REJECT_GROUPS,
            whole._replace(documents=b""),
        )
    documents = unpack(whole.documents)
    if calendar and len(documents):
        starts = calendar.bounds(times_of(documents)).starts
        documents = documents.append_column("window_start", pa.array(starts, TIMESTAMP))
        group = np.searchsorted(first_windows, starts, side="right") - 1
        for number, rows in positions_by_value(group):
            yield number, whole._replace(documents=pack(documents.take(rows)), rejects=b"")


def _admit(admission: Admission, first_arrivals: np.ndarray, group: tuple[int, list[Delivery]]) -> Admitted:
    number, shares = group
    shares.sort(key=lambda share: share.position)
    if number >= len(first_arrivals):
        rejects = pa.concat_tables(kept.conform(unpack(share.rejects), REJECTS) for share in shares)
        return Admitted([], admission.write_new_rejects(admission.censored(rejects)))
    tables = [unpack(share.documents) for share in shares]
    rows = pa.concat_tables(kept.conform(table, admission.documents.schema) for table in tables)
    if BROKER_COLUMNS[0] in tables[0].column_names:
        order = _broker_order(pa.concat_tables(table.select(BROKER_COLUMNS) for table in tables))
    else:
        order = pc.sort_indices(rows, IN_TIME_ORDER).to_numpy()
    share_of_row = np.repeat(np.arange(len(shares)), [len(table) for table in tables])[order]
    sources = pa.DictionaryArray.from_arrays(share_of_row, [share.source for share in shares])
    return admission.admit(rows.take(order), sources, int(first_arrivals[number]))


def _broker_order(messages: pa.Table) -> np.ndarray:
    """Each partition in its own order, and the partitions interleaved by the time of sending."""
    partition, offset, sent = BROKER_COLUMNS
    frame = messages.to_pandas().sort_values([partition, offset], kind="stable")
    return frame.groupby(partition)[sent].cummax().sort_values(kind="stable").index.to_numpy()


def _without_replaced(job: Job, admission: Admission, results: list[Admitted]) -> Change:
    arrivals = np.sort([arrival for each in results for arrival in each.replaced])
    files = [
        file
        for file in admission.documents.files
        if len(arrivals) and file.overlaps("arrival", arrivals[0], arrivals[-1])
    ]
    return job.without(
        admission.documents.of(files), lambda rows: pc.is_in(rows["arrival"], pa.array(arrivals)), ["arrival"]
    )
