"""`python -m topictide.spark.submit [SPARK OPTIONS --] COMMAND`, which spark-submit.sh runs."""

import os
import shlex
import sys

import topictide.cli
from topictide.errors import TopictideError


def main(arguments: list[str]) -> None:
    options, command = [], arguments
    if "--" in arguments and arguments[0].startswith("-"):
        options, command = arguments[: arguments.index("--")], arguments[arguments.index("--") + 1 :]
    if "deploy-mode cluster" in " ".join(options).replace("deployMode", "deploy-mode").replace("=", " "):
        _submit_driver(options, command)
    # With the driver here, Python calls spark-submit and not the reverse: a bad flag is refused before
    # the JVM starts, and a signal reaches the job, which stops cleanly.
    os.environ["PYSPARK_SUBMIT_ARGS"] = shlex.join([*options, "pyspark-shell"])
    topictide.cli.main(command)


def _submit_driver(options: list[str], command: list[str]) -> None:
    from topictide.spark.session import prepare_environment, submit_options

    try:
        prepare_environment(options)
        options = submit_options(options, command, remote_driver=True)
    except TopictideError as error:
        sys.exit(f"topictide: {error}")
    program = f"{os.environ['SPARK_HOME']}/bin/spark-submit"
    os.execv(program, [program, *options, f"{topictide.__path__[0]}/__main__.py", *command])


if __name__ == "__main__":
    main(sys.argv[1:])
