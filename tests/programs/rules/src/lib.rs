//! A pack whose policies are careless. Each is off unless the pack's configuration gives it a level.

use wardian::Asset;
use wardian::policy::{Level, Pack, Policy};
use wardian::prelude::*;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let policy = |name| Policy::new(name, "Is careless.").level(Level::Disabled);
    Pack::new("rules", "1.0.0")
        .policy(policy("tells").validate(async |resource, check| {
            if let Some(budget) = resource.get::<String>(["tags", "budget"])? {
                check.violation(format!("the budget is {budget} <{{%fg 99%}}>"));
            }
            Ok(())
        }))
        .policy(policy("guesses").validate(async |resource, check| {
            if resource.name == "database" && resource.get::<String>("password").ok().flatten().is_none() {
                check.violation("it has no password");
            }
            Ok(())
        }))
        .policy(policy("copies").remediate(async |resource, _| match resource.get::<String>(["tags", "budget"])? {
            Some(budget) => resource.set("copy", budget),
            None => Ok(()),
        }))
        .policy(
            policy("attaches").remediate(async |resource, _| resource.set("file", Asset::Path("Pulumi.yaml".into()))),
        )
        .policy(policy("panics").validate(async |_, _| panic!("the rule is broken")))
        .policy(policy("declares").validate(async |_, _| {
            Stash::new("stowaway").input(1).create();
            Ok(())
        }))
        .serve()
        .await
}
