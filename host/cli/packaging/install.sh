#!/usr/bin/env bash
# Puts release builds of both executables in $DESTDIR$PREFIX/bin, and the runtimes in $DESTDIR$PREFIX/lib/wardian.

source "$(dirname "$0")/environment.sh"
require rust runtime_tools

bin=$(absolute "${PREFIX:-$HOME/.local}")/bin
destination=$(absolute "${DESTDIR:-}$bin")
runtimes=${destination%/bin}/lib/wardian/runtimes
# Checked first, because the build takes minutes.
for folder in "$destination" "$runtimes"; do
  { mkdir -p "$folder" && [[ -w $folder ]]; } ||
    fail "cannot write to $folder; choose another folder with \`make install PREFIX=DIR\`"
done

build_release
build_runtimes "$CARGO_TARGET_DIR/release/wardian" "$runtimes"
chmod -R u=rwX,go=rX "$runtimes"
show install -m 755 "$CARGO_TARGET_DIR"/release/{wardian,pulumi-language-wasm} "$destination"

if [[ -z ${DESTDIR:-} && :$PATH: != *:"$bin":* ]]; then
  printf '\nAdd %s to PATH: Pulumi looks there for pulumi-language-wasm.\n' "$bin" >&2
fi
