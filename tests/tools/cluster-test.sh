#!/usr/bin/env bash
# Runs a cluster on loopback while things fail. docs/cluster.md has the method and the figures.

source "$(dirname "$0")/environment.sh"
bash tests/tools/setup.sh bubblewrap wasm32-wasip2 pulumi pulumi-resource-test servers

# The whole workspace, so that this shares its build with `make test`.
build=(--locked --workspace --profile "${PROFILE:-dev}")
WARDIAN_CLUSTER_OPERATIONS=${OPERATIONS:-100} bash tests/tools/cargo.sh test "${build[@]}" --test cluster-proof
