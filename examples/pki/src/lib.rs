//! A certificate authority, and a certificate for each host, written to files.
//!
//! It uses Terraform's `tls`, `random` and `local` providers, which `make setup` fetches together with Pulumi's bridge
//! to them. The crate of such a package holds its executable's path, so generate the three on your own machine:
//!
//! ```sh
//! tools=~/.cache/wardian-dev/bin
//! pulumi plugin install resource terraform-provider v0.0.0-dev --file $tools/pulumi-resource-terraform-provider
//! for name in tls random local; do
//!   pulumi package add terraform-provider@0.0.0-dev $tools/terraform-provider-$name
//! done
//! pulumi stack init dev
//! pulumi config set hosts '{"web": {"names": ["www.example.com"]}, "db": {"addresses": ["10.0.0.5"], "days": 30}}'
//! pulumi up
//! openssl verify -CAfile out/ca.pem out/web.pem out/db.pem
//! ```

mod authority;

use std::collections::BTreeMap;

use authority::{Authority, Host};
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let config = stack.config();
    let hosts: BTreeMap<String, Host> = config.require("hosts")?;
    let directory: String = config.get("directory")?.unwrap_or_else(|| "out".into());

    let authority = Authority::new("ca", &directory)?;
    let mut expiries = BTreeMap::new();
    for (name, host) in &hosts {
        expiries.insert(name, authority.issue(name, host)?);
    }

    stack.export("authority", authority.certificate);
    stack.export("expiries", expiries);
    Ok(())
}
