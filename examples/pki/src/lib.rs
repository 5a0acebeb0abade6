//! A certificate authority, and a certificate for each host, written to files.
//!
//! It uses Terraform's `tls`, `random` and `local` providers, which `make setup` fetches together with Pulumi's bridge
//! to them. The parameters of such a package hold its executable's path, so the folder comes from configuration:
//!
//! ```sh
//! tools=~/.cache/wardian-dev/bin
//! pulumi plugin install resource terraform-provider v0.0.0-dev --file $tools/pulumi-resource-terraform-provider
//! pulumi config set providers $tools
//! pulumi config set hosts '{"web": {"names": ["www.example.com"]}, "db": {"addresses": ["10.0.0.5"], "days": 30}}'
//! pulumi up
//! openssl verify -CAfile out/ca.pem out/web.pem out/db.pem
//! ```

mod authority;
mod providers;

use std::collections::BTreeMap;

use authority::{Authority, Host};
use providers::Providers;
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let config = stack.config();
    let hosts: BTreeMap<String, Host> = config.require("hosts")?;
    let directory: String = config.get("directory")?.unwrap_or_else(|| "out".into());
    let providers = Providers::in_folder(&config.require::<String>("providers")?);

    let authority = Authority::new("ca", &directory, providers)?;
    let mut expiries = BTreeMap::new();
    for (name, host) in &hosts {
        expiries.insert(name, authority.issue(name, host)?);
    }

    stack.export("authority", authority.certificate);
    stack.export("expiries", expiries);
    Ok(())
}
