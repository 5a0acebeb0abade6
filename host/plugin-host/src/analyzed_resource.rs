//! The resources that the engine wants checked, as a policy pack is given them.

use tonic::Status;
use wardian_proto::{
    AnalyzeRequest, AnalyzerProviderResource, AnalyzerResource, AnalyzerResourceOptions, Struct, UrnTable,
};
use wardian_value::Value;

use crate::refusal;

/// A resource before its step. It has no dependencies, which the engine leaves out until the stack is complete.
pub(crate) fn resource_of_request(request: AnalyzeRequest) -> AnalyzerResource {
    let AnalyzeRequest { r#type, properties, urn, name, options, provider } = request;
    let parent = options.as_ref().map(|options| options.parent.clone()).unwrap_or_default();
    AnalyzerResource { r#type, properties, urn, name, options, provider, parent, ..Default::default() }
}

pub(crate) fn resource_to_value(resource: AnalyzerResource) -> Result<Value, Status> {
    let AnalyzerResource {
        r#type,
        properties,
        urn,
        name,
        options,
        provider,
        parent,
        dependencies,
        property_dependencies,
    } = resource;
    let sources = property_dependencies.into_iter().map(|(input, sources)| (input, Value::list(sources.urns)));
    let mut rest = vec![
        ("parent", parent.into()),
        ("options", self::options(options.unwrap_or_default())),
        ("dependencies", Value::list(dependencies)),
        ("propertyDependencies", Value::map(sources)),
    ];
    if let Some(AnalyzerProviderResource { r#type, properties, urn, name }) = provider {
        rest.push(("provider", identity_and_properties(r#type, name, urn, properties)?));
    }
    Ok(identity_and_properties(r#type, name, urn, properties)?.merged(Value::map(rest)))
}

fn identity_and_properties(
    type_token: String,
    name: String,
    urn: String,
    properties: Option<Struct>,
) -> Result<Value, Status> {
    let properties = properties.unwrap_or_default().decode(&mut UrnTable::default());
    let properties = properties.map_err(|error| refusal(format!("cannot read the properties of `{urn}`: {error}")))?;
    Ok(Value::map([
        ("type", type_token.into()),
        ("name", name.into()),
        ("urn", urn.into()),
        ("properties", properties),
    ]))
}

/// The options, in the form in which a transform or a hook gets them.
fn options(options: AnalyzerResourceOptions) -> Value {
    let timeouts = options.custom_timeouts.unwrap_or_default();
    let timeouts = [
        ("create", timeouts.create),
        ("update", timeouts.update),
        ("delete", timeouts.delete),
        ("read", timeouts.read),
    ];
    let timeouts = timeouts.into_iter().filter(|(_, seconds)| *seconds != 0.0);
    let mut entries = vec![
        ("protect", options.protect.into()),
        ("ignoreChanges", Value::list(options.ignore_changes)),
        ("additionalSecretOutputs", Value::list(options.additional_secret_outputs)),
        // An alias that is not a URN arrives as an empty one.
        ("aliases", Value::list(options.aliases.into_iter().filter(|urn| !urn.is_empty()))),
        ("customTimeouts", Value::map(timeouts.map(|(step, seconds)| (step, format!("{seconds}s").into())))),
    ];
    if options.delete_before_replace_defined {
        entries.push(("deleteBeforeReplace", options.delete_before_replace.into()));
    }
    Value::map(entries)
}
