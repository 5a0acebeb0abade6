#!/usr/bin/env bash
# Builds what the benchmark needs, and runs it. SCENES names some of its parts, and ROUNDS sets how often each is run.

source "$(dirname "$0")/environment.sh"
[[ $(uname) == Linux ]] || fail "the benchmark reads each process's memory from /proc, so it needs Linux"
bash tests/tools/setup.sh go bubblewrap wasm32-wasip2 pulumi pulumi-resource-instant pulumi-language-shim pulumi-go-scale \
  pulumi-go-sdk node-twin node-packages nodejs-runtime pulumi-language-nodejs python-packages python-runtime \
  pulumi-language-python
bash tests/tools/cloud-setup.sh aws

bash tests/tools/cargo.sh build --release --locked -p wardian-cli -p wardian-bench
# An installation has the runtimes' machine code beside its executables.
precompile_runtimes "$CARGO_TARGET_DIR/release/wardian" "$WARDIAN_RUNTIMES" "$CARGO_TARGET_DIR/release/compiled"
read -ra scenes <<<"${SCENES:-}"
"$CARGO_TARGET_DIR/release/wardian-bench" run --checkout . --cache "$WARDIAN_DEV_CACHE" \
  ${ROUNDS:+--rounds "$ROUNDS"} "${scenes[@]}"
