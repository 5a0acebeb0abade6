//! The stack that a run deploys.

use std::rc::Rc;

use serde::Serialize;

use crate::boundary::{host, wit};
use crate::executor::Site;
use crate::output::Absence;
use crate::resource::export;
use crate::{Config, Error, Invoke, InvokeTransform, Output, Result, Transform};

/// The stack that is being deployed. The entry point receives it as its argument. It is cheap to clone.
///
/// ```no_run
/// # use wardian::prelude::*;
/// fn declare(stack: &Stack) {
///     let logs = Resource::custom("aws:s3/bucket:Bucket", "logs")
///         .options(|o| o.protect(stack.name() == "prod"))
///         .create();
///     stack.export("logs", logs.id());
/// }
/// ```
#[derive(Clone)]
pub struct Stack(Rc<wit::Deployment>);

impl Stack {
    pub(crate) fn current() -> Self {
        Self(Rc::new(host().current_deployment()))
    }

    /// The stack's name, such as `dev`.
    pub fn name(&self) -> &str {
        &self.0.stack
    }

    /// The project's name, from `Pulumi.yaml`.
    pub fn project(&self) -> &str {
        &self.0.project
    }

    /// The organization's name.
    pub fn organization(&self) -> &str {
        &self.0.organization
    }

    /// Whether this run only previews its changes.
    pub fn is_preview(&self) -> bool {
        self.0.preview
    }

    /// The real path of the folder that holds `Pulumi.yaml`. `std::fs` can read the files in that folder, apart from
    /// `.git`, `.env` files and stack state.
    pub fn root_directory(&self) -> &str {
        &self.0.root_directory
    }

    /// The real path of the program's folder, which is the current directory.
    pub fn program_directory(&self) -> &str {
        &self.0.program_directory
    }

    /// Reads an environment variable. The runtime option `grants.env` must list the variable, whether or not it is set.
    ///
    /// `std::env::var` reads the same variables, but needs the grant only if the variable is set.
    #[track_caller]
    pub fn env(&self, name: &str) -> Result<Option<String>> {
        let value = host().variable(name, Site::caller().to_wit());
        value.map_err(|denial| Error::propagated(Absence::from_failure(denial)))
    }

    /// The sorted names of the environment variables that are set, whether or not they are granted.
    ///
    /// `std::env::vars` also reads every value, so it fails the run unless every variable is granted.
    ///
    /// ```no_run
    /// # use wardian::prelude::*;
    /// # fn example(stack: Stack) -> Result<()> {
    /// for name in stack.env_names().iter().filter(|name| name.starts_with("TAG_")) {
    ///     stack.export(name, stack.env(name)?);
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub fn env_names(&self) -> Vec<String> {
        host().variable_names().into_iter().map(|(name, _)| name).collect()
    }

    /// Fails the run unless the Pulumi CLI's version is in a range, such as `">=3.200.0 <4.0.0"`.
    ///
    /// Await the result to hold back the rest of the program until the version has been checked.
    #[track_caller]
    pub fn require_pulumi_version(&self, range: impl Serialize) -> Output<()> {
        Invoke::declare(wit::QueryKind::Host, "require-version").input("range", range).call()
    }

    /// The stack's configuration.
    pub fn config(&self) -> Config {
        Config::new(self.project())
    }

    /// Makes a value one of the stack's outputs.
    #[track_caller]
    pub fn export(&self, name: impl AsRef<str>, value: impl Serialize) {
        export(0, name.as_ref(), value);
    }

    /// Applies a transform to every resource that is declared after this call, including the children of remote
    /// components.
    pub fn transform(&self, transform: Transform) {
        transform.declare(wit::CallbackKind::StackTransform);
    }

    /// Applies a transform to every invoke that is declared after this call.
    pub fn transform_invokes(&self, transform: InvokeTransform) {
        transform.declare();
    }
}
