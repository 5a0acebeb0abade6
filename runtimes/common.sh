# shellcheck shell=bash
# Sourced by each runtime's scripts, which set `title` to the runtime's name first.

set -euo pipefail
unset CDPATH

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

progress() {
  printf '%s\n' "$1" >&2
}

need() {
  command -v "$1" >/dev/null || fail "building the $title runtime needs \`$1\`: $2"
}

need_rust() {
  need cargo "install Rust from https://rustup.rs"
  compgen -G "$(rustc --print target-libdir --target wasm32-wasip2)/libcore-*.rlib" >/dev/null ||
    fail "building the $title runtime needs Rust's target wasm32-wasip2: run \`rustup target add wasm32-wasip2\`"
}

# Takes the folder for tools and build products. Sets `cache` to it, and `work` to a folder that is removed at the end.
use_cache() {
  mkdir -p "$1"
  cache=$(cd "$1" && pwd)
  work=$(mktemp -d "$cache/work.XXXXXX")
  trap 'rm -rf "$work"' EXIT
}

checksum() {
  cat "$@" | cksum | cut -d' ' -f1
}

# Replaces a file in `out` in one step. It leaves the same file alone, since compiled code is found by a file's time.
publish() {
  cmp -s "$1" "$out/$2" && return
  mkdir -p "$(dirname "$out/$2")"
  cp "$1" "$out/$2.$$"
  mv -f "$out/$2.$$" "$out/$2"
}

# Reads lines of `CRATE VERSION LICENCE`, and prints the licence files of those crates.
print_crate_licenses() {
  local crate version license file
  sed 's/ (\*)$//' | sort -u |
    while read -r crate version license; do
      printf '\n==== %s %s: %s\n\n' "$crate" "$version" "$license"
      for file in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$crate-${version#v}"/{LICEN[CS]E*,COPYING*,quickjs/LICENSE}; do
        if [[ -f $file ]]; then cat "$file"; fi
      done
    done
}
