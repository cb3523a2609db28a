"""Remembers which input files have been read, and for what period, so that jobs do only new work."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

import pyarrow as pa

from topictide.readers.files import InputFile
from topictide.spark.deliveries import Period
from topictide.spark.job import Job
from topictide.store.schemas import SOURCES

_NO_TIMES = Period(0, 0)


class ReadFiles:
    """Only saves time: a file that is read again gives nothing but repeats."""

    def __init__(self, job: Job, period: Period) -> None:
        self._job, self._period = job, period
        self._readings: dict[str, list[tuple[Period, Period]]] = defaultdict(list)
        if job.output.manifest:
            self._note(job.output.table("sources").read().to_pylist())

    def unread(self, files: Sequence[InputFile]) -> list[InputFile]:
        return [
            file
            for file, fingerprint in zip(files, self._fingerprints(files), strict=True)
            if not any(self._covers(*reading) for reading in self._readings.get(fingerprint, ()))
        ]

    def add(self, files: Sequence[InputFile], spans: Mapping[str, Period], lasting: bool = True) -> None:
        """`spans` has the times of each file's documents, in or out of the period."""
        rows = [
            dict(
                zip(SOURCES.names, (fingerprint, *spans.get(file.uri, _NO_TIMES), *self._period), strict=True)
            )
            for file, fingerprint in zip(files, self._fingerprints(files), strict=True)
        ]
        self._note(rows)
        if lasting:
            self._job.output.table("sources").append(pa.Table.from_pylist(rows, SOURCES))

    def _note(self, rows: list[dict]) -> None:
        for row in rows:
            span, taken = Period(row["first"], row["end"]), Period(row["since"], row["until"])
            self._readings[row["fingerprint"]].append((span, taken))

    def _covers(self, span: Period, taken: Period) -> bool:
        since, until = max(span.since, self._period.since), min(span.until, self._period.until)
        return since >= until or (taken.since <= since and until <= taken.until)

    def _fingerprints(self, files: Sequence[InputFile]) -> list[str]:
        reading = self._job.reading()
        return [
            hashlib.blake2b(reading + repr(tuple(file)).encode(), digest_size=16).hexdigest()
            for file in files
        ]
