//! A component that says which stack it is in.

use wardian::prelude::*;
use wardian::provider::{Construct, Provider, Schema};

#[derive(Schema)]
struct BuiltinInfo {
    organization: String,
    project: String,
    stack: String,
}

impl Construct for BuiltinInfo {
    const TYPE: &str = "builtin-info-component:index:BuiltinInfo";
    type Args = ();

    fn construct(stack: &Stack, _: &str, (): ()) -> Result<Self> {
        Ok(Self {
            organization: stack.organization().into(),
            project: stack.project().into(),
            stack: stack.name().into(),
        })
    }
}

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    Provider::new("builtin-info-component", "37.0.0").component::<BuiltinInfo>().serve()
}
