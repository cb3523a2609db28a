"""`topictide rebuild`, as a file for spark-submit and schedulers."""

import sys

from topictide.cli import main

main(["rebuild", *sys.argv[1:]])
