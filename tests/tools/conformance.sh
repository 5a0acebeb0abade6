#!/usr/bin/env bash
# Runs Pulumi's conformance suite. LANGUAGE is `rust` (the default), `nodejs` or `python`. FILTER is a regular
# expression, and FAILED=1 repeats the failures. SLICE is any number, which chooses an eighth of the tests. JOBS is how
# many run at once.

source "$(dirname "$0")/environment.sh"

language=${LANGUAGE:-rust}
if [[ $language != rust && $language != nodejs && $language != python ]]; then
  # Desktops set this variable to a list of locales, so another value is a mistake only on make's command line.
  [[ " ${MAKEFLAGS:-}" != *" LANGUAGE="* ]] || fail "LANGUAGE must be rust, nodejs or python, not $language"
  language=rust
fi

if [[ $language == rust ]]; then
  bash tests/tools/setup.sh wasm32-wasip2 pulumi-test-language conformance-stub
  # The suite's programs are built offline, which spares each of them a visit to the registry.
  cargo fetch --quiet --locked
  language_option=
else
  packages=(node-twin conformance-nodejs)
  if [[ $language == python ]]; then packages=(python-twin); fi
  bash tests/tools/setup.sh wasm32-wasip2 pulumi-test-language conformance-stub conformance-router "${packages[@]}" \
    "pulumi-language-$language" "$language-runtime"
  language_option=--language=$language
fi
# Naming an example makes cargo choose features as `make test` does, so the two share one build of wasmtime.
bash tests/tools/cargo.sh build --locked --workspace --bins --example conformance

export WARDIAN_EXECUTABLES=$CARGO_TARGET_DIR/debug
CARGO_MANIFEST_DIR=$PWD/tests/conformance exec "$CARGO_TARGET_DIR/debug/examples/conformance" \
  ${language_option:+"$language_option"} ${FILTER:+--filter="$FILTER"} ${FAILED:+--failed} ${SLICE:+--slice="$SLICE"} \
  ${JOBS:+--jobs="$JOBS"}
