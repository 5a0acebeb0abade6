#!/usr/bin/env bash
# Runs Pulumi's conformance suite. FILTER is a regular expression, and FAILED=1 repeats the failures. SLICE is any
# number, which chooses an eighth of the tests. JOBS is how many run at once.

source "$(dirname "$0")/environment.sh"
bash tests/tools/setup.sh wasm32-wasip2 pulumi-test-language conformance-stub

# The suite's programs are built offline, which spares each of them a visit to the registry.
cargo fetch --quiet --locked
# Naming an example makes cargo choose features as `make test` does, so the two share one build of wasmtime.
bash tests/tools/cargo.sh build --locked --workspace --bins --example conformance

export WARDIAN_EXECUTABLES=$CARGO_TARGET_DIR/debug
CARGO_MANIFEST_DIR=$PWD/tests/conformance exec "$CARGO_TARGET_DIR/debug/examples/conformance" \
  ${FILTER:+--filter="$FILTER"} ${FAILED:+--failed} ${SLICE:+--slice="$SLICE"} ${JOBS:+--jobs="$JOBS"}
