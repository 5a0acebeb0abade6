//! A policy that is made from the stack's configuration.

use wardian::policy::{Level, Pack, Policy};
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let wanted: bool = stack.config().require("value")?;
    let policy = Policy::new(format!("validate-{wanted}"), format!("Verifies property is {wanted}"));
    let policy = policy.level(Level::Mandatory).validate(async move |resource, check| {
        if let Some(value) = resource.get::<bool>("value")?.filter(|value| *value != wanted) {
            check.violation(format!("Property was {value}"));
        }
        Ok(())
    });
    Pack::new("stack-config", "2.0.0").policy(policy).serve().await
}
