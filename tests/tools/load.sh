#!/usr/bin/env bash
# Loads a release build of the service, on loopback. PARTS names some of its parts. docs/service.md has the method
# and the figures.

source "$(dirname "$0")/environment.sh"
bash tests/tools/setup.sh bubblewrap wasm32-wasip2 pulumi pulumi-resource-test chromium node-twin node-packages

bash tests/tools/cargo.sh build --release --locked -p wardian-cli -p wardian-service-tests --bins --example load
read -ra parts <<<"${PARTS:-}"
WARDIAN_EXECUTABLES=$CARGO_TARGET_DIR/release CARGO_MANIFEST_DIR=$PWD "$CARGO_TARGET_DIR/release/examples/load" "${parts[@]}"
