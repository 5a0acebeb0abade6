#!/usr/bin/env bash
# Builds what the benchmark needs, and runs it. SCENES names some of its parts, and ROUNDS sets how often each is run.

source "$(dirname "$0")/environment.sh"
[[ $(uname) == Linux ]] || fail "the benchmark reads each process's memory from /proc, so it needs Linux"
bash tests/tools/setup.sh go wasm32-wasip2 terraform-providers pulumi pulumi-resource-terraform-provider \
  pulumi-language-shim pulumi-go-scale pulumi-go-sdk python-twin node-twin node-packages nodejs-runtime \
  python-packages python-runtime pulumi-language-python

bash tests/tools/cargo.sh build --release --locked -p wardian-cli -p wardian-bench
read -ra scenes <<<"${SCENES:-}"
"$CARGO_TARGET_DIR/release/wardian-bench" run --checkout . --cache "$WARDIAN_DEV_CACHE" \
  ${ROUNDS:+--rounds "$ROUNDS"} "${scenes[@]}"
