#!/usr/bin/env bash
# Usage: build.sh OUT CACHE [VERSION]
#
# Builds the Python runtime into the folder OUT. Tools and build products go to CACHE, and nothing is written here.
# VERSION is any text, which is written to OUT/VERSION last.

source "$(dirname "$0")/tools.sh"
source "$source_folder/pydantic/build.sh"

(($# >= 2)) || fail "usage: build.sh OUT CACHE [VERSION]"
mkdir -p "$1"
out=$(cd "$1" && pwd)
need_rust
prepare "$2"
build_pydantic

# No two builds of the component are the same, and each takes long to compile. So one is kept while its sources last.
sources=("$source_folder"/engine/*.py "$source_folder"/layer/_wardian/{,*/,*/*/}*.py "$wit"/*.wit)
engine=$cache/python-engine-$(checksum "${sources[@]}" <(echo "${tools##*/} ${pydantic##*/}"))
if [[ ! -d $engine ]]; then
  progress "Building the interpreter's component"
  mkdir -p "$work/source" "$work/engine/stdlib"
  cp -R "$source_folder"/engine/*.py "$source_folder/layer/_wardian" "$work/source"
  componentize_py componentize snapshot --output "$work/engine/engine.wasm" \
    --python-path "$work/source" --python-path "$work/engine/stdlib" --python-path "$pydantic/native"
  rm -rf "$cache"/python-engine-*
  mv "$work/engine" "$engine"
fi

# Takes a folder, and its name in `lib`. It leaves a copy that is the same alone.
publish_folder() {
  diff -rq -x __pycache__ "$1" "$out/lib/$2" >/dev/null 2>&1 && return
  mkdir -p "$out/lib"
  cp -R "$1" "$out/lib/$2.$$"
  rm -rf "${out:?}/lib/$2"
  mv "$out/lib/$2.$$" "$out/lib/$2"
}

publish "$engine/engine.wasm" engine.wasm
publish_folder "$engine/stdlib" stdlib
publish_folder "$pydantic/packages" pydantic

if (($# > 2)); then
  {
    printf '\n==== CPython: PSF-2.0\n\n'
    cat "$engine/stdlib/LICENSE.txt"
    printf '\n==== componentize-py, with the wasi-libc that it links: Apache-2.0 WITH LLVM-exception\n\n'
    cat "$tools"/lib/*/site-packages/componentize_py-*.dist-info/licenses/*
    cat "$pydantic/LICENSES"
  } >"$work/THIRD-PARTY"
  publish "$work/THIRD-PARTY" THIRD-PARTY
  printf '%s' "$3" >"$work/VERSION"
  publish "$work/VERSION" VERSION
fi
