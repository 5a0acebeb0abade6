#!/usr/bin/env bash
# Starts a service with a few real stacks, and says how to sign in to its console. All of it is thrown away at the end.

source "$(dirname "$0")/environment.sh"
checkout=$PWD
bash tests/tools/setup.sh bubblewrap wasm32-wasip2 pulumi pulumi-resource-test
bash tests/tools/cargo.sh build --locked -p wardian-cli

work=$(mktemp -d "${TMPDIR:-/tmp}/wardian-demo.XXXXXX")
trap 'kill "${service:-}" 2>/dev/null && wait; rm -rf "$work"' EXIT
trap 'exit 0' INT TERM
cd "$work"
tools=$WARDIAN_DEV_CACHE/bin
mkdir -p data/plugins/resource-test-v1.0.0 team
ln -s "$tools/pulumi-resource-test" data/plugins/resource-test-v1.0.0/

# The user's own settings could select a real service.
unset WARDIAN_SERVER WARDIAN_TOKEN WARDIAN_TOKEN_FILE WARDIAN_CA
export PATH=$CARGO_TARGET_DIR/debug:$PATH CARGO_TARGET_DIR=$WARDIAN_DEV_CACHE/programs
wardian serve --data-dir data --listen "127.0.0.1:${PORT:-0}" --pulumi "$tools/pulumi" --share "$tools" >service.log 2>&1 &
service=$!
until url=$(sed -n 's/^Listening on //p' service.log) && [[ -n $url ]]; do
  kill -0 "$service" 2>/dev/null || fail "the service did not start:"$'\n'"$(<service.log)"
  sleep 0.1
done

echo "Deploying four stacks."
operator=$(<data/operator-token)
cd team
WARDIAN_SERVER=$url WARDIAN_TOKEN=$operator bash "$checkout/tests/service/console/populate.sh" >../populate.log 2>&1 ||
  fail "the stacks could not be deployed:"$'\n'"$(<../populate.log)"

cat <<END

Open $url, and sign in with one of these tokens.

  As a reviewer:    $(<reviewer.token)
  As the operator:  $operator

shop/dev is healthy, shop/staging has drifted, shop/tls has stalled, and a preview of shop/prod awaits your approval.
Ctrl-C stops the service, and removes everything.
END
wait "$service"
