//! Typed and structured configuration.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use wardian::prelude::*;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Tier {
    Free,
    Paid,
}

#[derive(Serialize, Deserialize)]
struct Server {
    address: IpAddr,
    ports: Vec<u16>,
    tier: Option<Tier>,
}

#[derive(Serialize, Deserialize)]
struct Login {
    user: String,
    password: String,
    pin: Option<u16>,
}

pub fn run(stack: &Stack, case: &str) -> Result<()> {
    let config = stack.config();
    match case {
        "typed" => {
            stack.export("count", config.require::<u8>("count")?);
            stack.export("ratio", config.require::<f64>("ratio")?);
            stack.export("enabled", config.require::<bool>("enabled")?);
            stack.export("digits", config.require::<String>("digits")?);
            stack.export("empty", config.require::<String>("empty")?);
            stack.export("tier", config.require::<Tier>("tier")?);
            stack.export("servers", config.require::<BTreeMap<String, Server>>("servers")?);
            stack.export("region", config.require::<String>("cloud:region")?);
            stack.export("absent", config.get::<u8>("absent")?.is_none());
            stack.export("identity", [stack.organization(), stack.project(), stack.name()]);
        }
        "count" => stack.export("count", config.require::<u8>("count")?),
        "servers" => stack.export("servers", config.require::<BTreeMap<String, Server>>("servers")?),
        "login" => stack.export("login", config.require_secret::<Login>("login")?),
        "token" => stack.export("token", config.require_secret::<String>("token")?),
        "token-as-plain" => stack.export("token", config.require::<String>("token")?),
        "token-as-number" => stack.export("token", config.require_secret::<u32>("token")?),
        _ => bail!("there is no case `{case}`"),
    }
    Ok(())
}
