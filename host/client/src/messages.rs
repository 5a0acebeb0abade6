//! The generated messages. Requests stay private, so that the methods that build them can grow.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

#[allow(missing_docs, clippy::large_enum_variant)]
pub(crate) mod wire {
    include!(concat!(env!("OUT_DIR"), "/wardian.v1.rs"));
}

/// A moment in UTC. It converts to a `SystemTime`, and displays as RFC 3339.
pub use prost_types::Timestamp;
/// One entry of the audit log.
pub use wire::AuditRecord;
/// A built program, provider or policy pack that the service holds.
pub use wire::Component;
/// A new token and its secret, which `Debug` leaves out.
pub use wire::CreateTokenResponse;
/// Something that a program asked for, and that its tenant's grants do not allow.
pub use wire::Denial;
/// Something that happened in an operation.
pub use wire::Event;
/// What an operation does, and so which right it takes.
pub use wire::Kind;
/// One piece of work on a stack, and its result once it has one.
pub use wire::Operation;
/// How far an operation has come.
pub use wire::Phase;
/// An error or a warning about a program.
pub use wire::Report;
/// What a tenant's token may do.
pub use wire::Right;
/// How grave a [`Log`] is.
pub use wire::Severity;
/// A stack that the service holds the state of.
pub use wire::Stack;
/// A stack's project and name. It parses from, and displays as, `PROJECT/STACK`.
///
pub use wire::StackName;
/// The operation has left the queue.
pub use wire::Started;
/// A change to one resource.
pub use wire::Step;
/// How far a [`Step`] has come.
pub use wire::StepStatus;
/// An owner of stacks, with its own grants, limits and credentials.
pub use wire::Tenant;
/// What the service knows of a token, which does not include its secret.
pub use wire::Token;
/// What an [`Event`] says.
pub use wire::event::Detail;
pub use wire::{Log, Verdict};

/// The API as an encoded `google.protobuf.FileDescriptorSet`, with which a message can be written as canonical JSON.
pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

impl StackName {
    /// Names a stack. The service checks the parts.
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

impl fmt::Debug for CreateTokenResponse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("CreateTokenResponse").field("token", &self.token).finish_non_exhaustive()
    }
}
