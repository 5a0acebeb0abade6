//! The configuration that a stack remembers.

use std::fmt;

use crate::patience::RetryPolicy;
use crate::wire::{GetConfigRequest, SetConfigRequest};
use crate::{Client, ConfigValue, Result, Secrets, StackName};

/// Changes to what a stack remembers, for [`Client::set_config`]. `Debug` leaves the values out.
///
/// ```
/// use wardian_client::{ConfigChanges, StackName};
///
/// let changes = ConfigChanges::new(StackName::new("shop", "dev")).secret("password", "hunter2").remove("old");
/// assert!(format!("{changes:?}").contains("password") && !format!("{changes:?}").contains("hunter2"));
/// ```
#[derive(Clone)]
#[must_use]
pub struct ConfigChanges(SetConfigRequest);

impl ConfigChanges {
    /// No changes yet. The stack is created if it is new.
    pub fn new(stack: StackName) -> Self {
        Self(SetConfigRequest { stack: Some(stack), ..SetConfigRequest::default() })
    }

    /// As [`Submission::config`](crate::Submission::config). A key that is a secret stays one.
    pub fn config(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.config.insert(key.into(), value.into());
        self
    }

    /// As [`Submission::secret`](crate::Submission::secret).
    pub fn secret(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.secrets.insert(key.into(), value.into());
        self
    }

    /// As [`Submission::encrypted`](crate::Submission::encrypted).
    pub fn encrypted(mut self, key: impl Into<String>, json: impl Into<String>) -> Self {
        self.0.encrypted.insert(key.into(), json.into());
        self
    }

    /// Removes a key, which must be set.
    pub fn remove(mut self, key: impl Into<String>) -> Self {
        self.0.remove.push(key.into());
        self
    }
}

impl fmt::Debug for ConfigChanges {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SetConfigRequest { stack, config, secrets, encrypted, remove } = &self.0;
        let set = Vec::from_iter(config.keys().chain(secrets.keys()).chain(encrypted.keys()));
        formatter
            .debug_struct("ConfigChanges")
            .field("stack", stack)
            .field("set", &set)
            .field("remove", remove)
            .finish()
    }
}

/// Which values [`Client::get_config`] gives.
#[derive(Debug, Clone)]
#[must_use]
pub struct ConfigQuery(GetConfigRequest);

impl ConfigQuery {
    /// All that the stack remembers now.
    pub fn new(stack: StackName, secrets: Secrets) -> Self {
        Self(GetConfigRequest { stack: Some(stack), show_secrets: secrets == Secrets::Shown, ..Default::default() })
    }

    /// The whole configuration of the operation that left this version.
    pub fn version(mut self, version: u64) -> Self {
        self.0.version = version;
        self
    }

    /// Only this key, which must be set.
    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.0.key = key.into();
        self
    }
}

/// Configuration.
impl Client {
    /// Changes what a stack remembers, and keeps the values that are not named.
    ///
    /// A call that removes a key is repeated only when rate limited, since a second try would get `NotFound`.
    pub async fn set_config(&self, changes: &ConfigChanges) -> Result<()> {
        let policy = if changes.0.remove.is_empty() { RetryPolicy::Safe } else { RetryPolicy::OnlyIfRefused };
        let send = |client: Self, request| async move { client.stacks().set_config(request).await };
        self.call(policy, changes.0.clone(), send).await.map(drop)
    }

    /// Gives the values by their keys.
    pub async fn get_config(&self, query: &ConfigQuery) -> Result<Vec<ConfigValue>> {
        let send = |client: Self, request| async move { client.stacks().get_config(request).await };
        Ok(self.call(RetryPolicy::Safe, query.0.clone(), send).await?.values)
    }
}
