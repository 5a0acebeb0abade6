//! What the engine stores of a stack between deployments.

use std::collections::BTreeMap;

use wardian_proto::register_resource_request::ResourceHooksBinding;
use wardian_value::{Urn, Value};

use crate::{Properties, urn};

/// A stack's resources, each after everything that it depends on. The default is a new stack.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct State {
    pub resources: Vec<Resource>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Resource {
    pub urn: String,
    /// The resource's type.
    pub kind: String,
    pub name: String,
    pub custom: bool,
    /// It is a component that a provider builds. This is set only with a [`StandIn`](crate::StandIn).
    pub remote: bool,
    /// Empty for a component.
    pub id: String,
    pub parent: String,
    /// `URN::ID` of an explicit provider. Empty for a default provider.
    pub provider: String,
    pub inputs: Properties,
    pub outputs: Properties,
    /// Sorted, like each list of property dependencies.
    pub dependencies: Vec<String>,
    pub property_dependencies: BTreeMap<String, Vec<String>>,

    pub protect: bool,
    pub retain_on_delete: bool,
    pub deleted_with: String,
    pub replace_with: Vec<String>,
    pub replacement_trigger: Option<Value>,
    pub ignore_changes: Vec<String>,
    pub replace_on_changes: Vec<String>,
    pub additional_secret_outputs: Vec<String>,
    pub import_id: String,
    pub hooks: ResourceHooksBinding,

    /// It was read, and is not managed by this stack.
    pub external: bool,
    /// It failed part of the way, so the next deployment updates it even if nothing has changed.
    pub incomplete: bool,
    /// It has been replaced, and waits for a delete phase.
    pub replaced: bool,
}

impl State {
    /// The first resource of this name that has not been replaced.
    pub fn named(&self, name: &str) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.name == name && !resource.replaced)
    }

    /// The stack's outputs.
    pub fn outputs(&self) -> &Properties {
        static NONE: Properties = Properties::new();
        self.resources.iter().find(|resource| resource.is_root()).map_or(&NONE, |root| &root.outputs)
    }
}

impl Resource {
    pub fn is_root(&self) -> bool {
        self.kind == Urn::STACK_TYPE
    }

    pub fn is_provider(&self) -> bool {
        urn::provided_package(&self.kind).is_some()
    }

    /// The URNs of everything that must exist for as long as this resource does.
    pub(crate) fn all_dependencies(&self) -> impl Iterator<Item = &str> {
        let listed = self.dependencies.iter().chain(self.property_dependencies.values().flatten());
        let others = listed.chain(&self.replace_with).chain([&self.parent, &self.deleted_with]);
        others.map(String::as_str).chain([urn::provider_urn(&self.provider)]).filter(|urn| !urn.is_empty())
    }
}
