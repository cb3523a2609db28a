#!/usr/bin/env bash
# Runs a topictide command through spark-submit, after setting up whatever is missing.
#
#   ./spark-submit.sh demo
#   ./spark-submit.sh [SPARK OPTIONS --] COMMAND [ARGUMENTS]
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/scripts/environment.sh"
prepare_environment run
exec "$venv/bin/python" -m topictide.spark.submit "$@"
