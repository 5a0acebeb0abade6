#!/usr/bin/env bash
# Puts release builds of both executables in $DESTDIR$PREFIX/bin.

source "$(dirname "$0")/environment.sh"
require rust

bin=$(absolute "${PREFIX:-$HOME/.local}")/bin
destination=$(absolute "${DESTDIR:-}$bin")
# Checked first, because the build takes minutes.
{ mkdir -p "$destination" && [[ -w $destination ]]; } ||
  fail "cannot write to $destination; choose another folder with \`make install PREFIX=DIR\`"

build_release
show install -m 755 "$CARGO_TARGET_DIR"/release/{wardian,pulumi-language-wasm} "$destination"

if [[ -z ${DESTDIR:-} && :$PATH: != *:"$bin":* ]]; then
  printf '\nAdd %s to PATH: Pulumi looks there for pulumi-language-wasm.\n' "$bin" >&2
fi
