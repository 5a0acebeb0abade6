//! A policy pack whose one rule is about a whole stack.

use wardian::policy::{Level, Pack, Policy};
use wardian::prelude::*;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let policy = Policy::new("at-most-five", "A stack has at most five resources.").level(Level::Mandatory);
    let policy = policy.validate_stack(async |resources, check| {
        if resources.iter().filter(|it| !it.type_token.starts_with("pulumi:")).count() > 5 {
            check.violation("it has more");
        }
        Ok(())
    });
    Pack::new("cap", "1.0.0").policy(policy).serve().await
}
