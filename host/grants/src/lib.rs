//! What a guest may have, and the check of what it asks for.
//!
//! A project asks for [`Terms`]. An operator's [`Policy`] caps them, which gives a run's [`Grants`] and [`Limits`].

mod absent;
mod cure;
mod denial;
mod deputy;
mod environment;
mod files;
mod grant;
mod grants;
mod hosts;
mod limits;
mod policy;
mod pool;

pub use absent::Absent;
pub use cure::cure_for_tenant;
pub use denial::Denial;
pub use deputy::{Ask, Deputy};
pub use environment::{Environment, Withheld};
pub use files::is_hidden;
pub use grant::Grant;
pub use grants::Grants;
pub use hosts::{Addresses, Destination};
pub use limits::{Breach, Limit, Limits, Unit};
pub use policy::{Excess, Policy, Terms};
pub use pool::{Pool, Share};
