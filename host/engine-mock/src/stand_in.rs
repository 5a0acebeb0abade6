//! Providers that the mock's caller supplies, for programs that were not written for the package `test`.

use std::fmt::Debug;

use wardian_proto::{CallError, ExistsResourceResponse, Reply, Response};
use wardian_value::{Node, Value};

use crate::mock::refusal;
use crate::{Properties, Resource, providers};

/// Answers in place of every provider. The engine's own Stash, and providers as resources, stay with the mock.
///
/// `Ok(None)` says that the answer is unknown, and an error is the provider's own.
pub trait StandIn: Debug + Send + Sync {
    /// The outputs of a create or an update. A remote component counts too, and gets no children.
    ///
    /// An output `id` becomes the resource's ID. In a preview the ID is unknown, since an update may be a replacement.
    fn write(&self, new: &Resource, preview: bool) -> Result<Properties, String>;

    /// The state of a resource that is read or imported. `old` is its stored record.
    fn read(&self, resource: &Resource, old: Option<&Resource>) -> Result<Option<Properties>, String>;

    /// The result of a function or a method, which is a map. With a type for `token`, and an `id` among the arguments,
    /// it is whether that resource exists.
    fn call(&self, token: &str, arguments: Properties) -> Result<Option<Value>, String>;

    /// Whether an input has changed since it was stored.
    fn differs(&self, key: &str, new: &Resource, old: &Resource) -> bool {
        new.inputs.get(key) != old.inputs.get(key)
    }
}

/// Fills in the ID and the outputs of a resource that is created, updated or imported.
pub(crate) fn write(
    stand_in: &dyn StandIn,
    resource: &mut Resource,
    imported: bool,
    preview: bool,
) -> Result<(), String> {
    let found = if imported { stand_in.read(resource, None)? } else { None };
    // Without an ID, whatever output is missing counts as unknown.
    let exists = found.is_some() || !preview;
    resource.outputs = found.map_or_else(|| stand_in.write(resource, preview), Ok)?;
    resource.id.clear();
    if resource.custom && exists {
        let given = resource.outputs.get("id").filter(|id| resource.inputs.get("id") != Some(id));
        resource.id = match given.and_then(|id| id.view().as_str()) {
            _ if imported => resource.import_id.clone(),
            Some(id) => id.to_owned(),
            None => providers::new_id(resource),
        };
    }
    Ok(())
}

pub(crate) fn call(
    stand_in: &dyn StandIn,
    token: &str,
    arguments: Properties,
) -> Result<Option<Properties>, CallError> {
    if arguments.values().any(|value| value.view().contains_unknown()) {
        return Ok(None);
    }
    let Some(result) = stand_in.call(token, arguments).map_err(refusal)? else { return Ok(None) };
    let (map, secret) = (result.view().unmarked(), *result.view().root() == Node::Secret);
    if !matches!(map.root(), Node::Map(_) | Node::Null) {
        return Err(refusal(format!("the result is {}, and a function returns a map", map.root().kind())));
    }
    let marked = |value: Value| if secret { value.secret() } else { value };
    Ok(Some(map.entries().map(|(key, value)| (key.to_owned(), marked(value.to_value()))).collect()))
}

pub(crate) fn exists(stand_in: &dyn StandIn, kind: &str, id: &str, mut given: Properties) -> Reply {
    given.insert("id".to_owned(), id.into());
    let found = stand_in.call(kind, given).map_err(refusal)?;
    let (exists, unknown) = match found.as_ref().map(|found| found.view().unmarked().root()) {
        None => (false, true),
        Some(Node::Bool(exists)) => (*exists, false),
        Some(other) => return Err(refusal(format!("the answer is {}, and not a boolean", other.kind()))),
    };
    Ok(Response::Exists(ExistsResourceResponse { exists, unknown }))
}
