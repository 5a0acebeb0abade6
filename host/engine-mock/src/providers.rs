//! What providers do: the engine's own resources, and the package `test`.

use std::hash::{DefaultHasher, Hasher};
use std::time::Duration;

use wardian_proto::{CallError, RegisterPackageRequest, RegisterPackageResponse, Reply, Response};
use wardian_value::{Node, Value};

use crate::mock::refusal;
use crate::properties::{self, of};
use crate::{Mock, Placement, Properties, Resource, Setup, urn};

pub(crate) const STASH: &str = "pulumi:index:Stash";
const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";
pub(crate) const GEN: &str = "test:index:Gen";
const SLOW: &str = "test:index:Slow";
const FAIL: &str = "test:index:Fail";

/// One configured provider.
pub(crate) struct Instance {
    prefix: Option<String>,
    /// A provider whose configuration is unknown is never asked anything, and all its answers are empty.
    pub configured: bool,
}

pub(crate) struct Failure {
    pub message: String,
    /// The resource exists all the same.
    pub partial: bool,
}

impl Mock {
    /// The provider behind a reference, or the default one for an empty reference.
    pub(crate) fn instance(&self, reference: &str) -> Result<Instance, String> {
        if reference.is_empty() {
            return Ok(Instance { prefix: self.setup.config.get("test:prefix").cloned(), configured: true });
        }
        let (urn, id) = urn::split_provider(reference);
        let provider = self.ledger.settled(urn).filter(|provider| provider.is_provider() && provider.id == id);
        let inputs = &provider.ok_or_else(|| format!("unknown provider '{reference}'"))?.inputs;
        Ok(Instance {
            prefix: properties::text(inputs, "prefix").map(str::to_owned),
            configured: !inputs.values().any(|value| value.view().contains_unknown()),
        })
    }

    pub(crate) fn register_package(&mut self, request: RegisterPackageRequest) -> Reply {
        if request.name.is_empty() {
            return Err(refusal("package name is empty"));
        }
        let index = self.packages.iter().position(|known| *known == request).unwrap_or_else(|| {
            self.charge(prost::Message::encoded_len(&request));
            self.packages.push(request);
            self.packages.len() - 1
        });
        Ok(Response::Package(RegisterPackageResponse { r#ref: format!("package-{index}") }))
    }

    pub(crate) fn package(&self, reference: &str) -> Result<Option<&RegisterPackageRequest>, CallError> {
        if reference.is_empty() {
            return Ok(None);
        }
        let package =
            reference.strip_prefix("package-").and_then(|index| self.packages.get(index.parse::<usize>().ok()?));
        package.map(Some).ok_or_else(|| refusal(format!("unknown provider package '{reference}'")))
    }
}

impl Instance {
    /// The outputs of a create or, with `old`, of an update.
    pub(crate) fn outputs(&self, setup: &Setup, new: &Resource, old: Option<&Resource>, preview: bool) -> Properties {
        match new.kind.as_str() {
            _ if !new.custom || !self.configured => Properties::new(),
            _ if new.is_provider() => new.inputs.clone(),
            STASH => {
                let input = new.inputs.get("input").cloned().unwrap_or_else(Value::null);
                let first = old.and_then(|old| old.outputs.get("output")).unwrap_or(&input).clone();
                of([("input", input), ("output", first)])
            }
            GEN if preview => {
                let unknown = || match setup.placement {
                    Placement::Bare => Value::unknown(),
                    Placement::InList => Value::list([Value::unknown()]),
                    Placement::InMap => Value::map([("key", Value::unknown())]),
                    Placement::InSecret => Value::unknown().secret(),
                };
                of([
                    ("value", unknown()),
                    ("number", unknown()),
                    ("items", unknown()),
                    ("password", unknown().secret()),
                ])
            }
            GEN => of([
                ("value", format!("{}-value", new.name).into()),
                ("number", 7.0.into()),
                ("items", Value::list(["a", "b", "c"])),
                ("password", Value::from(format!("{}-password", new.name)).secret()),
            ]),
            _ => self.marked(new.inputs.clone()),
        }
    }

    /// The state of the resource with this ID, if there is one.
    pub(crate) fn read(
        &self,
        setup: &Setup,
        kind: &str,
        id: &str,
        given: &Properties,
    ) -> Result<Option<Properties>, String> {
        match (kind, id) {
            _ if !self.configured => Ok(Some(Properties::new())),
            (STACK_REFERENCE, _) => read_stack(setup, given).map(Some),
            (STASH, _) if given.is_empty() => Ok(Some(of([("input", Value::null()), ("output", Value::null())]))),
            (STASH, _) => Ok(Some(given.clone())),
            (_, "missing") => Ok(None),
            (_, "broken") => Err("the service is broken".to_owned()),
            _ => {
                let mut state = properties::without_unknowns(given.clone());
                state.entry("value".to_owned()).or_insert_with(|| id.into());
                Ok(Some(self.marked(state)))
            }
        }
    }

    /// Adds the property by which a test can tell which provider served it.
    pub(crate) fn marked(&self, mut properties: Properties) -> Properties {
        let prefix = self.prefix.as_deref().filter(|prefix| !prefix.is_empty());
        properties.extend(prefix.map(|prefix| ("prefix".to_owned(), prefix.into())));
        properties
    }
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
    Ok(of([
        ("name", name.into()),
        ("outputs", Value::map(outputs.clone())),
        ("secretOutputNames", Value::list(secrets)),
    ]))
}

/// Turns a resource's inputs into what its provider accepts.
pub(crate) fn check(resource: &mut Resource, preview: bool) -> Result<(), String> {
    if resource.kind == STASH {
        let problem = match resource.inputs.keys().find(|key| *key != "input") {
            Some(key) => format!("unknown property {key:?}"),
            None if resource.inputs.is_empty() => "missing required property \"input\"".to_owned(),
            None => return Ok(()),
        };
        return Err(format!("{STASH} resource '{}' has a problem: {problem}", resource.name));
    }
    if resource.custom && !preview {
        resource.inputs = properties::without_unknowns(std::mem::take(&mut resource.inputs));
    }
    Ok(())
}

/// How a create or an update fails, if it has already failed this often in this deployment.
pub(crate) fn failure(resource: &Resource, failures: usize) -> Option<Failure> {
    if resource.kind != FAIL {
        return None;
    }
    let message = properties::text(&resource.inputs, "message").unwrap_or("failed on purpose").to_owned();
    match properties::number(&resource.inputs, "failures") {
        Some(limit) => (failures < limit as usize).then_some(Failure { message, partial: true }),
        None => Some(Failure { message, partial: false }),
    }
}

/// The engine's own resources get UUIDs. These come from the URN, so that no result depends on the order of calls.
pub(crate) fn new_id(resource: &Resource) -> String {
    if urn::package(&resource.kind) != "pulumi" {
        return format!("{}-id", resource.name);
    }
    let mut hasher = DefaultHasher::new();
    hasher.write(resource.urn.as_bytes());
    format!("00000000-0000-4000-8000-{:012x}", hasher.finish() >> 16)
}

pub(crate) fn creation_time(resource: &Resource) -> Duration {
    let millis = properties::number(&resource.inputs, "millis").filter(|_| resource.kind == SLOW);
    Duration::from_millis(millis.unwrap_or_default() as u64)
}

/// Makes secret the outputs that the program asked for, and those whose inputs of the same name are.
pub(crate) fn conceal_outputs(resource: &mut Resource) {
    for (key, output) in &mut resource.outputs {
        let secret_input = resource.inputs.get(key).is_some_and(|input| *input.view().root() == Node::Secret);
        if secret_input || key != "id" && resource.additional_secret_outputs.contains(key) {
            *output = std::mem::replace(output, Value::null()).secret();
        }
    }
}
