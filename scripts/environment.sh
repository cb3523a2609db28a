# Sourced by spark-submit.sh and tests/run: makes .venv from a file of pinned versions, and finds a Java.
# shellcheck shell=bash

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
venv="${TOPICTIDE_VENV:-$root/.venv}"

find_python() {
    local candidate
    for candidate in "${PYTHON:-python3}" python3.13 python3.12 python3.11; do
        if "$candidate" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "topictide: needs Python 3.11 or later with venv; on Debian: apt-get install python3-venv" >&2
    return 1
}

install() {
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2
}

# Does nothing if this checkout and these pins are installed already.
prepare_environment() {
    local pins="$root/requirements/$1.txt" stamp="$venv/.installed-$1" wanted python
    wanted="$root $(cat "$pins" "$root/pyproject.toml" | cksum)"
    [[ -f "$stamp" && "$(<"$stamp")" == "$wanted" ]] && return
    echo "Setting up $venv, once; this takes a few minutes" >&2
    if [[ ! -x "$venv/bin/python" ]]; then
        python="$(find_python)"
        "$python" -m venv "$venv"
    fi
    install --no-deps --no-compile --requirement "$pins"
    install --no-deps --editable "$root"
    "$venv/bin/python" -m compileall -qq -j0 -x '/tests/' "$root/lib" "$venv/lib" || true  # faster than pip's
    "$venv/bin/python" -m topictide.spark.java || install --requirement "$root/requirements/java.txt"
    "$venv/bin/python" -m topictide prepare
    echo "$wanted" >"$stamp"
}
