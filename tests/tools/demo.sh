#!/usr/bin/env bash
# Deploys examples/hello, then breaks a deployed stack's program, in Rust and in TypeScript. All state is local and
# thrown away.

source "$(dirname "$0")/environment.sh"
checkout=$PWD

if pulumi=$(command -v pulumi); then
  pulumi=$(absolute "$pulumi")
else
  pulumi=$WARDIAN_DEV_CACHE/bin/pulumi
  echo "There is no pulumi on PATH, so the demo uses the pinned one, which is built with Go." >&2
  bash tests/tools/setup.sh pulumi
fi
# The conformance suite's packages are only Pulumi's SDK and TypeScript.
bash tests/tools/setup.sh wasm32-wasip2 nodejs-runtime conformance-nodejs
bash tests/tools/cargo.sh build --locked -p wardian-cli

work=$(mktemp -d "${TMPDIR:-/tmp}/wardian-demo.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin" "$work/state"
ln -s "$pulumi" "$work/bin/"
built=$CARGO_TARGET_DIR/debug

# The user's own settings could select a real stack or account.
unset "${!PULUMI_@}" WARDIAN_ALLOW_INCOMPLETE WARDIAN_REPORT_DIR
export PATH=$work/bin:$PATH
export PULUMI_HOME=$work/home PULUMI_BACKEND_URL=file://$work/state PULUMI_CONFIG_PASSPHRASE=demo
export PULUMI_SKIP_UPDATE_CHECK=true PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true
export PULUMI_DISABLE_REGISTRY_RESOLVE=true PULUMI_IGNORE_AMBIENT_PLUGINS=true
export CARGO_TARGET_DIR=$WARDIAN_DEV_CACHE/programs WARDIAN_CACHE_DIR=$WARDIAN_DEV_CACHE/compiled

# Pulumi writes a stack's configuration beside Pulumi.yaml, so no example runs in its own folder.
enter() {
  local example=$checkout/examples/$1
  printf '\n== examples/%s: %s\n' "$1" "$2"
  mkdir "$work/$1"
  cd "$work/$1" || exit
  if [[ -f $example/package.json ]]; then
    cp "$example"/{Pulumi.yaml,*.json,*.ts} .
    ln -s "$WARDIAN_DEV_CACHE/conformance/nodejs/node_modules" .
  else
    ln -s "$example" program
    { cat program/Pulumi.yaml && printf '\nmain: program\n'; } >Pulumi.yaml
  fi
  show pulumi stack init demo
}

resources() {
  pulumi stack export | grep -E '^ *"(urn|id)":' | sort
}

# Takes a configuration key and two values. It deploys with the first, and requires the second to fail and change nothing.
deploy_and_break() {
  local before
  show pulumi config set "$1" "$2"
  show pulumi up --yes --skip-preview
  before=$(resources)

  show pulumi config set "$1" "$3"
  if show pulumi up --yes --skip-preview 2>&1 | tee "$work/report"; then
    fail "the broken program's update succeeded"
  fi
  grep -qF '[never-resolved]' "$work/report" || fail "the update failed without the report that the demo expects"

  [[ $(resources) == "$before" ]] || fail "the failed update changed the stack's resources"
  printf '\nThe update failed with one report, and the stack has the same %d resources as before.\n' \
    "$(grep -c '"urn"' <<<"$before")"
}

# Pulumi would also find the plugin on PATH, but warns of that in every command.
version=$("$built/wardian" --version)
show pulumi plugin install language wasm "${version#wardian }" --file "$built/pulumi-language-wasm"

enter hello "configuration, a secret, a component and outputs"
show pulumi config set name Ada
show pulumi config set --secret token open-sesame
show pulumi up --yes
show pulumi stack output

enter leaks "a Rust program that never sets a value"
deploy_and_break case none never-resolved

enter deleted-database "a TypeScript program that awaits a promise for ever"
deploy_and_break approved true false
echo "Node.js would have reported success, and the engine would have deleted the database."
