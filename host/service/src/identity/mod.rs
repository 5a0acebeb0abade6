//! OpenID Connect in both directions: the tokens that the service issues, and those that it verifies.

mod code_flow;
mod discovery;
mod issuer;
mod trusted;

pub(crate) use self::code_flow::{Attempt, CodeFlow};
pub(crate) use self::issuer::{Issuer, KEYS_PATH};
pub(crate) use self::trusted::{Identified, TrustedIssuers, VerifyError};

pub(crate) const DISCOVERY_PATH: &str = "/.well-known/openid-configuration";
