# shellcheck shell=bash
# What the scripts cannot install themselves. Each `lacks_` function prints how to get the tool, or nothing if all is well.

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

lacks_chromium() {
  has chromium || echo "Chromium, to test the console: \`apt-get install chromium\`"
}

lacks_bubblewrap() {
  bwrap --unshare-all --ro-bind / / true 2>/dev/null ||
    echo "bubblewrap and user namespaces, to confine the service's engines: \`apt-get install bubblewrap\`"
}

lacks_systemd() {
  has systemd-analyze || echo "systemd-analyze, which checks the service's unit: \`apt-get install systemd\`"
}
