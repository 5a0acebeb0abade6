//! State migrations, which rewrite what the engine has stored.

use std::collections::BTreeMap;

use super::{Callback, has_needs};
use crate::boundary::wit::CallbackKind;
use crate::data::Properties;
use crate::{Result, Value, object};

/// Rewrites the stored state of a resource and its descendants, before the engine compares it with the program.
///
/// A migration runs on every update, so it must not change state that is already migrated. Pass it to
/// [`Options::state_migration`](crate::Options::state_migration).
///
/// ```no_run
/// # use wardian::{StateMigration, prelude::*};
/// let rename = StateMigration::new(async |state| {
///     for resource in &mut state.resources {
///         if let Some(Value::String(urn)) = resource.get_mut("urn")
///             && let Some(stem) = urn.strip_suffix("::audit")
///         {
///             let renamed = format!("{stem}::logs");
///             state.successors.insert(std::mem::replace(urn, renamed.clone()), renamed);
///         }
///     }
///     Ok(())
/// });
/// ```
#[derive(Clone)]
#[must_use = "pass it to a resource's options"]
pub struct StateMigration {
    callback: Callback,
}

/// The stored state that a [`StateMigration`] rewrites.
#[non_exhaustive]
pub struct StoredState {
    /// The URN of the resource that is being registered.
    pub urn: String,
    /// The state of that resource and then of its descendants, as `pulumi stack export --show-secrets` writes it.
    pub resources: Vec<BTreeMap<String, Value>>,
    /// Maps the URN of each resource that the migration removes to the URN of the resource that replaces it.
    pub successors: BTreeMap<String, String>,
}

impl StateMigration {
    /// Creates a migration that changes the state in place.
    #[track_caller]
    pub fn new(migrate: impl AsyncFn(&mut StoredState) -> Result<()> + 'static) -> Self {
        let callback = Callback::new(async move |mut arguments: Properties| {
            let before: Vec<_> = arguments.get("resources")?.unwrap_or_default();
            let mut state =
                StoredState { urn: arguments.take_text("urn"), resources: before.clone(), successors: BTreeMap::new() };
            migrate(&mut state).await?;
            let changed = if state.resources == before { None } else { Some(&state.resources) };
            Ok(object! { "resources" => changed, "successors" => state.successors })
        });
        Self { callback }
    }

    pub(crate) fn declare(self) -> u32 {
        self.callback.declare(CallbackKind::StateMigration, "", Properties::new())
    }
}

has_needs!(StateMigration);
