//! An advisory policy, whose level the pack's configuration changes.

use wardian::policy::{Pack, Policy};
use wardian::prelude::*;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let is_false = Policy::new("false", "Verifies property is false").validate(async |resource, check| {
        if resource.get("value")? == Some(true) {
            check.violation("Property was true");
        }
        Ok(())
    });
    Pack::new("enforcement-config", "3.0.0").policy(is_false).serve().await
}
