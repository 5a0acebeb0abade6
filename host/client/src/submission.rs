//! What to run on a stack.

use std::fmt;

use crate::components::hexadecimal;
use crate::patience::RetryPolicy;
use crate::wire::{Rollback, SubmitRequest};
use crate::{Client, Error, ErrorKind, Kind, Operation, Result, StackName, StepOptions};

/// A preview, an up, a refresh, a destroy or a check for drift, for [`Client::submit`]. `Debug` leaves its secrets'
/// values out.
///
/// Its configuration goes over what the stack remembers, for this operation alone.
///
/// ```
/// use wardian_client::{StackName, Submission};
///
/// # let digest = "";
/// let up = Submission::up(StackName::new("shop", "dev"), digest)
///     .config("zones", r#"["a", "b"]"#)
///     .secret("password", "hunter2")
///     .idempotency_key("build-1041");
/// assert!(format!("{up:?}").contains("password") && !format!("{up:?}").contains("hunter2"));
/// ```
#[derive(Clone)]
#[must_use]
pub struct Submission(SubmitRequest);

impl Submission {
    /// Plans what the program with this digest would change.
    pub fn preview(stack: StackName, component: impl Into<String>) -> Self {
        Self::new(Kind::Preview, stack).component(component)
    }

    /// Deploys the program with this digest, and deletes what it no longer declares. The first up creates the stack.
    pub fn up(stack: StackName, component: impl Into<String>) -> Self {
        Self::new(Kind::Up, stack).component(component)
    }

    /// Reads the stack's resources back from their providers.
    pub fn refresh(stack: StackName) -> Self {
        Self::new(Kind::Refresh, stack)
    }

    /// Deletes the stack's resources.
    pub fn destroy(stack: StackName) -> Self {
        Self::new(Kind::Destroy, stack)
    }

    /// Reads the stack's resources from their providers, and changes no state.
    pub fn drift(stack: StackName) -> Self {
        Self::new(Kind::Drift, stack)
    }

    /// An up of the program and the configuration that left a version. With `None` it is the previous up's.
    pub fn rollback(stack: StackName, version: Option<u64>) -> Self {
        let mut up = Self::new(Kind::Up, stack);
        up.0.rollback = Some(Rollback { version: version.unwrap_or(0) });
        up
    }

    fn new(kind: Kind, stack: StackName) -> Self {
        Self(SubmitRequest { kind: kind.into(), stack: Some(stack), ..SubmitRequest::default() })
    }

    /// Sets the program's digest. A refresh or a destroy needs none, and runs the program if it has one.
    pub fn component(mut self, digest: impl Into<String>) -> Self {
        self.0.component = digest.into();
        self
    }

    /// Sets a plain value. A key without `NAMESPACE:` is the project's, and a list or an object is JSON text.
    pub fn config(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.config.insert(key.into(), value.into());
        self
    }

    /// Sets a secret value. The key and the value are as for [`config`](Self::config).
    pub fn secret(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.secrets.insert(key.into(), value.into());
        self
    }

    /// Sets a secret that the stock CLI has encrypted for this stack. `json` is its value in the stack's file, such as
    /// `{"secure": "..."}`.
    pub fn encrypted(mut self, key: impl Into<String>, json: impl Into<String>) -> Self {
        self.0.encrypted.insert(key.into(), json.into());
        self
    }

    /// Makes it a preview of what it would do.
    pub fn preview_only(mut self) -> Self {
        self.0.preview_only = true;
        self
    }

    /// Sets which steps it takes.
    ///
    /// ```
    /// use wardian_client::{StackName, StepOptions, Submission};
    ///
    /// let mut options = StepOptions::default();
    /// options.targets.push("logs".into());
    /// let destroy = Submission::destroy(StackName::new("shop", "dev")).options(options);
    /// ```
    pub fn options(mut self, options: StepOptions) -> Self {
        self.0.options = Some(options);
        self
    }

    /// Says why it is done, for the stack's history.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.note = note.into();
        self
    }

    /// Says which commit its program is from.
    pub fn commit(mut self, commit: impl Into<String>) -> Self {
        self.0.commit = commit.into();
        self
    }

    /// Uses the component with this digest as a package's provider.
    pub fn provider(mut self, package: impl Into<String>, digest: impl Into<String>) -> Self {
        self.0.providers.insert(package.into(), digest.into());
        self
    }

    /// Applies the policy pack with this digest, beside those that the operator has set.
    pub fn policy_pack(mut self, digest: impl Into<String>) -> Self {
        self.0.policy_packs.push(digest.into());
        self
    }

    /// Binds it to the preview with this ID. It is refused if its components, configuration, options or plan differ.
    pub fn approve(mut self, preview: impl Into<String>) -> Self {
        self.0.approved_preview = preview.into();
        self
    }

    /// Like [`approve`](Self::approve), and takes from that preview whatever this submission leaves out.
    pub fn same_as(mut self, preview: impl Into<String>) -> Self {
        self.0.same_as_preview = true;
        self.0.rollback = None;
        self.approve(preview)
    }

    /// Stops an up before it deletes or replaces anything. It then ends as denied, with
    /// [`Operation::needs_confirmation`], and its planned steps say what it would remove.
    pub fn confirm_removals(mut self) -> Self {
        self.0.confirm_removals = true;
        self
    }

    /// Like [`confirm_removals`](Self::confirm_removals), but allows what the up with this ID stopped short of.
    pub fn confirm(mut self, up: impl Into<String>) -> Self {
        self.0.confirmed_up = up.into();
        self.confirm_removals()
    }

    /// Makes every submission with this key, from any process, the same operation. Without one, each call of
    /// [`Client::submit`] is a new operation.
    pub fn idempotency_key(mut self, key: impl Into<String>) -> Self {
        self.0.idempotency_key = key.into();
        self
    }
}

/// Submitting.
impl Client {
    /// Queues an operation, which from then on survives a crash of the service. However often the request has to be
    /// sent, it is queued once.
    ///
    /// ```no_run
    /// use wardian_client::{StackName, Submission, Verdict};
    ///
    /// # async fn example(client: wardian_client::Client, digest: &str) -> wardian_client::Result<()> {
    /// let stack = StackName::new("shop", "prod");
    /// let preview = client.submit(&Submission::preview(stack.clone(), digest)).await?;
    /// if client.wait(&preview.id).await?.verdict() == Verdict::Succeeded {
    ///     client.submit(&Submission::up(stack, digest).approve(preview.id)).await?;
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub async fn submit(&self, submission: &Submission) -> Result<Operation> {
        let idempotency_key = given_or_random(&submission.0.idempotency_key)?;
        let request = SubmitRequest { idempotency_key, ..submission.0.clone() };
        let send = |client: Self, request| async move { client.stacks().submit(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }
}

/// The idempotency key that all the tries of one call share.
pub(crate) fn given_or_random(key: &str) -> Result<String> {
    if !key.is_empty() {
        return Ok(key.to_owned());
    }
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::new(ErrorKind::Other, format!("cannot make an idempotency key: {error}")))?;
    Ok(hexadecimal(&bytes))
}

impl fmt::Debug for Submission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut request = self.0.clone();
        for value in request.secrets.values_mut() {
            "[secret]".clone_into(value);
        }
        formatter.debug_tuple("Submission").field(&request).finish()
    }
}
