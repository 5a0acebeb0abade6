#!/usr/bin/env bash
# Puts release builds of both executables in $DESTDIR$PREFIX/bin, and the runtimes in $DESTDIR$PREFIX/lib/wardian.
#
# Pulumi warns of a plugin on PATH in every command. So under the user's own home the plugin goes beside the runtimes
# instead, with a link to it among Pulumi's plugins.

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
precompile_runtimes "$CARGO_TARGET_DIR/release/wardian" "$runtimes" "${runtimes%/*}/compiled"
show install -m 755 "$CARGO_TARGET_DIR/release/wardian" "$destination"

plugin=pulumi-language-wasm
if [[ -z ${DESTDIR:-} && $bin == "$HOME"/* ]]; then
  show install -m 755 "$CARGO_TARGET_DIR/release/$plugin" "${runtimes%/*}"
  rm -f "$destination/$plugin"
  show "$destination/wardian" setup --bin-dir "$destination"
else
  show install -m 755 "$CARGO_TARGET_DIR/release/$plugin" "$destination"
  if [[ -z ${DESTDIR:-} && :$PATH: != *:"$bin":* ]]; then printf '\nAdd %s to PATH.\n' "$bin" >&2; fi
fi
