//! A component that gives its input back, and has a child with the opposite one.

use wardian::prelude::*;
use wardian::provider::{Construct, Provider, Schema};

#[derive(Schema)]
struct Simple {
    value: Output<bool>,
}

impl Construct for Simple {
    const TYPE: &str = "conformance-component:index:Simple";
    type Args = Self;

    fn construct(_: &Stack, name: &str, args: Self) -> Result<Self> {
        let opposite = args.value.map(|value| !value);
        Resource::custom("simple:index:Resource", format!("{name}-child"))
            .input("value", opposite)
            .options(|o| o.version("2.0.0"))
            .create();
        Ok(args)
    }
}

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    Provider::new("conformance-component", "22.0.0").component::<Simple>().serve()
}
