//! A pack that does not load, because the name `all` is reserved.

use wardian::policy::{Pack, Policy};
use wardian::prelude::*;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let all = Policy::new("all", "Accepts everything").validate(async |_, _| Ok(()));
    Pack::new("invalid", "1.0.0").policy(all).serve().await
}
