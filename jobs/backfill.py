"""`topictide backfill`, as a file for spark-submit and schedulers."""

import sys

from topictide.cli import main

main(["backfill", *sys.argv[1:]])
