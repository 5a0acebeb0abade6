//! Stacks, their outputs and their state.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, mem};

use futures::StreamExt;

use crate::client::{download, parts};
use crate::patience::RetryPolicy;
use crate::submission::given_or_random;
use crate::wire::{
    ExportStateRequest, GetOutputsRequest, ImportStateRequest, ListStacksRequest, ListVersionsRequest, RecoverRequest,
    RemoveStackRequest, ScheduleDriftRequest, ShareOutputsRequest,
};
use crate::{Client, Items, Operation, Result, Stack, StackName};

/// Whether an answer holds secrets in plain text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Secrets {
    /// A secret output reads `"[secret]"`. A state's secrets stay encrypted, and only the same tenant can import it.
    Hidden,
    /// Secrets are in plain text. This takes the right to update, as well as the right to read.
    Shown,
}

/// Which state [`Client::export`] gives.
#[derive(Debug, Clone)]
#[must_use]
pub struct Export(ExportStateRequest);

impl Export {
    /// The stack's state as it is now.
    pub fn new(stack: StackName, secrets: Secrets) -> Self {
        Self(ExportStateRequest { stack: Some(stack), show_secrets: secrets == Secrets::Shown, ..Default::default() })
    }

    /// A former version. Versions count from 1 up to [`Stack::version`].
    pub fn version(mut self, version: u64) -> Self {
        self.0.version = version;
        self
    }

    /// The `encryptionsalt` under which `pulumi stack import` is to encrypt the secrets that are shown.
    pub fn salt(mut self, salt: impl Into<String>) -> Self {
        self.0.salt = salt.into();
        self
    }
}

/// A state to replace a stack's state with, for [`Client::import_state`]. `Debug` leaves the state out.
///
/// ```no_run
/// use wardian_client::{Import, Secrets, StackName};
///
/// # async fn example(client: wardian_client::Client) -> wardian_client::Result<()> {
/// let stack = StackName::new("shop", "dev");
/// let state = client.export_state(&stack, Secrets::Hidden).into_vec().await?.concat();
/// let operation = client.import_state(&Import::new(stack, state)).await?;
/// client.wait(&operation.id).await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Import {
    stack: StackName,
    state: Arc<Vec<u8>>,
    idempotency_key: String,
}

impl Import {
    /// Takes what [`Client::export_state`] or `pulumi stack export --show-secrets` gave.
    pub fn new(stack: StackName, state: impl Into<Vec<u8>>) -> Self {
        Self { stack, state: Arc::new(state.into()), idempotency_key: String::new() }
    }

    /// As [`Submission::idempotency_key`](crate::Submission::idempotency_key).
    pub fn idempotency_key(self, key: impl Into<String>) -> Self {
        Self { idempotency_key: key.into(), ..self }
    }
}

impl fmt::Debug for Import {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Import").field("stack", &self.stack).finish_non_exhaustive()
    }
}

/// How to settle an interrupted stack, for [`Client::recover`].
///
/// ```
/// use wardian_client::{Recovery, StackName};
///
/// let recovery = Recovery::new(StackName::new("shop", "dev"))
///     .adopt("urn:pulumi:dev::shop::aws:s3/bucket:Bucket::logs", "logs-4f2a");
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Recovery(RecoverRequest);

impl Recovery {
    /// Forgets each pending create that is not adopted.
    pub fn new(stack: StackName) -> Self {
        Self(RecoverRequest { stack: Some(stack), ..RecoverRequest::default() })
    }

    /// Says that a pending create did take effect, and which ID the resource got.
    pub fn adopt(mut self, urn: impl Into<String>, id: impl Into<String>) -> Self {
        self.0.adopt.insert(urn.into(), id.into());
        self
    }

    /// As [`Submission::idempotency_key`](crate::Submission::idempotency_key).
    pub fn idempotency_key(mut self, key: impl Into<String>) -> Self {
        self.0.idempotency_key = key.into();
        self
    }

    /// As [`Submission::preview_only`](crate::Submission::preview_only).
    pub fn preview_only(mut self) -> Self {
        self.0.preview_only = true;
        self
    }

    /// As [`Submission::approve`](crate::Submission::approve).
    pub fn approve(mut self, preview: impl Into<String>) -> Self {
        self.0.approved_preview = preview.into();
        self
    }

    /// As [`Submission::note`](crate::Submission::note).
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.note = note.into();
        self
    }
}

/// Stacks.
impl Client {
    /// Lists the tenant's stacks, by project and name.
    pub fn list_stacks(&self) -> Items<Stack> {
        self.pages(|client, page| async move {
            let request = ListStacksRequest { page: Some(page), ..Default::default() };
            let send = |client: Self, request| async move { client.stacks().list_stacks(request).await };
            let page = client.call(RetryPolicy::Safe, request, send).await?;
            Ok((page.stacks, page.next_page))
        })
    }

    /// Gives a stack's outputs, as the JSON text of an object.
    pub async fn get_outputs(&self, stack: &StackName, secrets: Secrets) -> Result<String> {
        self.get_shared_outputs("", stack, secrets).await
    }

    /// Like [`get_outputs`](Self::get_outputs), for a stack that the tenant `owner` has shared with this one.
    pub async fn get_shared_outputs(&self, owner: &str, stack: &StackName, secrets: Secrets) -> Result<String> {
        let show_secrets = secrets == Secrets::Shown;
        let request = GetOutputsRequest { stack: Some(stack.clone()), show_secrets, owner: owner.to_owned() };
        let send = |client: Self, request| async move { client.stacks().get_outputs(request).await };
        Ok(self.call(RetryPolicy::Safe, request, send).await?.outputs_json)
    }

    /// Lets another tenant read a stack's outputs, the secret ones too.
    pub async fn share_outputs(&self, stack: &StackName, reader: &str) -> Result<Stack> {
        let request = ShareOutputsRequest { stack: Some(stack.clone()), reader: reader.to_owned(), revoke: false };
        let send = |client: Self, request| async move { client.stacks().share_outputs(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }

    /// Stops sharing a stack's outputs with a tenant.
    ///
    /// It is repeated only when rate limited, since a second try would get `NotFound`.
    pub async fn unshare_outputs(&self, stack: &StackName, reader: &str) -> Result<Stack> {
        let request = ShareOutputsRequest { stack: Some(stack.clone()), reader: reader.to_owned(), revoke: true };
        let send = |client: Self, request| async move { client.stacks().share_outputs(request).await };
        self.call(RetryPolicy::OnlyIfRefused, request, send).await
    }

    /// Has the service check a stack for drift now, and then at this interval. `None` ends the checks.
    pub async fn schedule_drift(&self, stack: &StackName, interval: Option<Duration>) -> Result<Stack> {
        let interval_seconds = interval.map_or(0, |interval| interval.as_secs().max(1));
        let request = ScheduleDriftRequest { stack: Some(stack.clone()), interval_seconds };
        let send = |client: Self, request| async move { client.stacks().schedule_drift(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }

    /// Lists the operations that left a version of a stack's state, newest first.
    pub fn list_versions(&self, stack: &StackName) -> Items<Operation> {
        let stack = stack.clone();
        self.pages(move |client, page| {
            let request = ListVersionsRequest { stack: Some(stack.clone()), page: Some(page) };
            let send = |client: Self, request| async move { client.stacks().list_versions(request).await };
            async move {
                let page = client.call(RetryPolicy::Safe, request, send).await?;
                Ok((page.operations, page.next_page))
            }
        })
    }

    /// Gives a stack's state in parts, as `pulumi stack export` prints it. It is whole only if no error ends it.
    pub fn export_state(&self, stack: &StackName, secrets: Secrets) -> Items<Vec<u8>> {
        self.export(&Export::new(stack.clone(), secrets))
    }

    /// Like [`export_state`](Self::export_state), with more choices.
    pub fn export(&self, export: &Export) -> Items<Vec<u8>> {
        let request = export.0.clone();
        let send = |client: Self, request| async move { client.stacks().export_state(request).await };
        let client = self.clone();
        download(async move { client.call(RetryPolicy::Safe, request, send).await })
    }

    /// Queues an operation that replaces a stack's state.
    pub async fn import_state(&self, import: &Import) -> Result<Operation> {
        let idempotency_key = given_or_random(&import.idempotency_key)?;
        let first = ImportStateRequest { stack: Some(import.stack.clone()), idempotency_key, data: Vec::new() };
        self.call(RetryPolicy::Safe, (first, import.state.clone()), |client, (mut first, state)| async move {
            let requests = parts(state).map(move |data| ImportStateRequest { data, ..mem::take(&mut first) });
            client.stacks().import_state(requests.boxed()).await
        })
        .await
    }

    /// Removes a stack that has no resource, with its former states.
    ///
    /// It is repeated only when rate limited, since a second try would get `NotFound` if the first had succeeded.
    pub async fn remove_stack(&self, stack: &StackName) -> Result<()> {
        let request = RemoveStackRequest { stack: Some(stack.clone()) };
        let send = |client: Self, request| async move { client.stacks().remove_stack(request).await };
        self.call(RetryPolicy::OnlyIfRefused, request, send).await.map(drop)
    }

    /// Queues an operation that settles the pending steps, and refreshes the stack.
    pub async fn recover(&self, recovery: &Recovery) -> Result<Operation> {
        let idempotency_key = given_or_random(&recovery.0.idempotency_key)?;
        let request = RecoverRequest { idempotency_key, ..recovery.0.clone() };
        let send = |client: Self, request| async move { client.stacks().recover(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }
}
