//! The assignment that a plugin's run has in place of a stack, and the run's result.

use serde::{Serialize, Serializer};

use crate::Properties;
use crate::boundary::{host, wit};
use crate::data::{Data, serialize_data};
use crate::executor::Site;
use crate::resource::{Draft, InputLabels};

/// The assignment's kind and its other entries. Returns `None` in a run that deploys a stack.
pub(crate) fn assignment() -> Option<(String, Properties)> {
    match Data::from_nodes(host().assignment()?) {
        Data::Map(mut assignment) => Some((assignment.take_text("kind"), assignment)),
        _ => None,
    }
}

/// Exports each field of a struct, or each entry of a map, as the run's result.
pub(crate) fn export_result(fields: impl Serialize, site: Site) {
    export_all(0, fields, site);
}

/// Exports each field as an output of `owner`. Reports point to `site`, since no line of the user's code exports them.
pub(super) fn export_all(owner: u32, fields: impl Serialize, site: Site) {
    for (name, value) in entries(fields).0 {
        let draft = Draft::new(site, |host, origin| host.declare_export(&name, wit::Origin { owner, ..origin }));
        draft.submit(value, Properties::new(), InputLabels::Whole("its value"));
    }
}

pub(super) fn entries(fields: impl Serialize) -> Properties {
    let mut entries = Properties::new();
    entries.extend(fields);
    entries
}

/// Passes data as an input unchanged, with its marks and unknowns.
pub(super) struct RawInput(pub Data);

impl Serialize for RawInput {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_data(self.0.clone(), serializer)
    }
}
