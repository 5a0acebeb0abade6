//! The crate in `component`, as a provider. In a project of any language: `pulumi package add path/to/tagger`.

use tagger_component::Tagger;
use wardian::prelude::*;
use wardian::provider::Provider;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    Provider::new("tagger", env!("CARGO_PKG_VERSION"))
        .description("One component that tags every resource in the stack.")
        .component::<Tagger>()
        .serve()
}
