//! A policy whose settings the engine holds to their schema.

use wardian::policy::{Pack, Policy, Schema};
use wardian::prelude::*;

#[derive(Schema)]
struct Expected {
    value: bool,
    /// The resources that must have the value.
    names: Vec<String>,
}

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let validator = Policy::<Expected>::configurable("validator", "Verifies property matches config");
    let validator = validator.constrain("names", object! { "minItems" => 1 }).validate(async |resource, check| {
        if check.settings.names.contains(&resource.name)
            && let Some(value) = resource.get::<bool>("value")?.filter(|value| *value != check.settings.value)
        {
            check.violation(format!("Property was {value}"));
        }
        Ok(())
    });
    Pack::new("config-schema", "3.0.0").policy(validator).serve().await
}
