//! The tokens by which an operation's providers prove who they are to a cloud.

use std::collections::BTreeMap;
use std::time::Duration;

/// Providers get each token as a file, which is replaced well before its token expires. No guest can read it.
pub struct Identity {
    /// Each token's audience, by the name of the variable that gets its file's path.
    pub files: BTreeMap<String, String>,
    /// Further variables for the providers, such as the role to assume.
    pub environment: BTreeMap<String, String>,
    pub lifetime: Duration,
    pub issuer: Box<dyn TokenIssuer>,
}

pub trait TokenIssuer: Send + Sync {
    /// A new token for the operation. This blocks for some milliseconds.
    fn issue(&self, audience: &str) -> std::io::Result<String>;
}
