//! A policy on the stack as a whole.

use wardian::policy::{Level, Pack, Policy};
use wardian::prelude::*;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let size = Policy::new("stack-size", "Stack must contain at most one simple:index:Resource");
    let size = size.level(Level::Mandatory).validate_stack(async |resources, check| {
        if resources.iter().filter(|it| it.type_token == "simple:index:Resource").count() > 1 {
            check.violation("Found an extra simple:index:Resource");
        }
        Ok(())
    });
    Pack::new("analyze-stack", "1.0.0").policy(size).serve().await
}
