#!/usr/bin/env bash
# Writes two archives to $DIST, each with its checksum: all of Wardian, and the plugin alone as Pulumi installs it.
# $BUILT may name a folder that has the two executables, in place of a release build. The runtimes are then copied from
# $WARDIAN_RUNTIMES if that is set, and must be of the same sources.

source "$(dirname "$0")/environment.sh"
require rust

[[ -n ${DIST:-} ]] || fail 'name a folder for the archives: `make dist DIST=DIR`'
dist=$(absolute "$DIST")
# Checked first, because the build takes minutes.
{ mkdir -p "$dist" && [[ -w $dist ]]; } || fail "cannot write to $dist; choose another folder with \`make dist DIST=DIR\`"

built_runtimes=${BUILT:+${WARDIAN_RUNTIMES:-}}
[[ -n $built_runtimes ]] || require runtime_tools
[[ -n ${BUILT:-} ]] || build_release
built=$(absolute "${BUILT:-$CARGO_TARGET_DIR/release}")
version=$("$built/wardian" --version) && version=${version#wardian }
target=$(rustc --print host-tuple)
name=wardian-$version-$target${FEATURES:+-$FEATURES}

work=$(mktemp -d "${TMPDIR:-/tmp}/wardian-dist.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/$name"/{bin,completions} "$work/plugin"
install -s -m 755 "$built"/{wardian,pulumi-language-wasm} "$work/$name/bin"
cp -R CHANGELOG.md LICENSE README.md docs wit examples/template host/cli/packaging/wardian.service "$work/$name"
for file in bash:wardian.bash zsh:_wardian fish:wardian.fish; do
  "$built/wardian" completions "${file%:*}" >"$work/$name/completions/${file#*:}"
done

runtimes=$work/$name/lib/wardian/runtimes
mkdir -p "$runtimes"
if [[ -n $built_runtimes ]]; then
  for language in "${runtime_names[@]}"; do
    cp -R "$(absolute "$built_runtimes")/$language" "$runtimes"
    "$built/wardian" runtime-version >"$runtimes/$language/VERSION"
  done
else
  build_runtimes "$built/wardian" "$runtimes"
fi
chmod -R u=rwX,go=rX "$runtimes"
compiled=$work/$name/lib/wardian/compiled
precompile_runtimes "$built/wardian" "$runtimes" "$compiled"

# The licences of the crates that are linked in, and then those of the runtimes' parts.
cargo tree --quiet --locked -p wardian-cli --features "${FEATURES:-}" --edges normal --prefix none --format '{p} {l}' |
  grep -v '^wardian' | sed -e 's/ (\*)$//' -e 's/ (proc-macro)//' | sort -u |
  while read -r crate release licence; do
    printf '\n==== %s %s: %s\n\n' "$crate" "$release" "$licence"
    for file in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$crate-${release#v}"/{LICEN[CS]E,COPYING,NOTICE}*; do
      if [[ -f $file ]]; then cat "$file"; fi
    done
  done >"$work/$name/THIRD-PARTY"
find "$runtimes" -maxdepth 2 -name THIRD-PARTY -exec cat {} + >>"$work/$name/THIRD-PARTY"
cp -R "$work/$name"/{LICENSE,THIRD-PARTY,bin/pulumi-language-wasm} "$runtimes" "$compiled" "$work/plugin"

# Takes the archive's name, and then tar's arguments.
archive() {
  tar --owner=0 --group=0 --numeric-owner -czf "$work/$1" "${@:2}"
  (cd "$work" && if command -v sha256sum >/dev/null; then sha256sum "$1"; else shasum -a 256 "$1"; fi >"$1.sha256")
  mv -f "$work/$1" "$work/$1.sha256" "$dist/"
  echo "$dist/$1"
}

# Pulumi names a plugin's platform as Go does.
processor=${target%%-*} && processor=${processor/x86_64/amd64}
platform=$(uname -s | tr '[:upper:]' '[:lower:]')-${processor/aarch64/arm64}
archive "$name.tar.gz" -C "$work" "$name"
archive "pulumi-language-wasm-v$version-$platform.tar.gz" -C "$work/plugin" \
  LICENSE THIRD-PARTY pulumi-language-wasm runtimes compiled
