#!/usr/bin/env bash
# Gives a service the tenant `storefront`, with four stacks: one healthy, one drifted, one stalled, and one whose preview
# awaits an approval. It needs `wardian` on PATH, WARDIAN_SERVER, and the operator's token in WARDIAN_TOKEN. It leaves the
# tokens `deployer.token` and `reviewer.token` in the current folder.

set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cloud=$PWD/cloud
mkdir -p "$cloud"/{dev,staging,tls,prod}

cat >storefront.yaml <<END
grants:
  providers: [test]
  write: ["$cloud"]
protected: [shop/prod]
END
wardian tenant put storefront --settings storefront.yaml
wardian token create storefront --rights read,preview,update --label ci >deployer.token
wardian token create storefront --rights read,preview,update,destroy,approve --label reviewer >reviewer.token
reviewer=$(<reviewer.token)
WARDIAN_TOKEN=$(<deployer.token)

wardian new shop
cp "$here/shop.rs" shop/src/lib.rs
cd shop
for stack in dev staging tls prod; do
  wardian config set "shop/$stack" cloud "$cloud/$stack"
  wardian config set "shop/$stack" release 1.4.0
  wardian config set "shop/$stack" password --secret <<<"the-$stack-password"
done

wardian up shop/dev --message "Deploy the storefront"
wardian up shop/dev --config release=1.5.0 --config replicas=3 --message "Try release 1.5.0"
wardian drift shop/dev

wardian up shop/staging --message "Deploy the storefront"
printf 'storefront:hotfix' >"$(echo "$cloud"/staging/web-0.*)"
rm "$cloud"/staging/cache.*
wardian drift shop/staging || [[ $? == 1 ]]

wardian up shop/tls --config tls=true --message "Put a certificate on the balancer" || [[ $? == 1 ]]

first=$(wardian preview shop/prod --config replicas=3 --message "Deploy the storefront" | sed -n 1p)
WARDIAN_TOKEN=$reviewer wardian approve "$first"
wardian up shop/prod --approve "$first"
wardian preview shop/prod --config release=1.5.0 --config cache-generation=2 --message "Release 1.5.0, on fewer replicas"
