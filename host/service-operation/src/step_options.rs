//! Which steps an operation takes.

use serde::{Deserialize, Serialize};
use wardian_checkpoint::{Resource, State};
use wardian_value::Urn;

/// Each field is the Pulumi CLI's option of the same name. A resource is a URN, a pattern of URNs, or a name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct StepOptions {
    pub targets: Vec<String>,
    pub target_dependents: bool,
    pub excludes: Vec<String>,
    pub exclude_dependents: bool,
    pub replaces: Vec<String>,
    pub refresh: bool,
    pub continue_on_error: bool,
}

impl StepOptions {
    /// Replaces each name with its resource's URN. Fails unless exactly one resource in the state has that name.
    pub fn resolve_names(&mut self, state: &State) -> Result<(), String> {
        let all = self.targets.iter_mut().chain(&mut self.excludes).chain(&mut self.replaces);
        let mut names = all.filter(|it| !it.starts_with("urn:") && !it.contains('*')).peekable();
        if names.peek().is_none() {
            return Ok(());
        }
        let urns = Vec::from_iter(state.resources().iter().filter(|it| it.is_live()).map(Resource::urn));
        for name in names {
            let found = Vec::from_iter(urns.iter().filter(|urn| Urn::parse(urn).is_some_and(|urn| urn.name == name)));
            match found[..] {
                [urn] => name.clone_from(urn),
                [] => return Err(format!("the stack has no resource named {name:?}; give a new one as `**::NAME`")),
                [first, ..] => {
                    return Err(format!("{} resources are named {name:?}; give a URN, such as {first:?}", found.len()));
                }
            }
        }
        Ok(())
    }

    /// The CLI's arguments. Each value is joined to its option, so that none can be taken for another option.
    pub(crate) fn arguments(&self, is_preview: bool) -> Vec<String> {
        let mut arguments = Vec::new();
        for (option, urns) in [("target", &self.targets), ("exclude", &self.excludes), ("replace", &self.replaces)] {
            arguments.extend(urns.iter().map(|urn| format!("--{option}={urn}")));
        }
        let switches = [
            ("--target-dependents", self.target_dependents),
            ("--exclude-dependents", self.exclude_dependents),
            ("--refresh=true", self.refresh),
            ("--continue-on-error", self.continue_on_error && !is_preview),
        ];
        arguments.extend(switches.into_iter().filter(|(_, is_set)| *is_set).map(|(switch, _)| switch.to_owned()));
        arguments
    }
}
