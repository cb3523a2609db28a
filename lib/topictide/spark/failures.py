"""Spark's and the storage's errors as one line."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from topictide.config import Config
from topictide.errors import JobFailedError, is_from_outside


@contextmanager
def explained(config: Config) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_from_outside(error):
            # The original may quote a secret, so with any it is not chained.
            raise JobFailedError(cause(error, config)) from (None if config.kafka else error)
        raise


def cause(error: Exception, config: Config) -> str:
    """The telling line of a Spark error, without the Kafka settings, which may be secrets."""
    lines = [
        line.strip() for line in str(error).split("=== Streaming Query ===")[0].splitlines() if line.strip()
    ]
    raised = [line for line in lines if "Error: " in line and not line.startswith(("at ", "raise ", "File "))]
    message = raised[-1] if raised else lines[0] if lines else type(error).__name__
    for value in map(os.path.expandvars, config.kafka.values()):
        for secret in (value, *value.split('"')[1::2]):
            message = message.replace(secret, "***") if len(secret) > 3 else message
    return message[:600]
