#!/usr/bin/env bash
# The C compiler for the crate rquickjs-sys. That crate copies QuickJS into cargo's build folder and compiles it there,
# so this patches the copy, and the crate itself stays as the lock file pins it.

set -euo pipefail
here=$(dirname "$0")
arguments=()
for argument; do
  case $argument in
    # Zig has its own names for targets.
    --target=*) ;;
    */quickjs.c)
      patched=${argument%.c}-patched.c
      patch --quiet --fuzz=0 --output="$patched" "$argument" "$here/quickjs.patch"
      arguments+=("$patched")
      ;;
    # The crate libz-sys compiles zlib where it is, so the patched copy goes to that crate's build folder.
    */zlib/deflate.c)
      patch --quiet --fuzz=0 --output="$OUT_DIR/deflate.c" "$argument" "$here/deflate.patch"
      arguments+=("$OUT_DIR/deflate.c")
      ;;
    *) arguments+=("$argument") ;;
  esac
done
exec "$ZIG" cc -target wasm32-wasi -fno-sanitize=undefined -g0 -I "$here" "${arguments[@]}"
