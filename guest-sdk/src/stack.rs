//! The stack that a run deploys.

use std::rc::Rc;

use serde::Serialize;

use crate::boundary::{host, wit};
use crate::resource::export;
use crate::{Config, InvokeTransform, Transform};

/// The stack that is being deployed. The entry point is given it, and it is cheap to clone.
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

    /// The stack's configuration.
    pub fn config(&self) -> Config {
        Config::new(self.project())
    }

    /// Makes a value one of the stack's outputs.
    #[track_caller]
    pub fn export(&self, name: impl AsRef<str>, value: impl Serialize) {
        export(0, name.as_ref(), value);
    }

    /// Applies a transform to every resource that is declared from here on, remote components' children included.
    pub fn transform(&self, transform: Transform) {
        transform.declare(wit::CallbackKind::StackTransform);
    }

    /// Applies a transform to every invoke that is declared from here on.
    pub fn transform_invokes(&self, transform: InvokeTransform) {
        transform.declare();
    }
}
