# shellcheck shell=bash
# Sourced by every script that builds Wardian. It moves to the root of the checkout, and says where builds go.

set -euo pipefail
unset CDPATH
cd "$(dirname "${BASH_SOURCE[0]}")/../../.."

# The scripts change folders, and make passes on a `~` that the user's shell left alone.
absolute() {
  case $1 in
    /*) printf '%s\n' "$1" ;;
    \~ | \~/*) printf '%s\n' "$HOME${1#\~}" ;;
    *) printf '%s\n' "$PWD/$1" ;;
  esac
}

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

# Prints a command as it could be typed, then runs it.
show() {
  printf '\n$%s\n' "$(printf ' %q' "$@")" >&2
  "$@"
}

WARDIAN_DEV_CACHE=$(absolute "${WARDIAN_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/wardian-dev}")
CARGO_TARGET_DIR=$(absolute "${CARGO_TARGET_DIR:-$WARDIAN_DEV_CACHE/target}")
export WARDIAN_DEV_CACHE CARGO_TARGET_DIR

has() {
  command -v "$1" >/dev/null
}

# Prints how to get each missing tool that a build needs, or nothing if all are there.
lacks_rust() {
  local wanted found
  wanted=$(sed -n 's/^rust-version = "\([0-9.]*\)".*/\1/p' Cargo.toml)
  if ! has cargo || ! found=$(rustc --version 2>/dev/null | cut -d' ' -f2); then
    echo "Rust $wanted or newer: install it with rustup, from https://rustup.rs"
  elif ! printf '%s\n' "$wanted" "$found" | sort -C -t. -k1,1n -k2,2n -k3,3n; then
    echo "Rust $wanted or newer (this is $found): run \`rustup update\`, or install rustup from https://rustup.rs"
  fi
  has cc || echo "a C compiler named cc: \`apt-get install build-essential\`, or \`xcode-select --install\` on macOS"
}

# The same for the languages' runtimes. Their own scripts check too, but only after the executables' build.
lacks_runtime_tools() {
  has npm || echo "npm, to bundle the Node.js runtime: install Node.js 20 or newer"
  has patch || echo "patch: \`apt-get install patch\`"
  python3 -c 'import ensurepip, venv' 2>/dev/null || echo "Python 3 with venv: \`apt-get install python3-venv\`"
  [[ -d $(rustc --print target-libdir --target wasm32-wasip2 2>/dev/null) ]] ||
    echo "Rust's target wasm32-wasip2: run \`rustup target add wasm32-wasip2\`"
}

# Runs cargo on the root workspace, in the target directory that clones share.
workspace_cargo() {
  # Cargo compares only times and relative paths, so it would take a newer clone's build for this one's.
  local owner=$CARGO_TARGET_DIR/checkout
  if [[ -f $owner && $(<"$owner") != "$(pwd -P)" ]]; then
    cargo clean --quiet --locked --workspace
    cargo clean --quiet --locked --workspace --release
  fi
  mkdir -p "$CARGO_TARGET_DIR"
  pwd -P >"$owner"
  show cargo "$@"
}

# Fails unless the machine has all that is named. Each name has a function `lacks_NAME`.
require() {
  local missing name
  missing=$(printf '%s\n' "$@" | awk 'NF && !seen[$0]++' | while read -r name; do "lacks_$name" </dev/null; done)
  [[ -z $missing ]] || fail "some prerequisites are missing:"$'\n'"  - ${missing//$'\n'/$'\n'  - }"
}

# Builds both executables as they ship, into $CARGO_TARGET_DIR/release.
build_release() {
  workspace_cargo build --release --locked -p wardian-cli --features "${FEATURES:-}"
}

runtime_names=(nodejs python)

# Takes a built `wardian` and a folder, and builds in that folder the runtimes that go with the executable.
build_runtimes() {
  local version language
  version=$("$1" runtime-version)
  for language in "${runtime_names[@]}"; do
    show bash "runtimes/$language/build.sh" "$2/$language" "$WARDIAN_DEV_CACHE/runtime-build" "$version"
  done
}

# Takes a built `wardian`, the folder of its runtimes, and a folder that it fills with their machine code.
precompile_runtimes() {
  local language file
  rm -rf "$3"
  mkdir -p "$3"
  for language in "${runtime_names[@]}"; do
    file=$(show "$1" precompile "$2/$language/engine.wasm" "$WARDIAN_DEV_CACHE/precompiled")
    install -m 644 "$file" "$3"
  done
}
