"""Keeps a streaming query running through failures that a restart cures."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from topictide.errors import JobFailedError
from topictide.spark.failures import cause
from topictide.spark.job import Job

if TYPE_CHECKING:
    from pyspark.sql.streaming import StreamingQuery

log = logging.getLogger(__name__)

_ATTEMPTS = 3  # in a row without a finished batch


class SupervisedQuery:
    """A restart is routine: a new column in a Delta table, for one, stops its readers."""

    def __init__(self, job: Job, name: str, start: Callable[[], "StreamingQuery"]) -> None:
        self._job, self._name, self._start = job, name, start
        self._query: StreamingQuery | None = None
        self._failures = 0

    def run_for(self, seconds: float) -> bool:
        """Start or restart the query as needed and wait on it; true once it has ended without a fault."""
        from pyspark.errors import PySparkException

        try:
            self._query = self._query or self._start()
            return bool(self._query.awaitTermination(seconds))  # type: ignore[arg-type]
        except PySparkException as error:
            self._job.raise_kept_error()
            progressed = self._query and any(each["numInputRows"] for each in self._query.recentProgress)
            self._failures, self._query = 1 if progressed else self._failures + 1, None
            if self._failures >= _ATTEMPTS:
                raise JobFailedError(
                    f"the {self._name} query failed: {cause(error, self._job.config)}"
                ) from None
            log.debug("Restarting the %s query: %s", self._name, cause(error, self._job.config))
            time.sleep(self._failures - 1)
            return False

    def finish(self) -> None:
        while not self.run_for(0.2):
            self._job.raise_if_stopping()

    def stop(self) -> None:
        if self._query:
            with suppress(Exception):  # the JVM may be gone already
                self._query.stop()
            self._query = None
