//! A policy with a setting.

use wardian::policy::{Level, Pack, Policy, Schema};
use wardian::prelude::*;

#[derive(Schema)]
struct Allowed {
    value: bool,
}

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let allowed = Policy::<Allowed>::configurable("allowed", "Verifies properties");
    let allowed = allowed.level(Level::Mandatory).validate(async |resource, check| {
        if let Some(value) = resource.get::<bool>("value")?.filter(|value| *value != check.settings.value) {
            check.violation(format!("Property was {value}"));
        }
        Ok(())
    });
    Pack::new("config", "2.0.0").policy(allowed).serve().await
}
