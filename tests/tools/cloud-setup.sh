#!/usr/bin/env bash
# Usage: cloud-setup.sh [aws] [kubernetes]
#
# Installs what tests/clouds needs for each cloud into $WARDIAN_DEV_CACHE/clouds. A part that matches its pins is left
# alone. No provider is configured here, and the CLI is kept off the network.

source "$(dirname "$0")/environment.sh"
source tests/tools/prerequisites.sh

aws=6.46.0
kubernetes_packages=(kubernetes-server=1.34 etcd=3.4)
clouds=$WARDIAN_DEV_CACHE/clouds
bin=$WARDIAN_DEV_CACHE/bin

# Takes a part's name, which is also that of its folder and of its function, and then the text of its pins.
ensure() {
  local stamp
  stamp=$(cksum <<<"$2")
  [[ -f $clouds/$1.stamp && $(<"$clouds/$1.stamp") == "$stamp" ]] && return
  echo "Installing $1" >&2
  rm -rf "${clouds:?}/$1" "$clouds/$1.stamp"
  mkdir -p "$clouds"
  "install_${1//-/_}" "$clouds/$1"
  echo "$stamp" >"$clouds/$1.stamp"
}

from_conda() {
  "$(find_conda)" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

install_python() {
  python3 -m venv "$1"
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --no-deps \
    --requirement tests/clouds/packages/requirements.txt
}

install_nodejs() {
  mkdir "$1"
  cp tests/clouds/packages/package{,-lock}.json "$1"
  (cd "$1" && PATH=$WARDIAN_DEV_CACHE/twins/node/bin:$PATH npm ci --ignore-scripts --no-audit --no-fund)
}

# The bridge finds `launchers` as it would a provider that it had fetched itself.
install_aws() {
  local binary launcher
  from_conda "$1" "terraform-provider-aws=$aws"
  binary=$(find "$1" -type f -name "terraform-provider-aws_v$aws")
  launcher=$1/launchers/registry.opentofu.org/hashicorp/aws/$aws/$(basename "$(dirname "$binary")")/terraform-provider-aws
  install -D -m 755 tests/tools/terraform-provider.sh "$launcher"
  ln "$binary" "$launcher.bin"
}

# The bridge takes minutes to give the provider's schema.
install_aws_schema() {
  local plugin=$1/home/plugins/resource-terraform-provider-v0.0.0-dev
  mkdir -p "$plugin"
  ln -s "$bin/pulumi-resource-terraform-provider" "$plugin"
  ln -s "$clouds/aws/launchers" "$1/home/dynamic_tf_plugins"
  (cd "$1" && env -i HOME="$1/home" PULUMI_HOME="$1/home" PULUMI_BACKEND_URL="file://$1/home" PULUMI_SKIP_UPDATE_CHECK=true \
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true PULUMI_DISABLE_REGISTRY_RESOLVE=true CHECKPOINT_DISABLE=1 \
    AWS_EC2_METADATA_DISABLED=true HTTP_PROXY=http://127.0.0.1:1 HTTPS_PROXY=http://127.0.0.1:1 \
    "$bin/pulumi" package get-schema terraform-provider@0.0.0-dev hashicorp/aws "$aws" >aws.json)
  rm -r "${1:?}/home"
}

install_kubernetes() {
  from_conda "$1" "${kubernetes_packages[@]}"
}

install_kubernetes_provider() {
  go -C tests/tools/kubernetes build -buildvcs=false -o "$1/pulumi-resource-kubernetes" .
  cp "$WARDIAN_DEV_CACHE/schemas/kubernetes.json" "$1/pulumi-resource-kubernetes.json"
}

bash tests/tools/setup.sh openssl python conda wasm32-wasip2 pulumi pulumi-resource-test
ensure python "$(cat tests/clouds/packages/requirements.txt)"
for cloud; do
  case $cloud in
    aws)
      bash tests/tools/setup.sh bubblewrap pulumi-resource-terraform-provider
      ensure aws "$aws $(cat tests/tools/terraform-provider.sh)"
      ensure aws-schema "$aws $(cat tests/tools/bridge/go.sum)"
      ;;
    kubernetes)
      bash tests/tools/setup.sh kubernetes-schema node-twin nodejs-runtime python-runtime
      ensure kubernetes "${kubernetes_packages[*]}"
      ensure kubernetes-provider "$(cat tests/tools/kubernetes/*)"
      ensure nodejs "$(cat tests/clouds/packages/package-lock.json)"
      ;;
    *) fail "cloud-setup.sh knows no cloud named $cloud" ;;
  esac
done
