//! A remediation that gives each resource the value in its settings.

use wardian::policy::{Level, Pack, Policy, Schema};
use wardian::prelude::*;

#[derive(Schema)]
struct Wanted {
    value: bool,
}

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let fixup = Policy::<Wanted>::configurable("fixup", "Sets the property to the configured value");
    let fixup = fixup.level(Level::Remediate).remediate(async |resource, check| {
        if resource.type_token == "simple:index:Resource" {
            resource.set("value", check.settings.value)?;
        }
        Ok(())
    });
    Pack::new("remediate", "3.0.0").policy(fixup).serve().await
}
