//! A policy pack, for a stack in any language: `pulumi preview --policy-pack path/to/policy`.

use wardian::policy::{Level, Pack, Policy, Schema, Severity, Subject};
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    Pack::new("house-rules", env!("CARGO_PKG_VERSION"))
        .policy(strong_passwords())
        .policy(owner_tag(&stack))
        .policy(stack_size())
        .serve()
        .await
}

#[derive(Schema)]
struct Passwords {
    /// The fewest characters that a password may have.
    #[schema(default = 16)]
    min_length: usize,
}

fn strong_passwords() -> Policy<Passwords> {
    Policy::<Passwords>::configurable("strong-passwords", "Passwords are secret, and long.")
        .level(Level::Mandatory)
        .severity(Severity::High)
        .constrain("minLength", object! { "minimum" => 8 })
        .validate(async |resource, check| {
            let Some(password) = resource.get::<String>("password")? else { return Ok(()) };
            if !resource.is_secret("password") {
                check.violation("`password` is not secret, so the stack's state has it in the clear");
            }
            if password.chars().count() < check.settings.min_length {
                check.violation(format!("`password` has fewer than {} characters", check.settings.min_length));
            }
            Ok(())
        })
}

/// At the level `remediate` this adds the tag, and at the others it reports that the tag is missing.
fn owner_tag(stack: &Stack) -> Policy {
    let project = stack.project().to_owned();
    Policy::new("owner-tag", "A resource with tags says who owns it.")
        .level(Level::Remediate)
        .remediate(async move |resource, check| {
            if lacks_owner(resource)? {
                resource.set(["tags", "owner"], check.stack_tag("owner").unwrap_or(&project))?;
            }
            Ok(())
        })
        .validate(async |resource, check| {
            if lacks_owner(resource)? {
                check.violation("add the tag `owner`");
            }
            Ok(())
        })
}

/// This reads no other tag, so one that is unknown does not cut the policy short.
fn lacks_owner(resource: &Subject) -> Result<bool> {
    Ok(resource.has("tags") && resource.get::<String>(["tags", "owner"])?.is_none())
}

#[derive(Schema)]
struct Size {
    /// The most resources that a stack may have, not counting Pulumi's own.
    #[schema(default = 500)]
    max_resources: usize,
}

fn stack_size() -> Policy<Size> {
    Policy::<Size>::configurable("stack-size", "A stack is small enough to deploy quickly.").validate_stack(
        async |resources, check| {
            let count = resources.iter().filter(|it| !it.type_token.starts_with("pulumi:")).count();
            if count > check.settings.max_resources {
                check.violation(format!("it has {count} resources; split it"));
            }
            Ok(())
        },
    )
}
