#!/usr/bin/env bash
# Runs the named fuzz targets, or all, each for WARDIAN_FUZZ_SECONDS. Corpora and findings stay in the cache.

source "$(dirname "$0")/../tools/environment.sh"
export PATH=$WARDIAN_DEV_CACHE/bin:$PATH
home=$WARDIAN_DEV_CACHE/fuzz
export CARGO_TARGET_DIR=$home/target

[[ -x $WARDIAN_DEV_CACHE/bin/cargo-fuzz ]] ||
  show cargo install cargo-fuzz --version 0.13.2 --debug --locked --root "$WARDIAN_DEV_CACHE"

# The code under test has no `unsafe`, so a sanitizer would add nothing but the need for a nightly toolchain.
build=(--fuzz-dir tests/fuzz --sanitizer none --codegen-units 16)

for target in ${*:-$(cargo fuzz list --fuzz-dir tests/fuzz)}; do
  corpus=$home/corpus/$target
  mkdir -p "$corpus" "$home/findings"
  longest=512
  case $target in
    schemas) cp host/rust-codegen/tests/fixtures/*.json "$corpus" && longest=16384 ;;
    pcl)
      fixtures=host/rust-convert/tests/fixtures longest=8192
      # A form feed parts a program from its component.
      for main in "$fixtures"/*/main.pp; do
        { cat "$main" && printf '\f' && cat "$fixtures/estate/office/main.pp"; } >"$corpus/$(basename "${main%/*}")"
      done
      ;;
    recordings) cp host/recording/tests/fixtures/* "$corpus" && longest=4096 ;;
  esac
  show cargo fuzz run "${build[@]}" "$target" "$corpus" -- -artifact_prefix="$home/findings/$target-" \
    -max_total_time="${WARDIAN_FUZZ_SECONDS:-600}" -max_len=$longest -timeout=20 -entropic_scale_per_exec_time=1 \
    -len_control=0 -print_final_stats=1
done
