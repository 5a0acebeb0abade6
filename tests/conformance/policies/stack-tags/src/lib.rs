//! A policy that reads a tag of the stack.

use wardian::policy::{Level, Pack, Policy};
use wardian::prelude::*;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let allowed = Policy::new("allowed", "Verifies property equals the stack tag value");
    let allowed = allowed.level(Level::Mandatory).validate(async |resource, check| {
        let wanted: bool = check.stack_tag("value").context("the stack has no tag `value`")?.parse()?;
        if let Some(value) = resource.get::<bool>("value")?.filter(|value| *value != wanted) {
            check.violation(format!("Property was {value}"));
        }
        Ok(())
    });
    Pack::new("stack-tags", "2.0.0").policy(allowed).serve().await
}
