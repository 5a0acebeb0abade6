#!/usr/bin/env bash
# Loads a release build of the service, on loopback. docs/service.md has the method and the figures.

source "$(dirname "$0")/environment.sh"
bash tests/tools/setup.sh wasm32-wasip2 pulumi pulumi-resource-test

bash tests/tools/cargo.sh build --release --locked -p wardian-cli -p wardian-service-tests --bin wardian --example load
WARDIAN_EXECUTABLES=$CARGO_TARGET_DIR/release CARGO_MANIFEST_DIR=$PWD "$CARGO_TARGET_DIR/release/examples/load"
