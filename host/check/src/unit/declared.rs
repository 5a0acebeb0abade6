//! A resource in the form that a test reads as a `Declared`.

use std::collections::BTreeSet;

use wardian_engine_mock::{Resource, name_of, provider_urn};
use wardian_proto::UNKNOWN;
use wardian_value::{Urn, Value};

pub(super) fn resource(resource: &Resource, preview: bool) -> Value {
    let text = |text: &str| if text.is_empty() { Value::null() } else { text.into() };
    let sorted = |texts: &[String]| Value::list(BTreeSet::from_iter(texts.iter().map(String::as_str)));
    let is_top_level = Urn::parse(&resource.parent).is_some_and(|parent| parent.is_stack());
    let dependencies = resource.dependencies.iter().chain(resource.property_dependencies.values().flatten());
    let options = Value::map([
        ("parent", text(if is_top_level { "" } else { name_of(&resource.parent) })),
        ("provider", text(name_of(provider_urn(&resource.provider)))),
        ("dependsOn", names(dependencies)),
        ("protect", resource.protect.into()),
        ("retainOnDelete", resource.retain_on_delete.into()),
        ("deletedWith", text(name_of(&resource.deleted_with))),
        ("replaceWith", names(&resource.replace_with)),
        ("ignoreChanges", sorted(&resource.ignore_changes)),
        ("replaceOnChanges", sorted(&resource.replace_on_changes)),
        ("additionalSecretOutputs", sorted(&resource.additional_secret_outputs)),
        ("import", text(&resource.import_id)),
    ]);

    let id = [&resource.id, &resource.import_id].into_iter().find(|id| !id.is_empty() && *id != UNKNOWN);
    let mut outputs = resource.outputs.clone();
    outputs.insert("urn".to_owned(), resource.urn.as_str().into());
    if let Some(id) = id {
        outputs.insert("id".to_owned(), id.as_str().into());
    }
    let is_pending = preview && id.is_none() && (resource.custom || resource.remote);
    Value::map([
        ("name", resource.name.as_str().into()),
        ("type", resource.kind.as_str().into()),
        ("inputs", Value::map(resource.inputs.clone())),
        ("outputs", Value::map(outputs)),
        ("others", if is_pending { Value::unknown() } else { Value::null() }),
        ("options", options),
    ])
}

fn names<'a>(urns: impl IntoIterator<Item = &'a String>) -> Value {
    Value::list(BTreeSet::from_iter(urns.into_iter().map(|urn| name_of(urn))))
}
