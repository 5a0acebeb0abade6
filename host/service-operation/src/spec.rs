//! An operation's spec: everything that it is given.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use wardian_checkpoint::{Cipher, Resource, State};
use wardian_grants::{Grants, Limits};
use wardian_sandbox::CompiledComponent;

use crate::{Caps, CheckedOutProject, Identity, StateStore, StepOptions};

/// The one organization of a backend that is not Pulumi Cloud.
pub const ORGANIZATION: &str = "organization";

/// Pulumi's own limit on the name of a project or a stack.
const MAX_NAME_BYTES: usize = 100;

pub struct OperationSpec {
    pub stack: StackName,
    pub action: OperationAction,
    pub options: StepOptions,
    pub program: Option<CompiledComponent>,
    /// The program's files, if it was uploaded as a project.
    pub project: Option<CheckedOutProject>,
    /// The providers that are components, by their packages' names.
    pub providers: BTreeMap<String, CompiledComponent>,
    pub policy_packs: Vec<CompiledComponent>,
    /// `config` and `secrets` are both by full key, which is `NAMESPACE:NAME`.
    pub config: BTreeMap<String, String>,
    pub secrets: BTreeMap<String, String>,
    pub permissions: EffectivePermissions,
    /// Environment variables whose values are secret.
    pub credentials: BTreeMap<String, String>,
    /// Secret files for the providers, by the names of the variables that get their paths.
    pub credential_files: BTreeMap<String, String>,
    /// Set for a preview whose token may not see secrets, whose guests then get no secret. It holds the stack's stored
    /// secrets, as JSON texts.
    pub withheld_secrets: Option<Vec<String>>,
    /// The keys among `secrets` that such a token has not given itself. Their values are unknown to its guests.
    pub withheld_keys: BTreeSet<String>,
    /// The secrets in the state, as JSON texts, if the operation may show values. A provider may repeat one unmarked.
    pub stored_secrets: Vec<String>,
    pub identity: Option<Identity>,
    /// The key of the tenant's secrets.
    pub cipher: Cipher,
    /// The stack's state as the operation starts.
    pub state: Arc<State>,
    pub store: Box<dyn StateStore>,
    /// How long steps in flight get to finish, once the operation is asked to stop.
    pub cancel_time: Duration,
}

impl OperationSpec {
    /// Whether an up makes its engine preview first, so that any denial comes before the first step.
    ///
    /// A policy on the stack is otherwise checked only once every resource has been created.
    pub(crate) fn rehearses(&self) -> bool {
        let OperationAction::Up { plan, removable } = &self.action else { return false };
        let could_remove = removable.is_some() && self.state.resources().iter().any(Resource::is_managed);
        plan.is_some() || !self.policy_packs.is_empty() || could_remove
    }

    /// Whether the operation may delete or replace the resource with this URN.
    pub(crate) fn may_remove(&self, urn: &str) -> bool {
        match &self.action {
            OperationAction::Up { removable: Some(urns), .. } => urns.contains(urn),
            _ => true,
        }
    }
}

pub enum OperationAction {
    Preview,
    Up {
        /// What an approved preview planned.
        plan: Option<String>,
        /// The URNs of the only resources that it may delete or replace. With `None` it may remove any.
        removable: Option<BTreeSet<String>>,
    },
    Refresh,
    Destroy,
    /// Shows what a refresh would find.
    PreviewRefresh,
    PreviewDestroy,
    /// Replaces the state with this one.
    Import(State),
    /// Replaces the state with this one, in which the pending steps are settled, and then refreshes it.
    Recover(State),
}

impl OperationAction {
    pub fn is_preview(&self) -> bool {
        matches!(self, Self::Preview | Self::PreviewRefresh | Self::PreviewDestroy)
    }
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
    /// The caps on the engine and its providers together.
    pub caps: Caps,
    /// The paths that the engine and its providers may read, and no guest may.
    pub engine_read: Vec<PathBuf>,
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

/// A project and a stack, each of which is safe as a file's name and as an argument.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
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
