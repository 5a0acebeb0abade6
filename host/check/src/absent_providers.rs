//! The stand-in for `wardian check`, which starts no provider.

use wardian_engine_mock::{Properties, Resource, StandIn};
use wardian_value::{Node, Value};

use crate::compare::{self, Comparison};

/// Answers with what is stored, and otherwise with unknowns.
#[derive(Debug)]
pub(crate) struct AbsentProviders;

/// The inputs that a preview can give back as outputs. A provider may add to a map or a list, or change its type.
pub(crate) fn preview_outputs(resource: &Resource) -> Properties {
    let is_plain =
        |value: &Value| matches!(value.view().unmarked().root(), Node::Bool(_) | Node::Number(_) | Node::Text(_));
    let inputs = resource.inputs.iter().filter(|(_, value)| resource.custom && is_plain(value));
    inputs.map(|(key, value)| (key.clone(), value.clone())).collect()
}

impl StandIn for AbsentProviders {
    /// Only the real provider knows which outputs an update keeps, or whether it is a replacement.
    fn write(&self, new: &Resource, _: bool) -> Result<Properties, String> {
        Ok(preview_outputs(new))
    }

    fn read(&self, resource: &Resource, old: Option<&Resource>) -> Result<Option<Properties>, String> {
        Ok(old.filter(|old| old.id == resource.id).map(|old| old.outputs.clone()))
    }

    fn call(&self, _: &str, _: Properties) -> Result<Option<Value>, String> {
        Ok(None)
    }

    fn differs(&self, key: &str, new: &Resource, old: &Resource) -> bool {
        compare::input(key, new, old) == Comparison::Different
    }
}
