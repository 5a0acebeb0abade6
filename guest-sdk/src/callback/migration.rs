//! State migrations, which rewrite what the engine has stored.

use std::collections::BTreeMap;

use super::{Callback, has_needs};
use crate::boundary::wit::CallbackKind;
use crate::data::Properties;
use crate::{Result, Value, object};

/// Rewrites the stored state of a resource and its descendants, before the engine compares it with the program.
///
/// It runs on every update, so it must leave state that is migrated already as it is. Pass it to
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

/// What a [`StateMigration`] works on.
#[non_exhaustive]
pub struct StoredState {
    /// The URN of the resource that is being registered.
    pub urn: String,
    /// That resource and then its descendants, as `pulumi stack export --show-secrets` writes them.
    pub resources: Vec<BTreeMap<String, Value>>,
    /// For the URN of each resource that the migration removes, the URN of the one that takes its place.
    pub successors: BTreeMap<String, String>,
}

impl StateMigration {
    /// A migration that changes the state in place.
    #[track_caller]
    pub fn new(migrate: impl AsyncFn(&mut StoredState) -> Result<()> + 'static) -> Self {
        let callback = Callback::new(async move |mut arguments: Properties| {
            let before: Vec<_> = arguments.get("resources")?.unwrap_or_default();
            let mut state =
                StoredState { urn: arguments.take_text("urn"), resources: before.clone(), successors: BTreeMap::new() };
            migrate(&mut state).await?;
            let changed = Some(&state.resources).filter(|after| **after != before);
            Ok(object! { "resources" => changed, "successors" => state.successors })
        });
        Self { callback }
    }

    pub(crate) fn declare(self) -> u32 {
        self.callback.declare(CallbackKind::StateMigration, "", Properties::new())
    }
}

has_needs!(StateMigration);
