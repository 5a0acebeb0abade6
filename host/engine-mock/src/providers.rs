//! Provider references and packages, and the resources that the engine handles without a provider.

use std::hash::{DefaultHasher, Hasher};

use wardian_proto::{CallError, RegisterPackageRequest, RegisterPackageResponse, Reply, Response, UNKNOWN};
use wardian_value::{Node, Value};

use crate::mock::refusal;
use crate::properties::{self, from_pairs};
use crate::{Mock, Properties, Resource, urn};

pub(crate) const STASH: &str = "pulumi:index:Stash";

/// One configured provider.
pub(crate) struct ProviderInstance {
    /// A provider whose configuration is unknown is never asked anything, and all its answers are empty.
    pub configured: bool,
}

impl Mock {
    /// The provider behind a reference, or the default provider for an empty reference.
    pub(crate) fn provider_instance(&self, reference: &str) -> Result<ProviderInstance, String> {
        if reference.is_empty() {
            return Ok(ProviderInstance { configured: true });
        }
        let (urn, id) = urn::split_provider(reference);
        let provider = self.resources.new_record(urn).filter(|provider| provider.is_provider() && provider.id == id);
        let inputs = &provider.ok_or_else(|| format!("unknown provider '{reference}'"))?.inputs;
        Ok(ProviderInstance { configured: !inputs.values().any(|value| value.view().contains_unknown()) })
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

impl ProviderInstance {
    /// The outputs of a create or, with `old`, of an update. `None` means that only the provider can give them.
    pub(crate) fn builtin_outputs(&self, new: &Resource, old: Option<&Resource>) -> Option<Properties> {
        if !new.custom || !self.configured {
            Some(Properties::new())
        } else if new.is_provider() {
            Some(new.inputs.clone())
        } else if new.kind == STASH {
            let input = new.inputs.get("input").cloned().unwrap_or_else(Value::null);
            let first = old.and_then(|old| old.outputs.get("output")).unwrap_or(&input).clone();
            Some(from_pairs([("input", input), ("output", first)]))
        } else {
            None
        }
    }

    /// The state of a resource that is read or imported. `None` means that only the provider can give it.
    pub(crate) fn builtin_state(&self, kind: &str, given: &Properties) -> Option<Properties> {
        if !self.configured {
            Some(Properties::new())
        } else if kind != STASH {
            None
        } else if given.is_empty() {
            Some(from_pairs([("input", Value::null()), ("output", Value::null())]))
        } else {
            Some(given.clone())
        }
    }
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

/// The ID of a custom resource that is created or, in a preview, is planned to be.
pub(crate) fn created_id(resource: &Resource, preview: bool) -> String {
    if !preview {
        new_id(resource)
    } else if resource.is_provider() {
        UNKNOWN.to_owned()
    } else {
        String::new()
    }
}

/// The engine's own resources get UUIDs. The mock derives them from the URN, so that no result depends on the
/// order of calls.
pub(crate) fn new_id(resource: &Resource) -> String {
    if urn::package(&resource.kind) != "pulumi" {
        return format!("{}-id", resource.name);
    }
    let mut hasher = DefaultHasher::new();
    hasher.write(resource.urn.as_bytes());
    format!("00000000-0000-4000-8000-{:012x}", hasher.finish() >> 16)
}

/// Makes secret the outputs that the program asked for, and each output whose input of the same name is secret.
pub(crate) fn mark_secret_outputs(resource: &mut Resource) {
    for (key, output) in &mut resource.outputs {
        let secret_input = resource.inputs.get(key).is_some_and(|input| *input.view().root() == Node::Secret);
        if secret_input || key != "id" && resource.additional_secret_outputs.contains(key) {
            *output = std::mem::replace(output, Value::null()).secret();
        }
    }
}
