//! A policy that reports the value of each resource, secret or not, as soon as that is known.

use wardian::policy::{Pack, Policy};
use wardian::prelude::*;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let report = Policy::new("report", "Reports the property").validate(async |resource, check| {
        if resource.type_token == "simple:index:Resource"
            && let Some(value) = resource.get::<bool>("value")?
        {
            check.violation(format!("value is {value}"));
        }
        Ok(())
    });
    Pack::new("unknowns", "1.0.0").policy(report).serve().await
}
