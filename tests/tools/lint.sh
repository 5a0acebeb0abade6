#!/usr/bin/env bash
# Checks formatting and lints: the host, the SDK on both of its targets, the programs, the Go tools, and each
# runtime with all other code in its language.

source "$(dirname "$0")/environment.sh"
bash tests/tools/setup.sh linters go wasm32-wasip2 python-twin node-twin node-packages

# Every workspace below the root holds programs, but for the fuzzer's. Some of them need generated crates.
programs=()
while IFS= read -r manifest; do
  case $manifest in
    tests/fuzz/* | tests/release/* | examples/aws/* | examples/kubernetes/* | examples/pki/*) ;;
    *) programs+=("$manifest") ;;
  esac
done < <(find examples tests -name target -prune -o -name Cargo.toml -exec grep -l '^\[workspace\]' {} + | sort)

for manifest in Cargo.toml tests/fuzz/Cargo.toml "${programs[@]}"; do
  show cargo fmt --all --check --manifest-path "$manifest"
done
# Cargo cannot load these without their generated crates. The tests in tests/packages and tests/clouds run clippy on them.
show rustfmt --check --edition 2024 examples/{aws,kubernetes,pki}/src/lib.rs \
  tests/bench/twins/rust/lib.rs tests/release/program/src/lib.rs tests/service/console/*.rs
unformatted=$(show "$(go -C tests/tools/pulumi env GOROOT)/bin/gofmt" -l tests/tools tests/bench)
[[ -z $unformatted ]] || fail "run \`gofmt -w\` on:"$'\n'"$unformatted"
show go -C tests/tools/pulumi vet ./...

python=$WARDIAN_DEV_CACHE/twins/python/bin/python
show bash runtimes/python/lint.sh "$WARDIAN_DEV_CACHE/runtime-build" "$python"
for folder in tests/bench/twins/python examples/{aws/function,kubernetes,python} tests/{clouds,python,release/python}; do
  show "$python" -m ruff format --no-cache --check "$folder"
  show "$python" -m ruff check --no-cache "$folder"
done
for folder in tests/bench/twins/python examples/python; do
  show "$python" -m mypy --config-file "$folder/pyproject.toml" --cache-dir "$WARDIAN_DEV_CACHE/twins/mypy" "$folder"
done
# These import packages that the linter's environment lacks.
for file in examples/aws/function/handler.py examples/kubernetes/__main__.py; do
  show "$python" -m mypy --config-file examples/python/pyproject.toml --cache-dir "$WARDIAN_DEV_CACHE/twins/mypy" \
    --ignore-missing-imports "$file"
done

PATH=$WARDIAN_DEV_CACHE/twins/node/bin:$PATH show bash runtimes/nodejs/lint.sh "$WARDIAN_DEV_CACHE/runtime-build" \
  examples/{deleted-database,kubernetes,typescript}/*.ts tests/bench/twins/typescript tests/nodejs tests/release/typescript \
  tests/service/{console,oidc} host/service/src/console/assets/console.js
PATH=$WARDIAN_DEV_CACHE/twins/node/bin:$PATH show "$WARDIAN_DEV_CACHE/node-packages/console/node_modules/.bin/tsc" \
  --noEmit --allowJs --checkJs --strict --target es2023 --module preserve --moduleDetection force \
  --lib es2023,dom,dom.iterable host/service/src/console/assets/console.js

bash tests/tools/cargo.sh clippy --locked --workspace --all-targets -- -D warnings
# The workspace as a whole has the features `cluster` and `testing`, and this has neither.
bash tests/tools/cargo.sh clippy --locked -p wardian-cli -- -D warnings
if bash tests/tools/setup.sh aarch64-apple-darwin; then
  # A check links nothing, so the dependencies' C code need not be compiled.
  CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true \
    bash tests/tools/cargo.sh clippy --locked -p wardian-cli --target aarch64-apple-darwin -- -D warnings
else
  echo "skipped: the check for macOS, since rustup cannot add its target" >&2
fi
bash tests/tools/cargo.sh clippy --locked -p wardian --target wasm32-wasip2 -- -D warnings
bash tests/tools/cargo.sh clippy --locked --manifest-path tests/fuzz/Cargo.toml --no-default-features -- -D warnings

# The conformance suite's providers and policy packs have no lock files, since the runner gives them another SDK.
trap 'rm -f tests/conformance/{policies,providers}/*/Cargo.lock' EXIT
export CARGO_TARGET_DIR=$WARDIAN_DEV_CACHE/programs
for manifest in "${programs[@]}"; do
  options=(--locked --workspace)
  if [[ $manifest == tests/conformance/* ]]; then options=(--offline --workspace); fi
  # Its unit tests build only natively.
  if [[ $manifest == tests/programs/* ]]; then options+=(--exclude checked); fi
  show cargo clippy "${options[@]}" --manifest-path "$manifest" --all-targets --target=wasm32-wasip2 -- -D warnings
done
show cargo clippy --locked --manifest-path tests/programs/checked/Cargo.toml --all-targets -- -D warnings
