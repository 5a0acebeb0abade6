//! The generated messages, whose docs are the comments in `service.proto`. Requests stay private, so that the methods
//! that build them can grow.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

#[allow(clippy::large_enum_variant)]
pub(crate) mod wire {
    include!(concat!(env!("OUT_DIR"), "/wardian.v1.rs"));
}

/// A moment in UTC. It converts to a `SystemTime`, and displays as RFC 3339.
pub use prost_types::Timestamp;
pub use wire::event::Detail;
pub use wire::{
    AddWebhookResponse, AuditRecord, Component, ConfigValue, CreateTokenResponse, Denial, Drift, Event, Kind, Log,
    Operation, Phase, PropertyDiff, Queue, QueueEntry, Quotas, Report, Resource, Review, Right, Scope, Severity,
    SignInOptions, Stack, StackName, Started, Step, StepOptions, StepStatus, Tenant, Token, Verdict, Webhook,
    WebhookEvent, Worker,
};

/// The API as an encoded `google.protobuf.FileDescriptorSet`, with which a message can be written as canonical JSON.
pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

impl StackName {
    /// Names a stack. The service checks the parts. A name also parses from, and displays as, `PROJECT/STACK`.
    ///
    /// ```
    /// use wardian_client::StackName;
    ///
    /// assert_eq!(StackName::new("shop", "dev"), "shop/dev".parse()?);
    /// assert!("dev".parse::<StackName>().is_err());
    /// # Ok::<(), wardian_client::Error>(())
    /// ```
    pub fn new(project: impl Into<String>, name: impl Into<String>) -> Self {
        Self { project: project.into(), name: name.into() }
    }
}

impl FromStr for StackName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split('/').collect::<Vec<_>>()[..] {
            [project, name] if !project.is_empty() && !name.is_empty() => Ok(Self::new(project, name)),
            _ => Err(Error::invalid("a stack is named PROJECT/STACK, such as `shop/dev`")),
        }
    }
}

impl fmt::Display for StackName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.project, self.name)
    }
}

/// It leaves the secret out.
impl fmt::Debug for CreateTokenResponse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("CreateTokenResponse").field("token", &self.token).finish_non_exhaustive()
    }
}

/// It leaves the secret out.
impl fmt::Debug for AddWebhookResponse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("AddWebhookResponse").field("webhook", &self.webhook).finish_non_exhaustive()
    }
}

/// It leaves a secret's value out.
impl fmt::Debug for ConfigValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = if self.secret { "[secret]" } else { &self.value };
        formatter.debug_struct("ConfigValue").field("key", &self.key).field("value", &value).finish_non_exhaustive()
    }
}
