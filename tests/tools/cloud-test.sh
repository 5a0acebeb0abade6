#!/usr/bin/env bash
# Deploys the examples with the real AWS and Kubernetes providers, on loopback. docs/clouds.md has the method and the
# figures. $FILTER may name some of the tests.

source "$(dirname "$0")/environment.sh"
bash tests/tools/cloud-setup.sh aws kubernetes

WARDIAN_CLOUD_FIGURES=$(mktemp "${TMPDIR:-/tmp}/wardian-figures.XXXXXX")
export WARDIAN_CLOUD_FIGURES
trap 'echo; cat "$WARDIAN_CLOUD_FIGURES"; rm "$WARDIAN_CLOUD_FIGURES"' EXIT

# One at a time, since each measures its own memory and time. The whole workspace shares its build with `make test`.
bash tests/tools/cargo.sh test --locked --workspace --profile "${PROFILE:-dev}" --test clouds -- \
  --include-ignored --test-threads=1 "${FILTER:-}"
