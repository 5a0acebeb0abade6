# shellcheck shell=bash
# Sourced by the scripts that test Wardian. It moves to the root of the checkout, and says where tools and builds go.

source "$(dirname "${BASH_SOURCE[0]}")/../../host/cli/packaging/environment.sh"

# Published providers' schemas, as NAME.json.gz. They are not this project's to keep, so their test may be skipped.
WARDIAN_SCHEMAS=$(absolute "${WARDIAN_SCHEMAS:-../shared/schemas}")
export WARDIAN_SCHEMAS

# The runtimes that setup.sh builds. The tests that run a program in their own process cannot set this themselves.
export WARDIAN_RUNTIMES=$WARDIAN_DEV_CACHE/runtimes
