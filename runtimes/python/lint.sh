#!/usr/bin/env bash
# Usage: lint.sh CACHE PYTHON
#
# Checks the runtime's formatting, lints and types. CACHE is as for build.sh. PYTHON is an interpreter that has ruff and
# mypy.

source "$(dirname "$0")/tools.sh"

(($# == 2)) || fail "usage: lint.sh CACHE PYTHON"
prepare "$1"
componentize_py bindings "$work/bindings"

cd "$source_folder"
"$2" -m ruff format --no-cache --check engine layer
"$2" -m ruff check --no-cache engine layer
MYPYPATH=$work/bindings "$2" -m mypy --cache-dir "$cache/mypy" engine layer
