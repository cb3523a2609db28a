"""`topictide stream`, as a file for spark-submit and schedulers."""

import sys

from topictide.cli import main

main(["stream", *sys.argv[1:]])
