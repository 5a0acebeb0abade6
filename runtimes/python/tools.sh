# shellcheck shell=bash
# Sourced by the scripts in this folder. It installs the pinned tools, and runs them outside the source folder.

source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
title=Python
source "$source_folder/../common.sh"
wit=$source_folder/../../wit

# Takes the folder for tools and build products, and sets `cache`, `work` and `tools`.
prepare() {
  need python3 "install Python 3, whose pip fetches the interpreter"
  use_cache "$1"
  tools=$cache/python-tools-$(checksum "$source_folder/requirements.txt")
  [[ ! -f $tools/complete ]] || return 0
  progress "Fetching componentize-py"
  python3 -m venv --clear "$tools" || fail "building the Python runtime needs Python's module venv: install python3-venv"
  pip install --requirement "$source_folder/requirements.txt"
  touch "$tools/complete"
}

pip() {
  "$tools/bin/python" -m pip --quiet --disable-pip-version-check "$@" >&2
}

# It would otherwise take packages from the user's environment.
componentize_py() {
  env -u VIRTUAL_ENV -u PYTHONPATH -u RUST_BACKTRACE PATH="$tools/bin" \
    "$tools/bin/componentize-py" --quiet --wit-path "$wit" --world runtime "$@"
}
