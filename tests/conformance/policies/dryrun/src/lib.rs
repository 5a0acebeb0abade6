//! A policy that holds only in a preview.

use wardian::policy::{Level, Pack, Policy};
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let dry = Policy::new("dry", "Verifies properties are true on dryrun");
    let dry = dry.level(Level::Mandatory).validate(async move |resource, check| {
        if stack.is_preview() && resource.get("value")? == Some(false) {
            check.violation("This is a test error");
        }
        Ok(())
    });
    Pack::new("dryrun", "1.0.0").policy(dry).serve().await
}
