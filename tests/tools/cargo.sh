#!/usr/bin/env bash
# Runs cargo on the root workspace, in the target directory that clones share.

source "$(dirname "$0")/environment.sh"

workspace_cargo "$@"
