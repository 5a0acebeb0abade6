//! `examples/pki` without generated crates. A stack that this has made must not change under the typed program.
//!
//! The configuration `providers` names the folder of the three Terraform providers.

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
