#!/usr/bin/env bash
# Runs every test on a build with all features, and then some of them again on the default build.
# SLICE is any number, which chooses an eighth of the slow tests and leaves out the others, and the default build.

source "$(dirname "$0")/environment.sh"

[[ ${SLICE:-0} =~ ^[0-9]+$ ]] || fail "SLICE must be a number"
slice=(--exact)
if [[ -n ${SLICE:-} ]]; then
  while read -r name; do
    echo "skipped: $name, since it is slow and in another slice" >&2
    slice+=("--skip=$name")
  done < <(grep -v '^#' tests/tools/slow-tests.txt | awk -v slice="$SLICE" 'NR % 8 != slice % 8')
fi

bash tests/tools/cloud-setup.sh aws

# Some tests build programs offline, from crates that only the lock file names.
cargo fetch --quiet --locked

run_tests() {
  workspace_cargo test --locked --workspace "$@"
}

export WARDIAN_EXECUTABLES=$CARGO_TARGET_DIR/debug
run_tests -- "${slice[@]}"

if compgen -G "$WARDIAN_SCHEMAS/*.json.gz" >/dev/null; then
  run_tests --test codegen -- --ignored published_providers
else
  echo "skipped: published_providers, since $WARDIAN_SCHEMAS has no NAME.json.gz" >&2
fi

if [[ -n ${SLICE:-} ]]; then
  echo "skipped: the tests on the default build, since it compiles wasmtime again and this is a slice" >&2
  exit 0
fi

# The workspace as a whole has the features `cluster` and `testing`, and the executables that users get have neither.
# The next build writes its own executables in the place of these.
workspace_cargo build --locked -p wardian-cli
WARDIAN_EXECUTABLES=$WARDIAN_DEV_CACHE/default-build
mkdir -p "$WARDIAN_EXECUTABLES"
cp -f "$CARGO_TARGET_DIR"/debug/{wardian,pulumi-language-wasm} "$WARDIAN_EXECUTABLES/"

run_tests --test check
run_tests --test release -- --include-ignored earlier:: default_build:: --skip a_clusters_database_opens
