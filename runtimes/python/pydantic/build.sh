# shellcheck shell=bash
# Sourced by ../build.sh. No registry has pydantic's core for WASI, so it is compiled from its source distribution.

# Sets `pydantic` to a folder with `packages`, the Python half, and `native`, which is linked into the component.
build_pydantic() {
  local pins=$source_folder/pydantic built=$work/pydantic core
  pydantic=$cache/pydantic-$(checksum "$pins"/*)
  [[ ! -d $pydantic ]] || return 0

  progress "Fetching pydantic"
  pip install --no-deps --no-compile --ignore-requires-python --target "$built/packages" --requirement "$pins/requirements.txt"
  pip download --no-deps --no-binary pydantic-core --ignore-requires-python --dest "$work/core" --requirement "$pins/core.txt"
  tar -xzf "$work"/core/*.tar.gz -C "$work/core" --strip-components=1
  core=$work/core
  cp -R "$core/python/pydantic_core" "$built/packages"
  # That folder holds type stubs, and would be taken for the module.
  rm -r "$built/packages/pydantic_core/_pydantic_core"

  progress "Compiling pydantic's core"
  env -u RUSTFLAGS -u CARGO_ENCODED_RUSTFLAGS PYO3_CONFIG_FILE="$pins/pyo3.txt" PYO3_BUILD_EXTENSION_MODULE=1 \
    CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_CODEGEN_UNITS=4 CARGO_PROFILE_RELEASE_OPT_LEVEL=s \
    CARGO_TARGET_DIR="$cache/pydantic-target" \
    cargo rustc --quiet --locked --release --lib --target wasm32-wasip2 --crate-type staticlib --manifest-path "$core/Cargo.toml"
  # Cargo would link a shared library against a C library that Rust does not ship. The component has its own.
  mkdir "$built/native"
  "$(rustc --print target-libdir)/../bin/rust-lld" -flavor wasm -shared --experimental-pic --no-entry --strip-all \
    --unresolved-symbols=import-dynamic --no-export-dynamic --export=PyInit__pydantic_core \
    "$cache/pydantic-target/wasm32-wasip2/release/lib_pydantic_core.a" \
    -o "$built/native/_pydantic_core.cpython-314-wasm32-wasi.so"

  {
    for file in "$built"/packages/*.dist-info/licenses/*; do
      printf '\n==== %s\n\n' "$(basename "${file%.dist-info/*}")"
      cat "$file"
    done
    printf '\n==== %s\n\n' "$(<"$pins/core.txt")"
    cat "$core/LICENSE"
    cargo tree --quiet --locked --target wasm32-wasip2 --manifest-path "$core/Cargo.toml" \
      --edges normal,no-proc-macro --prefix none --format '{p} {l}' | grep -v '^pydantic' | print_crate_licenses
  } >"$built/LICENSES"
  rm -r "$built"/packages/*.dist-info
  mv "$built" "$pydantic"
}
