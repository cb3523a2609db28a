"""`topictide forget`, as a file for spark-submit and schedulers."""

import sys

from topictide.cli import main

main(["forget", *sys.argv[1:]])
