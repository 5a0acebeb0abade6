# shellcheck shell=bash
# What the scripts cannot install themselves. Each `lacks_` function prints the cure, or nothing if all is well.

has() {
  command -v "$1" >/dev/null
}

lacks_rust() {
  local wanted found
  wanted=$(sed -n 's/^rust-version = "\([0-9.]*\)".*/\1/p' Cargo.toml)
  if ! has cargo || ! found=$(rustc --version 2>/dev/null | cut -d' ' -f2); then
    echo "Rust $wanted or newer: install it with rustup, from https://rustup.rs"
  elif ! printf '%s\n' "$wanted" "$found" | sort -C -t. -k1,1n -k2,2n -k3,3n; then
    echo "Rust $wanted or newer (this is $found): run \`rustup update\`, or install rustup from https://rustup.rs"
  fi
  has cc || echo "a C compiler named cc: \`apt-get install build-essential\`, or \`xcode-select --install\` on macOS"
}

lacks_rustup() {
  has rustup || echo "Rust's targets wasm32-wasip1 and wasm32-wasip2: install rustup from https://rustup.rs, which \
adds them, or get them where you got Rust"
}

lacks_linters() {
  { cargo clippy --version && cargo fmt --version; } >/dev/null 2>&1 ||
    echo "clippy and rustfmt: run \`rustup component add clippy rustfmt\`"
}

# Go itself judges whether it is new enough for the module, since it may be set to fetch a newer toolchain.
lacks_go() {
  local wanted found=
  go -C tests/tools/pulumi list -m >/dev/null 2>&1 && return
  wanted=$(sed -n 's/^go \([0-9.]*\).*/\1/p' tests/tools/pulumi/go.mod)
  if has go; then found=" (this is $(go version | cut -d' ' -f3))"; fi
  echo "Go $wanted or newer$found, for the pinned Pulumi CLI and test tools: install it from https://go.dev/dl"
}

find_conda() {
  local name
  for name in micromamba mamba conda; do
    if has "$name"; then echo "$name" && return; fi
  done
  return 1
}

lacks_conda() {
  find_conda >/dev/null ||
    echo "micromamba, mamba or conda, to fetch providers, servers and Node.js: see https://mamba.readthedocs.io"
}

lacks_python() {
  python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
    echo "Python 3.11 or newer, with venv, for the programs in Python: \`apt-get install python3-venv\`"
}

lacks_openssl() {
  has openssl || echo "the openssl command, which checks a test's certificates: \`apt-get install openssl\`"
}

lacks_bubblewrap() {
  bwrap --unshare-all --ro-bind / / true 2>/dev/null ||
    echo "bubblewrap and user namespaces, to confine the service's engines: \`apt-get install bubblewrap\`"
}

# Checks the named prerequisites, and reports all that are missing at once.
require() {
  local missing name
  missing=$(printf '%s\n' "$@" | awk 'NF && !seen[$0]++' | while read -r name; do "lacks_$name" </dev/null; done)
  [[ -z $missing ]] || fail "some prerequisites are missing:"$'\n'"  - ${missing//$'\n'/$'\n'  - }"
}
