# shellcheck shell=bash
# Sourced by the other scripts. It moves to the root of the checkout, and says where tools and builds go.

set -euo pipefail
unset CDPATH
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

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
# Published providers' schemas, as NAME.json.gz. They are not this project's to keep, so their test skips without them.
WARDIAN_SCHEMAS=$(absolute "${WARDIAN_SCHEMAS:-../shared/schemas}")
export WARDIAN_DEV_CACHE CARGO_TARGET_DIR WARDIAN_SCHEMAS
