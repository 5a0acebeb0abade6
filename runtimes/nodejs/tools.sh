# shellcheck shell=bash
# Sourced by the scripts in this folder. It installs the pinned tools, and runs them outside the source folder.

source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
title=Node.js
source "$source_folder/../common.sh"

zig_version=0.15.2

# Takes the folder for tools and build products, and sets `cache` and `work`.
prepare() {
  need_rust
  need python3 "install Python 3, whose pip fetches the C compiler"
  need npm "install Node.js 20 or newer, which only this build uses"
  need patch "install it with the system's package manager"
  use_cache "$1"
  install_zig
  install_packages
}

install_zig() {
  zig_folder=$cache/zig-$zig_version
  [[ ! -d $zig_folder ]] || return 0
  progress "Fetching Zig $zig_version"
  python3 -m venv "$work/venv" || fail "building the Node.js runtime needs Python's module venv: install python3-venv"
  "$work/venv/bin/python" -m pip install --quiet --disable-pip-version-check --target "$work/zig" "ziglang==$zig_version"
  mv "$work/zig/ziglang" "$zig_folder"
}

install_packages() {
  packages=$cache/packages-$(checksum "$source_folder/package-lock.json")
  [[ ! -d $packages ]] || return 0
  progress "Fetching the npm packages"
  mkdir "$work/packages"
  cp "$source_folder"/package{,-lock}.json "$work/packages"
  (cd "$work/packages" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
  # Another build may have finished meanwhile.
  [[ -d $packages ]] || mv "$work/packages" "$packages"
}

# Takes a cargo command and its options.
engine_cargo() {
  # Cargo does not know of the C files, so they go to a folder that is named after their content.
  local quickjs
  quickjs=$cache/quickjs-$(checksum "$source_folder"/engine/quickjs/*)
  if [[ ! -d $quickjs ]]; then
    cp -R "$source_folder/engine/quickjs" "$work/quickjs"
    chmod +x "$work"/quickjs/*.sh
    mv "$work/quickjs" "$quickjs"
  fi
  # The engine's limit on JavaScript's stack must fit in the stack that the linker reserves, twice over.
  env -u RUSTFLAGS -u CFLAGS \
    ZIG="$zig_folder/zig" ZIG_GLOBAL_CACHE_DIR="$cache/zig-cache" ZIG_LOCAL_CACHE_DIR="$cache/zig-cache" \
    CC_wasm32_wasip2="$quickjs/cc.sh" AR_wasm32_wasip2="$quickjs/ar.sh" RQUICKJS_SYS_NO_WASI_SDK=1 \
    CARGO_ENCODED_RUSTFLAGS="-Clink-arg=-zstack-size=8388608" CARGO_TARGET_DIR="$cache/target" \
    cargo "$1" --locked --target wasm32-wasip2 --manifest-path "$source_folder/engine/Cargo.toml" "${@:2}"
}

# Copies the layer's source to `work`, beside its packages.
copy_layer() {
  cp -R "$source_folder"/{layer,*.json,*.mjs} "$work"
  ln -s "$packages/node_modules" "$work/node_modules"
}

# Prints the licences of the crates that are linked into the engine, and QuickJS's own.
crate_licenses() {
  engine_cargo tree --quiet --edges normal,no-proc-macro --prefix none --format '{p} {l}' | grep -v '^wardian' |
    print_crate_licenses
}
