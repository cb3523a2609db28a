"""`topictide demo`, as a file for spark-submit and schedulers."""

import sys

from topictide.cli import main

main(["demo", *sys.argv[1:]])
