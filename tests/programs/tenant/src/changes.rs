//! Resources whose changes are hard on a state.

use wardian::prelude::*;
use wardian::{Alias, StateMigration};

pub fn run(stack: &Stack) -> Result<()> {
    let config = stack.config();
    if let Some(folder) = config.get::<String>("cloud")? {
        servers(stack, &folder)?;
    }
    if let Some(stage) = config.get::<String>("stage")? {
        site(&stage)?;
    }
    // Each of these values has 15.5 MB.
    for index in 0..config.get("large")?.unwrap_or(0) {
        Resource::custom("test:index:Echo", format!("large-{index}")).input("value", "a".repeat(15_500_000)).create();
    }
    if config.get("partial")?.unwrap_or(false) {
        let made = Resource::custom("test:index:Gen", "first").create().output::<String>("value");
        made.then(|value| Ok(Resource::custom("test:index:Echo", value).create().id()));
    }
    if config.get("two-faced")?.is_some_and(|is_two_faced: bool| !is_two_faced || stack.is_preview()) {
        Resource::custom("test:index:Echo", "promised").create();
    }
    Ok(())
}

/// Every second server depends on the one before it, and every third is deleted before it is replaced.
fn servers(stack: &Stack, folder: &str) -> Result<()> {
    let config = stack.config();
    let mut previous = None;
    for index in 0..config.require::<u32>("servers")? {
        let server = Resource::custom("test:index:Server", format!("server-{index}"))
            .input("folder", folder)
            .input("generation", config.get::<u32>("generation")?.unwrap_or(0))
            .input("label", config.get::<String>("label")?.unwrap_or_default())
            .input("millis", config.get::<u32>("millis")?.unwrap_or(0))
            .input("peer", previous.take().filter(|_| index % 2 == 1))
            .options(|o| o.delete_before_replace(index % 3 == 0));
        previous = Some(server.create().id());
    }
    Ok(())
}

/// A component whose child is `old` at first. A migration makes it `new`, and then an alias renames the component's type.
fn site(stage: &str) -> Result<()> {
    let rename = StateMigration::new(async |state| {
        for resource in &mut state.resources {
            if let Some(Value::String(urn)) = resource.get_mut("urn")
                && let Some(stem) = urn.strip_suffix("::old")
            {
                let renamed = format!("{stem}::new");
                state.successors.insert(std::mem::replace(urn, renamed.clone()), renamed);
            }
        }
        Ok(())
    });
    let site = match stage {
        "old" => Component::new("shop:index:Site", "site"),
        "migrated" => Component::new("shop:index:Site", "site").options(|o| o.state_migration(rename)),
        _ => Component::new("shop:web:Site", "site").options(|o| o.alias(Alias::new().type_token("shop:index:Site"))),
    };
    let name = if stage == "old" { "old" } else { "new" };
    site.create(|_| Ok(Resource::custom("test:index:Echo", name).create())).map(drop)
}
