"""`topictide maintain`, as a file for spark-submit and schedulers."""

import sys

from topictide.cli import main

main(["maintain", *sys.argv[1:]])
