//! An operation's spec: everything that it is given.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wardian_checkpoint::Cipher;
use wardian_grants::{Grants, Limits};
use wardian_sandbox::CompiledComponent;

use crate::{BackendProxy, CheckpointGuard};

/// The one organization of a backend that is not Pulumi Cloud.
pub const ORGANIZATION: &str = "organization";

/// Pulumi's own limit on the name of a project or a stack.
const MAX_NAME_BYTES: usize = 100;

pub struct OperationSpec {
    pub stack: StackName,
    pub action: OperationAction,
    pub program: Option<CompiledComponent>,
    /// The providers that are components, by their packages' names.
    pub providers: BTreeMap<String, CompiledComponent>,
    pub policy_packs: Vec<CompiledComponent>,
    /// `config` and `secrets` are both by full key, which is `NAMESPACE:NAME`.
    pub config: BTreeMap<String, String>,
    pub secrets: BTreeMap<String, String>,
    pub permissions: EffectivePermissions,
    /// Environment variables whose values are secret.
    pub credentials: BTreeMap<String, String>,
    /// Set for a preview whose token may not see secrets, whose guests then get no secret. It holds the stack's stored
    /// secrets, as JSON texts.
    pub withheld_secrets: Option<Vec<String>>,
    pub keys: TenantKeys,
    pub state: StateAccess,
    /// How long steps in flight get to finish, once the operation is asked to stop.
    pub cancel_time: Duration,
}

impl OperationSpec {
    /// Whether an up makes its engine preview first, so that any denial comes before the first step.
    ///
    /// A policy on the stack is otherwise checked only once every resource has been created.
    pub(crate) fn previews_first(&self) -> bool {
        matches!(&self.action, OperationAction::Up { plan } if plan.is_some() || !self.policy_packs.is_empty())
    }
}

pub enum OperationAction {
    Preview,
    Up {
        /// What an approved preview planned.
        plan: Option<Vec<u8>>,
    },
    Refresh,
    Destroy,
    /// Replaces the state with this export.
    Import(Vec<u8>),
    /// Replaces the state with this export, in which the pending steps are settled, and then refreshes it.
    Recover(Vec<u8>),
}

/// What a tenant's operations may have.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EffectivePermissions {
    pub grants: Grants,
    pub limits: Limits,
    pub network: NetworkAccess,
    /// Variables for the engine and its providers. A guest sees those that `grants.env` names.
    pub environment: BTreeMap<String, String>,
    /// The bytes that one operation may add to the disk.
    pub disk: u64,
}

/// Where an engine and its providers may connect to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NetworkAccess {
    /// These hosts, through the service's proxy. In an entry, `*` stands for any text.
    Hosts(Vec<String>),
    /// Wherever the service itself can.
    Unrestricted,
}

impl Default for NetworkAccess {
    fn default() -> Self {
        Self::Hosts(Vec::new())
    }
}

/// The passphrase that encrypts the secrets in a tenant's stacks, and the key that is derived from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct TenantKeys {
    pub passphrase: String,
    pub cipher: Cipher,
}

impl TenantKeys {
    /// This blocks for a good part of a second.
    pub fn create() -> Self {
        let passphrase = crate::random_hex(32);
        Self { cipher: Cipher::create(&passphrase), passphrase }
    }
}

/// How the engine reaches its tenant's states.
pub enum StateAccess {
    /// A file backend, with the guard of the stack's own checkpoint file.
    Folder(PathBuf, Arc<CheckpointGuard>),
    Server(Box<dyn BackendProxy>),
}

impl StateAccess {
    pub(crate) fn folder(&self) -> Option<PathBuf> {
        match self {
            Self::Folder(folder, _) => Some(folder.clone()),
            Self::Server(_) => None,
        }
    }

    pub(crate) fn secret(&self) -> Option<String> {
        match self {
            Self::Folder(..) => None,
            Self::Server(backend_proxy) => Some(backend_proxy.secret()),
        }
    }
}

/// A project and a stack, each of which is safe as a file's name and as an argument.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StackName {
    project: String,
    name: String,
}

impl StackName {
    pub fn new(project: &str, name: &str) -> Result<Self, String> {
        Self::check_part("project", project)?;
        Self::check_part("stack", name)?;
        Ok(Self { project: project.to_owned(), name: name.to_owned() })
    }

    /// Reads what [`fmt::Display`] wrote.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (project, name) = text.split_once('/').unwrap_or((text, ""));
        Self::new(project, name)
    }

    /// Checks the name of a project, or of anything else that follows the same rule.
    pub fn check_part(what: &str, name: &str) -> Result<(), String> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        if (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(is_allowed) && !name.starts_with('.') {
            return Ok(());
        }
        let shown: String = name.chars().take(MAX_NAME_BYTES).collect();
        Err(format!(
            "a {what} cannot be named {shown:?}: use 1 to {MAX_NAME_BYTES} letters, digits, `-`, `_` and `.`, and do \
             not start with a dot"
        ))
    }

    pub fn project(&self) -> &str {
        &self.project
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name by which the engine knows the stack.
    pub fn qualified(&self) -> String {
        format!("{ORGANIZATION}/{self}")
    }
}

impl fmt::Display for StackName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.project, self.name)
    }
}
