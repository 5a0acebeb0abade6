#!/usr/bin/env bash
# Shows that the simulation can fail: breaks each promise once, in a copy of the checkout, and expects it to notice.

source "$(dirname "$0")/../tools/environment.sh"

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z | tar -c --null -T - | tar -x -m -C "$copy"
cd "$copy"
export CARGO_TARGET_DIR=$WARDIAN_DEV_CACHE/mutants RUST_BACKTRACE=0

# Takes the words that the simulation must fail with, a file, a text in it, and what to put in its place.
mutate() {
  local promise=$1 file=$2 sound=$3 broken=$4 source output
  source=$(<"$file")
  [[ $source == *"$sound"* ]] || { echo "error: $file no longer has: $sound" >&2; exit 1; }
  printf '%s\n' "${source/"$sound"/"$broken"}" >"$file"
  output=$(cargo test --quiet --locked -p wardian-simulation generated_programs 2>&1) || true
  printf '%s\n' "$source" >"$file"
  if ! grep -m1 "broken promise: $promise" <<<"$output" | cut -c1-110; then
    printf '%s\nerror: nothing noticed that this was broken: %s\n' "${output:0:4000}" "$promise" >&2
    exit 1
  fi
}

# Failures no longer stand in the way of the shutdown signal.
mutate 'an incomplete run never signals' host/run/src/judge/mod.rs \
  'self.has_no_failures() && (partial_preview' 'true && (partial_preview'
# A run that waits for a timer counts as stalled.
mutate 'a \(sound program\|broken program\|preview\|fault\)' host/run/src/judge/mod.rs \
  'GuestState::Idle(Progress::Waiting) => self.timers.is_empty()' 'GuestState::Idle(Progress::Waiting) => true'
# A callback that is stuck is waited for.
mutate 'no run hangs' host/run/src/run.rs 'self.end_stuck_calls();' ''
# Nothing finds out what a stuck task holds, so its victims look like causes.
mutate 'a broken program gets exactly its cause' guest-sdk/src/executor/inspect.rs 'if stalled {' 'if false && stalled {'
# A stack transform applies to whatever reaches the engine after it.
mutate 'the order does not change the result' host/run/src/callbacks/mod.rs '*resource < callback' 'false && *resource < callback'
# An unknown reaches the program as its marker.
mutate 'a preview is no leak, and shows no unknown' guest-sdk/src/data/nodes.rs \
  'Node::Unknown => Data::Absent(Absence::Unknown(None))' \
  'Node::Unknown => Data::Text("04da6b54-80e4-46f7-96ec-b56ff0331ba9".into())'
# A method that fails and is recovered counts as harmless, as an invoke does.
mutate 'an incomplete run never signals' host/run/src/judge/failures.rs \
  'query.kind == QueryKind::Method' 'false && query.kind == QueryKind::Method'
# A read passes no provider on to its children.
mutate "a child has its parent's provider" host/run/src/inheritance.rs \
  'if let Some(Resource { inheritance, .. }) = self[id].resource_mut() {' \
  'if let Some(Resource { inheritance, .. }) = self[id].resource_mut().filter(|it| it.kind != crate::contract::ResourceKind::Read) {'
# A child that was attached from outside a component's body is no part of a dependency on it.
mutate 'a dependency includes earlier children' host/run/src/inheritance.rs \
  'attached.since <= dependant' 'false && attached.since <= dependant'
# A secret's text is sent without its mark.
mutate 'no secret is stored in the clear' host/run/src/secrets/guard.rs 'if !self.holds_secret(node) {' 'if true || !self.holds_secret(node) {'
# A log's line is not masked.
mutate 'no secret is logged' host/run/src/run.rs 'message: self.mask(text), urn' 'message: text.into(), urn'
# An error that came of a secret keeps its text.
mutate 'no secret is reported' guest-sdk/src/executor/exposure.rs 'has_secret || marks.secret' 'has_secret'
