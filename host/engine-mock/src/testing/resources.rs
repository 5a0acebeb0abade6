//! The resources of the package `test`, and stack references.

use std::time::Duration;

use wardian_proto::{ExistsResourceRequest, ExistsResourceResponse, Reply, Response};
use wardian_value::{Node, Value};

use crate::mock::refusal;
use crate::properties::{self, from_pairs};
use crate::steps::ActiveStep;
use crate::{Mock, Op, Properties, Resource, Setup, providers, urn};

const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";
pub(super) const GEN: &str = "test:index:Gen";
const SLOW: &str = "test:index:Slow";
const FAIL: &str = "test:index:Fail";

/// Where the unknown is in each of a Gen's outputs, in a preview.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Bare,
    /// `[unknown]`
    InList,
    /// `{"key": unknown}`
    InMap,
    InSecret,
}

impl Placement {
    pub const ALL: [Self; 4] = [Self::Bare, Self::InList, Self::InMap, Self::InSecret];
}

struct StepFailure {
    message: String,
    /// The resource exists all the same.
    partial: bool,
}

pub(super) fn write(mock: &Mock, step: &mut ActiveStep) -> Result<(), String> {
    let preview = mock.setup.is_preview();
    let old = step.updated().map(|old| mock.resources.at(old));
    let resource = &mut step.resource;
    if step.op == Op::Import {
        resource.outputs = read(mock, resource, &resource.import_id)?;
        resource.id = resource.import_id.clone();
        return Ok(());
    }

    let failure = if preview { None } else { failure(resource, step.errors.len()) };
    resource.incomplete = failure.as_ref().is_some_and(|failure| failure.partial);
    if failure.is_none() || resource.incomplete {
        let builtin = step.provider.builtin_outputs(resource, old);
        resource.outputs = builtin.unwrap_or_else(|| outputs(mock, resource, preview));
        if resource.custom && old.is_none() {
            resource.id = providers::created_id(resource, preview);
        }
    }
    match failure {
        Some(failure) => Err(failure.message),
        None => Ok(()),
    }
}

/// The outputs of a create or an update.
pub(super) fn outputs(mock: &Mock, new: &Resource, preview: bool) -> Properties {
    if new.kind != GEN {
        return with_prefix(mock, &new.provider, new.inputs.clone());
    }
    if preview {
        let unknown = || match mock.setup.placement {
            Placement::Bare => Value::unknown(),
            Placement::InList => Value::list([Value::unknown()]),
            Placement::InMap => Value::map([("key", Value::unknown())]),
            Placement::InSecret => Value::unknown().secret(),
        };
        return from_pairs([
            ("value", unknown()),
            ("number", unknown()),
            ("items", unknown()),
            ("password", unknown().secret()),
        ]);
    }
    from_pairs([
        ("value", format!("{}-value", new.name).into()),
        ("number", 7.0.into()),
        ("items", Value::list(["a", "b", "c"])),
        ("password", Value::from(format!("{}-password", new.name)).secret()),
    ])
}

/// The state of a resource that must exist under `id`.
pub(super) fn read(mock: &Mock, resource: &Resource, id: &str) -> Result<Properties, String> {
    let found = look_up(mock, &resource.provider, &resource.kind, id, &resource.inputs)?;
    found.ok_or_else(|| format!("resource '{id}' does not exist"))
}

pub(super) fn exists(mock: &Mock, request: &ExistsResourceRequest, given: &Properties) -> Reply {
    let found = look_up(mock, &request.provider, &request.r#type, &request.id, given);
    let found = found.map_err(|problem| refusal(format!("reading resource '{}': {problem}", request.id)))?;
    let unknown = found.as_ref().is_some_and(Properties::is_empty);
    Ok(Response::Exists(ExistsResourceResponse { exists: found.is_some() && !unknown, unknown }))
}

/// The state of the resource with this ID, or `None` if there is no such resource.
fn look_up(
    mock: &Mock,
    provider: &str,
    kind: &str,
    id: &str,
    given: &Properties,
) -> Result<Option<Properties>, String> {
    if let Some(state) = mock.provider_instance(provider)?.builtin_state(kind, given) {
        return Ok(Some(state));
    }
    match (kind, id) {
        (STACK_REFERENCE, _) => read_stack(&mock.setup, given).map(Some),
        (_, "missing") => Ok(None),
        (_, "broken") => Err("the service is broken".to_owned()),
        _ => {
            let mut state = properties::without_unknowns(given.clone());
            state.entry("value".to_owned()).or_insert_with(|| id.into());
            Ok(Some(with_prefix(mock, provider, state)))
        }
    }
}

/// Adds the provider's `prefix` as a property, by which a test can tell which provider served a request.
pub(super) fn with_prefix(mock: &Mock, provider: &str, mut properties: Properties) -> Properties {
    let prefix = if provider.is_empty() {
        mock.setup.config.get("test:prefix").map(String::as_str)
    } else {
        let provider = mock.resources.new_record(urn::provider_urn(provider));
        provider.and_then(|provider| properties::text(&provider.inputs, "prefix"))
    };
    if let Some(prefix) = prefix
        && !prefix.is_empty()
    {
        properties.insert("prefix".to_owned(), prefix.into());
    }
    properties
}

fn read_stack(setup: &Setup, given: &Properties) -> Result<Properties, String> {
    let name = properties::text(given, "name").ok_or("a stack reference needs the property \"name\"")?;
    let full_name = match name.split_once('/') {
        None => format!("{}/{}/{name}", setup.organization, setup.project),
        Some((organization, stack)) if !stack.contains('/') => format!("{organization}/{}/{stack}", setup.project),
        Some(_) => name.to_owned(),
    };
    let outputs = setup.stacks.get(&full_name).ok_or_else(|| format!("unknown stack {name:?}"))?;
    let secrets = outputs.iter().filter(|(_, value)| value.view().contains_secret()).map(|(key, _)| key.as_str());
    Ok(from_pairs([
        ("name", name.into()),
        ("outputs", Value::map(outputs.clone())),
        ("secretOutputNames", Value::list(secrets)),
    ]))
}

/// How a create or an update fails, after `failures` failed attempts in this deployment.
fn failure(resource: &Resource, failures: usize) -> Option<StepFailure> {
    if resource.kind != FAIL {
        return None;
    }
    let message = properties::text(&resource.inputs, "message").unwrap_or("failed on purpose").to_owned();
    match number(&resource.inputs, "failures") {
        Some(limit) if failures < limit as usize => Some(StepFailure { message, partial: true }),
        Some(_) => None,
        None => Some(StepFailure { message, partial: false }),
    }
}

pub(super) fn creation_time(resource: &Resource) -> Duration {
    if resource.kind != SLOW {
        return Duration::ZERO;
    }
    Duration::from_millis(number(&resource.inputs, "millis").unwrap_or_default() as u64)
}

fn number(properties: &Properties, key: &str) -> Option<f64> {
    match properties.get(key)?.view().unmarked().root() {
        Node::Number(number) => Some(*number),
        _ => None,
    }
}
