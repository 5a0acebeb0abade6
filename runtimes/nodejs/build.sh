#!/usr/bin/env bash
# Usage: build.sh OUT CACHE [VERSION]
#
# Builds the Node.js runtime into the folder OUT. Tools and build products go to CACHE, and nothing is written here.
# VERSION is any text, which is written to OUT/VERSION last.

source "$(dirname "$0")/tools.sh"

(($# >= 2)) || fail "usage: build.sh OUT CACHE [VERSION]"
mkdir -p "$1"
out=$(cd "$1" && pwd)
prepare "$2"

progress "Compiling QuickJS"
engine_cargo build --quiet --release

progress "Bundling the JavaScript layer"
copy_layer
(cd "$work" && node bundle.mjs)

publish "$cache/target/wasm32-wasip2/release/wardian_nodejs_engine.wasm" engine.wasm
while IFS= read -r file; do
  publish "$work/$file" "$file"
done < <(cd "$work" && find lib -type f)
while IFS= read -r file; do
  [[ -f $work/$file ]] || rm -f "$out/$file"
done < <(cd "$out" && find lib -type f -name '*.js')

if (($# > 2)); then
  {
    cat "$work/LICENSES"
    crate_licenses
  } >"$work/THIRD-PARTY"
  publish "$work/THIRD-PARTY" THIRD-PARTY
  printf '%s' "$3" >"$work/VERSION"
  publish "$work/VERSION" VERSION
fi
