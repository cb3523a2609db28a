"""The `topictide` command. Its modules import what is heavy only inside the command that needs it."""

import os
import signal
import sys

import click

from topictide.cli import evaluate, explore, jobs, upkeep
from topictide.errors import JobFailedError, StoppedError, TopictideError, is_from_outside


@click.group(
    commands=[
        *(jobs.demo, jobs.backfill, jobs.stream, jobs.rebuild, jobs.forget),
        *(explore.topics, explore.trend, explore.stories, explore.documents, explore.report),
        *(evaluate.evaluate, upkeep.status, upkeep.maintain, upkeep.prepare),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="topictide")
def command() -> None:
    """Find what a stream of text is about, what is rising, and how each subject evolved."""


def main(arguments: list[str] | None = None) -> None:
    # Both stop a job the same way, also where the parent process has turned Ctrl-C off.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, signal.default_int_handler)
    try:
        sys.exit(command.main(arguments, prog_name="topictide", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("stopped; the same command carries on from here", StoppedError.exit_code)
    except Exception as error:
        if os.environ.get("TOPICTIDE_SPARK_LOG") or not (
            isinstance(error, TopictideError) or is_from_outside(error)
        ):
            raise
        _fail(str(error), getattr(error, "exit_code", JobFailedError.exit_code))


def _fail(message: str, exit_code: int) -> None:
    from topictide.cli.progress import one_line

    click.echo(f"topictide: {one_line(message)}", err=True)
    sys.exit(exit_code)
