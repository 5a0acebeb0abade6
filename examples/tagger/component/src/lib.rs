//! A component that tags every resource in the stack, through a transform.
//!
//! A Rust program can depend on this crate, and call `Tagger::declare`.

use std::collections::BTreeMap;

use wardian::Transform;
use wardian::prelude::*;
use wardian::provider::{Construct, Schema};

/// Adds tags to every resource that is declared after it, and keeps the other tags that they have.
#[derive(Schema)]
pub struct Tagger {
    /// All the tags that it adds.
    pub tags: BTreeMap<String, Output<String>>,
}

#[derive(Schema)]
pub struct TaggerArgs {
    /// Becomes the tag `owner`. The stack's name becomes the tag `stack`.
    pub owner: Output<String>,
    /// Further tags.
    pub tags: Option<BTreeMap<String, Output<String>>>,
}

impl Construct for Tagger {
    const TYPE: &str = "tagger:index:Tagger";
    type Args = TaggerArgs;

    fn construct(stack: &Stack, _: &str, args: TaggerArgs) -> Result<Self> {
        let mut tags = args.tags.unwrap_or_default();
        tags.extend([("owner".into(), args.owner), ("stack".into(), Output::new(stack.name().into()))]);

        let added = tags.clone();
        let transform = Transform::new(async move |resource| {
            let taggable = match resource.type_token.as_str() {
                // A stash has one input, so its tags go inside that.
                "pulumi:index:Stash" => resource.inputs.map_mut("input"),
                other if resource.custom && !other.starts_with("pulumi:") => Some(&mut resource.inputs),
                _ => None,
            };
            if let Some(tags) = taggable.and_then(|inputs| inputs.map_mut("tags")) {
                for (key, value) in &added {
                    tags.set(key, value);
                }
            }
            Ok(())
        });
        stack.transform(transform.needs(&tags));
        Ok(Self { tags })
    }
}
