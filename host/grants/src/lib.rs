//! What a guest may have, and the check of what it asks for.
//!
//! A project asks for [`RequestedPermissions`]. An operator's [`Policy`] caps them, which gives a run's [`Grants`] and
//! [`Limits`].

mod absent;
mod authorizer;
mod denial;
mod environment;
mod files;
mod grant;
mod grants;
mod help;
mod hosts;
mod limits;
mod policy;
mod pool;
mod upload;

pub use absent::Absent;
pub use authorizer::{Authorizer, Permission};
pub use denial::Denial;
pub use environment::{DefaultVariables, Environment, Withheld};
pub use files::{is_hidden, normalize};
pub use grant::{ENGINE_KEYS, Grant};
pub use grants::Grants;
pub use help::{Help, OptionSource};
pub use hosts::{Addresses, Destination};
pub use limits::{Limit, LimitExceeded, Limits, Unit};
pub use policy::{Policy, PolicyViolation, RequestedPermissions};
pub use pool::{Pool, Share};
pub use upload::Upload;
