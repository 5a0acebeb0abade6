//! One component that tags every resource in the stack, through a transform.

use wardian::prelude::*;
use wardian::{Alias, Transform};

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let owner: String = stack.config().get("owner")?.unwrap_or_else(|| "platform".into());
    tagger(&stack, "tags", &owner)?;

    let bucket = Stash::new("bucket").input(object! { "size" => 10, "tags" => object! { "tier" => "cold" } }).create();
    let record = Stash::new("record")
        .input(object! { "target" => bucket.id() })
        .options(|o| o.alias(Alias::new().type_token("pulumi:legacy:Stash")))
        .create();

    stack.export("bucket", bucket.input::<Value>());
    stack.export("record", record.input::<Value>());
    Ok(())
}

/// Adds the tags `owner` and `stack` to every resource that is declared after it, and keeps the tags that they have.
fn tagger(stack: &Stack, name: &str, owner: &str) -> Result<()> {
    Component::new("tagger:index:Tagger", name).input("owner", owner).create(|_| {
        let (owner, stack_name) = (owner.to_owned(), stack.name().to_owned());
        stack.transform(Transform::new(async move |resource| {
            let taggable = match resource.type_token.as_str() {
                // A stash has one input, so its tags go inside that.
                "pulumi:index:Stash" => resource.inputs.map_mut("input"),
                other if resource.custom && !other.starts_with("pulumi:") => Some(&mut resource.inputs),
                _ => None,
            };
            if let Some(tags) = taggable.and_then(|inputs| inputs.map_mut("tags")) {
                tags.set("owner", &owner).set("stack", &stack_name);
            }
            Ok(())
        }));
        Ok(())
    })
}
