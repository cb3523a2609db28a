"""Chunks of read input on their way to `documents`, and what the driver learns of them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topictide.readers.intake import Intake
from topictide.spark.parcels import pack, unpack
from topictide.store.status import short_reasons, tally
from topictide.window_size import DAY, MINUTE
from topictide.windows import Calendar


class Period(NamedTuple):
    """In microseconds; `until` is not included."""

    since: int = -(2**63)
    until: int = 2**63 - 1

    def joined(self, other: "Period") -> "Period":
        return Period(min(self.since, other.since), max(self.until, other.until))


class Delivery(NamedTuple):
    source: str
    position: tuple[int, ...]  # among the deliveries of one ingest
    documents: bytes
    rejects: bytes
    outside: int  # rows left out by the period
    span: Period | None  # of all its documents, those too


def deliver(source: str, position: tuple[int, ...], intake: Intake, period: Period) -> Delivery:
    times = times_of(intake.documents)
    inside = (times >= period.since) & (times < period.until)
    documents = intake.documents if inside.all() else intake.documents.filter(inside)
    span = Period(int(times.min()), int(times.max()) + 1) if len(times) else None
    return Delivery(
        source, position, pack(documents), pack(intake.rejects), len(times) - len(documents), span
    )


def times_of(documents: pa.Table) -> np.ndarray:
    return documents["timestamp"].cast(pa.int64()).to_numpy()


@dataclass
class Survey:
    """Counts whose size follows the number of windows and files, not of rows."""

    schemas: list[pa.Schema] = field(default_factory=list)
    times: Counter[int] = field(default_factory=Counter)  # documents by window, or roughly by time
    reasons: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    spans: dict[str, Period] = field(default_factory=dict)  # by source
    outside: int = 0

    def add(self, other: "Survey") -> None:
        self.schemas += [schema for schema in other.schemas if schema not in self.schemas]
        self.times.update(other.times)
        self.reasons.update(other.reasons)
        self.examples = {**other.examples, **self.examples}
        self.spans |= {
            source: span.joined(self.spans.get(source, span)) for source, span in other.spans.items()
        }
        self.outside += other.outside

    def histogram(self) -> tuple[np.ndarray, np.ndarray]:
        times, counts = np.array(sorted(self.times.items()), np.int64).reshape(-1, 2).T
        return times, counts


def survey(delivery: Delivery, calendar: Calendar | None) -> Survey:
    documents, rejects = unpack(delivery.documents), unpack(delivery.rejects)
    times = times_of(documents)
    if calendar:
        times = calendar.bounds(times).starts
    elif len(times):
        times = times - times % (DAY if np.ptp(times) > 100 * DAY else 60 * MINUTE)
    distinct, counts = np.unique(times, return_counts=True)
    found = Survey([documents.schema], outside=delivery.outside)
    if delivery.span:
        found.spans[delivery.source] = delivery.span
    found.times.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))
    for reason, count, example in _reasons(rejects):
        found.reasons[reason], found.examples[reason] = count, example
    return found


def _reasons(rejects: pa.Table) -> Iterator[tuple[str, int, str]]:
    reasons = short_reasons(rejects["reason"])
    for reason, count in tally(reasons).items():
        first = rejects.slice(pc.index(reasons, reason).as_py(), 1).to_pylist()[0]
        yield (
            reason,
            count,
            f"{first['source']} ({first['reason']}): {first['raw']!r:.200}",
        )
