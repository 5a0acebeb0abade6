#!/usr/bin/env bash
# Checks formatting and lints: the host, the SDK on both of its targets, the programs, and the Go tools.

source "$(dirname "$0")/environment.sh"
bash tests/tools/setup.sh linters go wasm32-wasip2

programs=(examples/Cargo.toml tests/programs/Cargo.toml tests/packages/untyped/Cargo.toml)

for manifest in Cargo.toml "${programs[@]}"; do
  show cargo fmt --all --check --manifest-path "$manifest"
done
# Cargo cannot load these without their generated crates. The tests in tests/packages run clippy on them.
show rustfmt --check --edition 2024 examples/{kubernetes,pki}/src/lib.rs
unformatted=$(show "$(go -C tests/tools/pulumi env GOROOT)/bin/gofmt" -l tests/tools)
[[ -z $unformatted ]] || fail "run \`gofmt -w\` on:"$'\n'"$unformatted"
show go -C tests/tools/pulumi vet ./...

bash tests/tools/cargo.sh clippy --locked --workspace --all-targets -- -D warnings
bash tests/tools/cargo.sh clippy --locked -p wardian --target wasm32-wasip2 -- -D warnings
for manifest in "${programs[@]}"; do
  CARGO_TARGET_DIR=$WARDIAN_DEV_CACHE/programs \
    show cargo clippy --locked --manifest-path "$manifest" --workspace --all-targets --target wasm32-wasip2 -- -D warnings
done
