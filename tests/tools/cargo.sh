#!/usr/bin/env bash
# Runs cargo on the root workspace, in the target directory that clones share.

source "$(dirname "$0")/environment.sh"

# Cargo compares only times and relative paths, so it would take a newer clone's build for this one's.
owner=$CARGO_TARGET_DIR/checkout
if [[ -f $owner && $(<"$owner") != "$(pwd -P)" ]]; then
  cargo clean --quiet --locked --workspace
  cargo clean --quiet --locked --workspace --release
fi
mkdir -p "$CARGO_TARGET_DIR"
pwd -P >"$owner"

show cargo "$@"
