"""What one run of a command holds: the output, the settings and, once needed, Spark."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec.structs import replace

from topictide.config import Changes, Config, amend
from topictide.errors import StoppedError, TopictideError
from topictide.spark.session import get_context, session_of
from topictide.spark.stopwatch import Stopwatch
from topictide.spark.tasks import OnDriver, OnExecutors, Tasks
from topictide.store.files import Change, Selector, Snapshot
from topictide.store.locks import Lock
from topictide.store.output import Output
from topictide.store.remembered import recalled, refuse_contradictions
from topictide.stories.query import clauses

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

log = logging.getLogger(__name__)

Result = TypeVar("Result")


def carried_columns(config: Config) -> list[str]:
    """The input columns that the stories need besides the text."""
    return [name for name in (config.stories.vector_column, config.sentiment.column) if name]


def in_background(function: Callable[[], Result]) -> "Future[Result]":
    """Unlike a pool's thread, this one does not keep an interrupted command from exiting."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class Job:
    def __init__(
        self,
        name: str,
        output: Output,
        changes: Changes,
        spark: "SparkSession | None" = None,
        sources: Iterable[str] = (),
    ) -> None:
        self.name = name
        self.output = output
        self.changes = changes
        self.config = amend(recalled(output.config), changes)
        for phrases in (self.config.query.terms, self.config.query.exclude):
            clauses.parse(
                phrases, self.config.text
            )  # so that a bad query is refused before anything is stored
        self.stopping = threading.Event()
        self.making_stories = threading.Event()
        self.stopwatch = Stopwatch()
        self._locations = [output.uri, *sources]
        self._session, self._context = spark, spark.sparkContext if spark else None
        self._starting_session, self._starting_context = threading.Lock(), threading.Lock()
        self._told: set[str] = set()
        self._error: TopictideError | None = None

    def check_settings(self) -> None:
        """Refuse settings that contradict the output's, which another job may have just stored."""
        self.output.reload()
        self.config = amend(self.config, {"window": self.config.window or self.output.config.window})
        refuse_contradictions(self.output, self.config)

    def store_settings(self) -> None:
        with Lock(self.output, "documents").held():
            self.check_settings()
            self.output.save(self.config)

    @property
    def reader_config(self) -> Config:
        return replace(self.config, timezone=self.config.input_timezone or self.config.timezone)

    def with_remembered_columns(self, plan: Callable[[Config], Result]) -> Result:
        """Plan an input by the column names of earlier jobs or, if it lacks them, by this job's alone."""
        try:
            return plan(self.reader_config)
        except TopictideError:
            given = amend(
                Config(), {key: value for key, value in self.changes.items() if key.startswith("input.")}
            )
            # Without its feed column, an input would land in the wrong feed unnoticed.
            columns = replace(given.input, feed_column=self.config.input.feed_column)
            if columns == self.config.input:
                raise
        planned = plan(replace(self.reader_config, input=columns))
        self.config = replace(self.config, input=columns)
        return planned

    def reading(self) -> bytes:
        """The settings that decide how input is read."""
        config = self.reader_config
        return msgspec.json.encode([config.input, config.timezone, config.edits, *carried_columns(config)])

    def tell(self, notes: Iterable[str]) -> None:
        """Log the notes that this job has not logged before."""
        for note in notes:
            if note not in self._told:
                self._told.add(note)
                log.info("%s", note)

    @contextmanager
    def keeping_errors(self) -> Iterator[None]:
        """For code that Spark calls back, since it hands an exception on only as text."""
        try:
            yield
        except TopictideError as error:
            self._error = error
            raise

    def raise_kept_error(self) -> None:
        if self._error:
            raise self._error

    def raise_if_stopping(self) -> None:
        if self.stopping.is_set():
            raise StoppedError("stopped; the same command carries on from here")

    def start_spark(self) -> None:
        """Let the JVM and a session start while the driver does other work."""
        in_background(lambda: self.spark)

    @property
    def context(self) -> "SparkContext":
        with self._starting_context:
            if self._context is None:
                with self.stopwatch.step("spark_start"):
                    self._context = get_context(self._locations)
            return self._context

    @property
    def spark(self) -> "SparkSession":
        with self._starting_session:
            if self._session is None:
                self._session = session_of(self.context)
            return self._session

    def is_small(self, documents: int) -> bool:
        return documents < self.config.jobs.driver_documents

    def tasks(self, items: Sequence[Any], documents: int, per_task: int = 1) -> Tasks:
        """Spread `items`, which stand for about `documents` documents in all."""
        if not items or self.is_small(documents):
            return OnDriver(items)
        return OnExecutors(self.context.parallelize(items, -(-len(items) // per_task)))

    def without(self, table: Snapshot, unwanted: Selector, columns: Sequence[str]) -> Change:
        """The change that drops some rows, each file being written again by a task."""
        singles = [table.of([file]) for file in table.files]
        # Copying a row is far less work than finding its topic.
        tasks = self.tasks(singles, table.rows // 20, per_task=8)
        return Change.joined(tasks.map(lambda single: single.without(unwanted, columns)).collect())
