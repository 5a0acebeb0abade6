//! An advisory policy and a mandatory one.

use wardian::policy::{Level, Pack, Policy};
use wardian::prelude::*;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let truthiness = reports("truthiness", true, "This is a test warning");
    let falsiness = reports("falsiness", false, "This is a test error").level(Level::Mandatory);
    Pack::new("simple", "1.0.0").policy(truthiness).policy(falsiness).serve().await
}

fn reports(name: &str, value: bool, message: &'static str) -> Policy {
    Policy::new(name, format!("Verifies properties are {value}")).validate(async move |resource, check| {
        if resource.get("value")? == Some(value) {
            check.violation(message);
        }
        Ok(())
    })
}
