"""Shows a job's log lines on standard error, under a running clock on a terminal."""

import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


def one_line(text: str) -> str:
    """Messages quote users' text, which must not reach a terminal as control codes."""
    return "".join(each if each.isprintable() else " " if each.isspace() else "\ufffd" for each in text)


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(one_line(record.getMessage()), file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    logger, handler = logging.getLogger("topictide"), _Lines()
    logger.setLevel(logging.INFO)
    logging.getLogger("py4j").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        logger.addHandler(handler)
        stack.callback(logger.removeHandler, handler)
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

            clock = Progress(
                SpinnerColumn(), TimeElapsedColumn(), console=Console(stderr=True), transient=True
            )
            stack.enter_context(clock).add_task("", total=None)
        yield
