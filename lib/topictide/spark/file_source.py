"""Input files: read once each, as they are now or as they appear in a folder."""

import logging
import time
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from topictide.config import Config
from topictide.errors import TopictideError
from topictide.readers.files import InputFile, list_files
from topictide.readers.intake import Intake, Part, plan, read
from topictide.readers.schemas import DOCUMENTS, REJECTS
from topictide.runs import runs
from topictide.spark.deliveries import Delivery, Period, deliver
from topictide.spark.ingest import Tally, ingest
from topictide.spark.job import Job
from topictide.spark.read_files import ReadFiles
from topictide.spark.tasks import Tasks
from topictide.store.filesystem import resolve

log = logging.getLogger(__name__)

_BYTES_A_DOCUMENT = 100  # roughly, to tell a small input from a large one
_TASK_BYTES = 8 << 20
_PATIENCE_SECONDS = 5  # for a file that seems half written
_SELF_CHECKING = (".gz", ".parquet", ".xlsx")  # formats whose readers notice a missing end


class FileSource:
    def __init__(self, job: Job, inputs: Sequence[str], period: Period) -> None:
        self._job, self._inputs, self._period = job, inputs, period
        self._read = ReadFiles(job, period)
        self._unchanged_since: dict[InputFile, float] = {}

    def unread(self, missing_ok: bool = False) -> list[InputFile]:
        files = list_files(self._inputs, missing_ok)
        return self._read.unread(
            [file for file in files if not file.uri.startswith(f"{self._job.output.uri}/")]
        )

    def plan(self, files: Sequence[InputFile]) -> list[Part]:
        """Raises TopictideError for a missing column, without Spark."""
        found = self._job.with_remembered_columns(partial(plan, files))
        self._job.tell(found.notes)
        return found.parts

    def ingest(self, files: Sequence[InputFile], parts: list[Part], strict: bool) -> Tally:
        tally, found = ingest(self._job, self._deliveries(parts), strict)
        self._read.add(files, found.spans)
        return tally

    def poll(self, strict: bool) -> Tally:
        """Ingest the files that have finished arriving. Unless `strict`, an unreadable one is a reject."""
        now, before = time.monotonic(), self._unchanged_since
        self._unchanged_since = {file: before.get(file, now) for file in self.unread(missing_ok=True)}
        settled = {file for file, since in self._unchanged_since.items() if now - since > _PATIENCE_SECONDS}
        ready = [
            file
            for file in self._unchanged_since
            if file in settled or (file in before and _seems_whole(file))
        ]
        return self._ingest_readable(ready, settled, strict) if ready else Tally()

    def _ingest_readable(self, files: list[InputFile], settled: set[InputFile], strict: bool) -> Tally:
        try:
            return self.ingest(files, self.plan(files), strict)
        except TopictideError as error:
            self._job.check_settings()  # a fault of the job's own is not the file's
            if strict and settled.issuperset(files):
                raise
            if strict:
                return Tally()
            if len(files) == 1:
                return self._reject(files[0], error) if files[0] in settled else Tally()
        tally = self._ingest_readable(files[: len(files) // 2], settled, strict)
        tally.add(self._ingest_readable(files[len(files) // 2 :], settled, strict))
        return tally

    def _reject(self, file: InputFile, error: TopictideError) -> Tally:
        log.warning("Skipped a file: %s", error)
        self._read.add([file], {}, lasting=False)  # a restart, perhaps with other flags, tries it again
        reject = pa.table([[file.uri], [""], [f"unreadable file: {error}"]], schema=REJECTS)
        delivery = deliver(
            file.uri, (), Intake(DOCUMENTS.empty_table(), reject, np.zeros(0, int)), self._period
        )
        return ingest(self._job, self._job.tasks([delivery], 0), strict=False)[0]

    def _deliveries(self, parts: list[Part]) -> Tasks:
        sizes = [part.size for part in parts]
        shares = [list(enumerate(parts[run], run.start)) for run in runs(sizes, _TASK_BYTES)]
        tasks = self._job.tasks(shares, sum(sizes) // _BYTES_A_DOCUMENT)
        return tasks.flat_map(partial(_read, self._job.reader_config, self._period, time.time_ns() // 1000))


def _seems_whole(file: InputFile) -> bool:
    if not file.size or file.uri.lower().endswith(_SELF_CHECKING):
        return bool(file.size)
    filesystem, path = resolve(file.uri)
    try:
        with filesystem.open_input_file(path) as opened:
            return opened.read_at(1, file.size - 1) == b"\n"
    except FileNotFoundError:
        return False


def _read(
    config: Config, period: Period, now: int, parts: list[tuple[int, Part]]
) -> Iterator[Delivery | TopictideError]:
    try:
        for number, part in parts:
            for chunk, intake in enumerate(read(part, config, now)):
                yield deliver(part.uri, (number, chunk), intake, period)
    except TopictideError as error:  # raised here, Spark would retry it and bury it in a stack trace
        yield error
