#!/usr/bin/env bash
# Usage: lint.sh CACHE [PATH...]
#
# Checks the runtime's formatting, lints and types. CACHE is as for build.sh. Each PATH is a file or a folder with more
# JavaScript or TypeScript, which is linted and not type-checked.

source "$(dirname "$0")/tools.sh"

prepare "$1"
copy_layer
mkdir "$work/others"
for path in "${@:2}"; do
  mkdir -p "$work/others/$(dirname "$path")"
  cp -R "$path" "$work/others/$path"
done

cargo fmt --check --manifest-path "$source_folder/engine/Cargo.toml"
engine_cargo clippy --quiet --release -- -D warnings

cd "$work"
node_modules/.bin/prettier --log-level warn --check layer ./*.mjs
node_modules/.bin/tsc
node_modules/.bin/eslint --max-warnings 0 .
