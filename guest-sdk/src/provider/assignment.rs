//! What a run is asked for in place of a stack, and its answer.

use serde::{Serialize, Serializer};

use crate::Properties;
use crate::boundary::{host, wit};
use crate::data::{Data, smuggle};
use crate::executor::Site;
use crate::resource::{Draft, Labels};

/// The kind of the assignment, and the rest of it. A run that deploys a stack has none.
pub(crate) fn assignment() -> Option<(String, Properties)> {
    match Data::from_nodes(host().assignment()?) {
        Data::Map(mut assignment) => Some((assignment.take_text("kind"), assignment)),
        _ => None,
    }
}

/// Exports each field of a struct, or each entry of a map, as the run's result.
pub(crate) fn answer(fields: impl Serialize, site: Site) {
    export_all(0, fields, site);
}

/// Reports name `site`, since the user's code has no line that exports these.
pub(super) fn export_all(owner: u32, fields: impl Serialize, site: Site) {
    for (name, value) in entries(fields).0 {
        let draft = Draft::new(site, |host, origin| host.declare_export(&name, wit::Origin { owner, ..origin }));
        draft.submit(value, Properties::new(), Labels::Whole("its value"));
    }
}

pub(super) fn entries(fields: impl Serialize) -> Properties {
    let mut entries = Properties::new();
    entries.extend(fields);
    entries
}

/// Data as an input, with its marks and unknowns.
pub(super) struct Verbatim(pub Data);

impl Serialize for Verbatim {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        smuggle(self.0.clone(), serializer)
    }
}
