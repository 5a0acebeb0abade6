//! The test provider's resources and functions. Each passes on its caller's line, so that reports point at the case.

use serde::{Deserialize, Serialize};
use wardian::prelude::*;
use wardian::{ComponentBuilder, Hook, HookBuilder, ResourceBuilder};

pub const ECHO: &str = "test:index:Echo";

#[track_caller]
pub fn echo(name: impl Into<String>, value: impl Serialize) -> ResourceBuilder {
    Resource::custom(ECHO, name).input("value", value)
}

/// Its outputs are unknown until it is created, and any change replaces it.
#[track_caller]
pub fn generated(name: &str) -> ResourceBuilder {
    Resource::custom("test:index:Gen", name)
}

#[track_caller]
pub fn slow(name: &str, millis: u32) -> ResourceBuilder {
    Resource::custom("test:index:Slow", name).input("millis", millis).input("value", name)
}

#[track_caller]
pub fn failing(name: &str) -> ResourceBuilder {
    Resource::custom("test:index:Fail", name).input("value", name)
}

/// Whatever this provider serves has the output `prefix`.
#[track_caller]
pub fn provider(name: &str, prefix: impl Serialize) -> Resource {
    Resource::provider("test", name).input("prefix", prefix).create()
}

#[track_caller]
pub fn group(name: &str) -> ComponentBuilder {
    Component::new("model:index:Group", name)
}

#[track_caller]
pub fn remote(name: &str, value: impl Serialize) -> ResourceBuilder {
    Resource::remote("test:index:Remote", name).input("value", value)
}

#[track_caller]
pub fn lookup(value: impl Serialize) -> Invoke {
    Invoke::new("test:index:lookup").input("value", value)
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Found {
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
}

#[track_caller]
pub fn value(resource: &Resource) -> Output<String> {
    resource.output("value")
}

/// A hook that logs its own name and its resource's.
#[track_caller]
pub fn announcer(name: &'static str) -> HookBuilder {
    Hook::new(name, async move |event| {
        log::info(format!("hook {name} on {}", event.name));
        Ok(())
    })
}

/// Which deployment of a test this is, from 1.
pub fn stage(stack: &Stack) -> Result<u32> {
    Ok(stack.config().get("stage")?.unwrap_or(1))
}

/// Which of several close relatives a case should be.
pub fn variant(stack: &Stack) -> Result<String> {
    Ok(stack.config().get("variant")?.unwrap_or_default())
}
