#!/usr/bin/env bash
# Usage: setup.sh [NAME...]
#
# Installs the named tools into $WARDIAN_DEV_CACHE/bin, or with no names all that the tests need. A tool that matches
# its pins is left alone. A name may also be one of the prerequisites in prerequisites.sh, which is only checked.
# `kubernetes-schema` goes to $WARDIAN_DEV_CACHE/schemas, and `python-twin` and `node-twin` to $WARDIAN_DEV_CACHE/twins.
# `servers` is PostgreSQL and Temporal, in $WARDIAN_DEV_CACHE/servers. `node-packages` is the package sets of
# tests/nodejs and tests/service, in $WARDIAN_DEV_CACHE/node-packages. `python-packages` is the same for tests/python, with the
# interpreters that it names. `nodejs-runtime` and `python-runtime` are built into $WARDIAN_DEV_CACHE/runtimes whenever
# they are named, since their own scripts know what has changed.
# `pulumi-language-nodejs` and `pulumi-language-python` go to $WARDIAN_DEV_CACHE/stand-ins, so that only a test that asks
# for one has it on PATH.
# `conformance-nodejs` is the packages of that language's conformance run, in $WARDIAN_DEV_CACHE/conformance/nodejs.

source "$(dirname "$0")/environment.sh"
source tests/tools/prerequisites.sh

cargo_component=0.21.1
node=24.16
server_packages=(postgresql=18 temporalio-cli=1.7)
terraform_providers=(random=3.9 tls=4.3 local=2.9)
kubernetes=github.com/pulumi/pulumi-kubernetes/provider/v4@v4.0.0-20260115033456-f47bc2d6f199
kubernetes_sum=h1:j2bphCf7c2YhnBrhwht2f3TNRRgcMImltUlAgzxr9H4=
schemas=$WARDIAN_DEV_CACHE/schemas
twins=$WARDIAN_DEV_CACHE/twins
servers=$WARDIAN_DEV_CACHE/servers
node_packages=$WARDIAN_DEV_CACHE/node-packages
python_packages=$WARDIAN_DEV_CACHE/python-packages
conformance=$WARDIAN_DEV_CACHE/conformance
stand_ins=$WARDIAN_DEV_CACHE/stand-ins
bin=$WARDIAN_DEV_CACHE/bin
stamps=$WARDIAN_DEV_CACHE/stamps

# Sets `module`, `package` and `flags` to what builds a Go tool, and fails for any other name.
go_recipe() {
  module=tests/tools/pulumi flags=
  case $1 in
    pulumi)
      package=github.com/pulumi/pulumi/pkg/v3/cmd/pulumi
      flags="-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$(
        awk '$1 == "github.com/pulumi/pulumi/pkg/v3" { print $2 }' "$module/go.mod"
      )"
      ;;
    pulumi-test-language) package=github.com/pulumi/pulumi/pkg/v3/testing/pulumi-test-language ;;
    conformance-stub) package=./stub ;;
    conformance-router) package=./router ;;
    pulumi-language-nodejs | pulumi-language-python) package=./${1##*-} ;;
    pulumi-descriptors) package=./descriptors ;;
    pulumi-replay) package=./replay ;;
    pulumi-go-pki) package=./pki ;;
    pulumi-go-tagged) package=./tagged ;;
    pulumi-go-generated) package=./generated ;;
    pulumi-go-scale) package=./scale ;;
    pulumi-go-sdk) package=./gosdk ;;
    pulumi-language-shim) package=./shim ;;
    pulumi-resource-test) package=./provider ;;
    pulumi-resource-instant) package=./instant ;;
    pulumi-resource-terraform-provider)
      module=tests/tools/bridge package=github.com/pulumi/pulumi-terraform-bridge/v3/dynamic
      ;;
    pulumi-converter-yaml)
      # The bridge's module has all that this depends on, so the two share most of a build.
      module=tests/tools/bridge package=github.com/pulumi/pulumi-yaml/cmd/pulumi-converter-yaml
      ;;
    *) return 1 ;;
  esac
}

# A checksum of all that decides what a tool is. Times would not do, since a fresh clone's are new.
pins() {
  if go_recipe "$1"; then
    echo "$package $flags"
    cat "$module/go.mod" "$module/go.sum"
    if [[ $package == ./* ]]; then cat "$module/$package"/*.go "$module"/{inline,standin}/*.go; fi
  elif [[ $1 == kubernetes-schema ]]; then
    echo "$kubernetes"
  elif [[ $1 == python-twin ]]; then
    cat tests/bench/twins/python/requirements.txt
  elif [[ $1 == python-packages ]]; then
    grep '' tests/python/packages/*.txt
  elif [[ $1 == servers ]]; then
    echo "${server_packages[*]}"
  elif [[ $1 == conformance-nodejs ]]; then
    cat tests/conformance/nodejs/package-lock.json
  elif [[ $1 == node-twin ]]; then
    echo "$node"
  elif [[ $1 == node-packages ]]; then
    cat tests/nodejs/packages/*/package-lock.json tests/service/{console,oidc}/package-lock.json
  else
    echo "${terraform_providers[*]}"
    cat tests/tools/terraform-provider.sh
  fi | cksum
}

is_stamped() {
  [[ -f $stamps/$1 && $(<"$stamps/$1") == "$(LC_ALL=C pins "$1")" ]]
}

is_current() {
  local provider
  case $1 in
    wasm32-* | *-darwin) ls "$(rustc --print target-libdir --target "$1" 2>/dev/null)"/libcore-*.rlib >/dev/null 2>&1 ;;
    cargo-component) [[ "$("$bin/cargo-component" --version 2>/dev/null) " == *" $cargo_component "* ]] ;;
    terraform-providers)
      for provider in "${terraform_providers[@]}"; do [[ -x $bin/terraform-provider-${provider%=*} ]] || return 1; done
      is_stamped "$1"
      ;;
    kubernetes-schema) [[ -f $schemas/kubernetes.json ]] && is_stamped "$1" ;;
    servers) [[ -x $servers/bin/postgres && -x $servers/bin/temporal ]] && is_stamped "$1" ;;
    node-packages) [[ -d $node_packages ]] && is_stamped "$1" ;;
    python-packages) [[ -d $python_packages ]] && is_stamped "$1" ;;
    *-runtime) return 1 ;;
    conformance-nodejs) [[ -d $conformance/nodejs/node_modules ]] && is_stamped "$1" ;;
    pulumi-language-nodejs | pulumi-language-python) [[ -x $stand_ins/$1 ]] && is_stamped "$1" ;;
    *-twin) [[ -x $twins/${1%-twin}/bin/${1%-twin} ]] && is_stamped "$1" ;;
    *) [[ -x $bin/$1 ]] && is_stamped "$1" ;;
  esac
}

# Moves finished programs into place. The stamp is absent meanwhile, so an interruption leaves nothing half done.
publish() {
  local name=$1 stamp=$2
  shift 2
  rm -f "$stamps/$name"
  mv -f "$@" "$bin/"
  echo "$stamp" >"$stamps/$name"
}

install_python() {
  rm -rf "${stamps:?}/$1" "$2"
  python3 -m venv "$2"
  "$2/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$3"
  pins "$1" >"$stamps/$1"
}

# Installs the npm packages that a folder pins, unless it was installed from the same lock file.
install_package_set() {
  local set=${1##*/}
  cmp -s "$1/package-lock.json" "$node_packages/$set/package-lock.json" && return
  cp -R "$1" "$staging/$set"
  (cd "$staging/$set" && PATH=$twins/node/bin:$PATH npm ci --ignore-scripts --no-audit --no-fund)
  mkdir -p "$node_packages"
  rm -rf "${node_packages:?}/$set"
  mv "$staging/$set" "$node_packages/"
}

# Installs one of the package sets in tests/python/packages, whose file is named SET-VERSION.txt for its Python.
install_python_set() {
  local name=${1##*/} set version
  set=${name%%-*} version=${name#*-} version=${version%.txt}
  cmp -s "$1" "$python_packages/$set/$name" && return
  [[ -x $WARDIAN_DEV_CACHE/pythons/$version/bin/python ]] ||
    "$(find_conda)" create --quiet --yes --prefix "$WARDIAN_DEV_CACHE/pythons/$version" --override-channels \
      --channel conda-forge "python=$version"
  rm -rf "${python_packages:?}/$set"
  "$WARDIAN_DEV_CACHE/pythons/$version/bin/python" -m venv "$python_packages/$set/venv"
  # Compiling the clouds' packages would take minutes, and a test loads little of them.
  "$python_packages/$set/venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --no-deps \
    --requirement "$1"
  cp "$1" "$python_packages/$set"
}

install_tool() {
  local stamp provider download folder
  case $1 in
    wasm32-* | *-darwin)
      rustup target add "$1" ||
        fail "could not add Rust's $1 target. Check that rustup can download, then run \`rustup target add $1\`"
      ;;
    cargo-component)
      cargo install cargo-component --version "$cargo_component" --locked --debug \
        --root "$staging" --target-dir "$staging/target"
      mv -f "$staging/bin/cargo-component" "$bin/"
      ;;
    terraform-providers)
      "$(find_conda)" create --quiet --yes --prefix "$staging/conda" --override-channels --channel conda-forge \
        "${terraform_providers[@]/#/terraform-provider-}"
      # The bridge takes a provider's name from its file's, so the version comes off.
      for provider in "${terraform_providers[@]%=*}"; do
        cp "$(find "$staging/conda" -type f -name "terraform-provider-${provider}_v*")" \
          "$staging/terraform-provider-$provider.bin"
        install -m 755 tests/tools/terraform-provider.sh "$staging/terraform-provider-$provider"
        # The tests keep each provider's schema, which must not outlive its version.
        rm -f "$schemas/$provider"-*.json
      done
      publish "$1" "$(pins "$1")" "$staging"/terraform-provider-*
      ;;
    kubernetes-schema)
      # Outside any module, so that only this one is fetched, and none of the hundreds that it requires.
      download=$(go -C "$staging" mod download -json "$kubernetes") || fail "could not download $kubernetes: $download"
      [[ $download == *"\"$kubernetes_sum\""* ]] || fail "$kubernetes does not have the checksum $kubernetes_sum"
      folder=$(go -C "$staging" list -m -f '{{.Dir}}' "$kubernetes")
      mkdir -p "$schemas"
      cat "$folder/cmd/pulumi-resource-kubernetes/schema.json" >"$staging/kubernetes.json"
      mv -f "$staging/kubernetes.json" "$schemas/"
      pins "$1" >"$stamps/$1"
      ;;
    # None of the next three can be moved, so each is made in place and stamped last.
    python-twin) install_python "$1" "$twins/python" tests/bench/twins/python/requirements.txt ;;
    servers)
      rm -rf "$stamps/$1" "$servers"
      "$(find_conda)" create --quiet --yes --prefix "$servers" --override-channels --channel conda-forge \
        "${server_packages[@]}"
      pins "$1" >"$stamps/$1"
      ;;
    node-twin)
      rm -rf "$stamps/$1" "$twins/node"
      "$(find_conda)" create --quiet --yes --prefix "$twins/node" --override-channels --channel conda-forge "nodejs=$node"
      pins "$1" >"$stamps/$1"
      ;;
    node-packages)
      for folder in tests/nodejs/packages/* tests/service/{console,oidc}; do install_package_set "$folder"; done
      LC_ALL=C pins "$1" >"$stamps/$1"
      ;;
    python-packages)
      for folder in tests/python/packages/*.txt; do install_python_set "$folder"; done
      LC_ALL=C pins "$1" >"$stamps/$1"
      ;;
    nodejs-runtime | python-runtime)
      PATH=$twins/node/bin:$PATH bash "runtimes/${1%-*}/build.sh" "$WARDIAN_DEV_CACHE/runtimes/${1%-*}" \
        "$WARDIAN_DEV_CACHE/runtime-build"
      ;;
    conformance-nodejs)
      rm -f "$stamps/$1"
      mkdir -p "$conformance/nodejs"
      cp tests/conformance/nodejs/package{,-lock}.json "$conformance/nodejs"
      (cd "$conformance/nodejs" && PATH=$twins/node/bin:$PATH npm ci --ignore-scripts --no-audit --no-fund)
      pins "$1" >"$stamps/$1"
      ;;
    *)
      stamp=$(LC_ALL=C pins "$1")
      go_recipe "$1"
      go -C "$module" build -buildvcs=false -ldflags "$flags" -o "$staging/$1" "$package"
      folder=$bin
      if [[ $1 == pulumi-language-nodejs || $1 == pulumi-language-python ]]; then folder=$stand_ins; fi
      mkdir -p "$folder"
      # Pulumi's own launcher and its script for dynamic providers are in the Go module.
      if [[ $1 == pulumi-language-python ]]; then
        download=$(go -C "$module" list -m -f '{{.Dir}}' github.com/pulumi/pulumi/sdk/v3)/python
        install -m 755 "$download"/{cmd/pulumi-language-python-exec,dist/pulumi-resource-pulumi-python} "$folder"
      fi
      bin=$folder publish "$1" "$stamp" "$staging/$1"
      ;;
  esac
}

if (($# == 0)); then
  set -- openssl bubblewrap chromium systemd wasm32-wasip2 wasm32-wasip1 terraform-providers pulumi pulumi-descriptors \
    pulumi-resource-test pulumi-go-pki pulumi-go-tagged pulumi-go-generated pulumi-test-language conformance-stub \
    pulumi-resource-terraform-provider pulumi-converter-yaml pulumi-replay kubernetes-schema cargo-component servers \
    node-twin node-packages nodejs-runtime pulumi-language-nodejs python-packages python-runtime pulumi-language-python
fi

# These run npm. The twin brings one to a machine that has none.
if [[ " $* " == *" node-packages "* || " $* " == *" nodejs-runtime "* || " $* " == *" conformance-nodejs "* ]]; then
  has npm || is_current node-twin || bash tests/tools/setup.sh node-twin
fi

needs=(rust)
stale=()
for name; do
  if declare -F "lacks_$name" >/dev/null; then
    needs+=("$name")
    continue
  fi
  case $name in
    wasm32-* | *-darwin) need=rustup ;;
    cargo-component | node-packages | conformance-nodejs) need=rust ;;
    terraform-providers | node-twin | servers | python-packages) need=conda ;;
    python-twin | nodejs-runtime | python-runtime) need=python ;;
    kubernetes-schema) need=go ;;
    *)
      go_recipe "$name" || fail "setup.sh knows no tool named $name"
      need=go
      ;;
  esac
  is_current "$name" || stale+=("$name") needs+=("$need")
done
require "${needs[@]}"
((${#stale[@]})) || exit 0

mkdir -p "$bin" "$stamps"
# Beside its destination, so that moving a program into place is atomic.
staging=$(mktemp -d "$WARDIAN_DEV_CACHE/staging.XXXXXX")
trap 'rm -rf "$staging"' EXIT
if printf '%s\n' "${stale[@]}" | grep -qv -- '-runtime$'; then
  echo "Setting up in $WARDIAN_DEV_CACHE. From nothing, Pulumi, its bridge and cargo-component take minutes each." >&2
fi
for name in "${stale[@]}"; do
  # A runtime's script prints its own progress.
  [[ $name == *-runtime ]] || echo "Installing $name" >&2
  install_tool "$name"
done
