"""Errors that the user can act on. The command line prints them as one line."""


class TopictideError(Exception):
    """A bad setting, input or request. The message names the cause and the remedy."""

    exit_code = 2


class BusyError(TopictideError):
    """Another job holds the output; the same command may succeed later."""

    exit_code = 75  # EX_TEMPFAIL


class JobFailedError(TopictideError):
    """Spark or the storage failed. Nothing is lost, and the same command carries on."""

    exit_code = 1


class StoppedError(TopictideError):
    """A job was asked to stop before it had finished. The same command carries on."""

    exit_code = 130


def is_from_outside(error: Exception) -> bool:
    """Whether Spark, deltalake or the storage raised it, so that a traceback would tell the user nothing."""
    return isinstance(error, OSError) or type(error).__module__.startswith(
        ("py4j", "pyspark", "_internal", "deltalake")
    )
