//! A policy for each thing that is known of a resource. Each reports the one resource in which it finds its thing.

use wardian::policy::{Pack, Policy, Subject};
use wardian::prelude::*;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    let lists_value = |resource: &Subject, option| Ok(resource.options.get(option)? == Some(vec!["value".to_owned()]));
    Pack::new("resource-metadata", "1.0.0")
        .policy(finds("name-type-urn-props", |it| {
            let has_urn = it.urn.ends_with(&format!("::{}::identity", it.type_token));
            Ok(it.name == "identity" && has_urn && it.get("value")? == Some(true))
        }))
        .policy(finds("protect", |it| Ok(it.options.get("protect")? == Some(true))))
        .policy(finds("ignore-changes", move |it| lists_value(it, "ignoreChanges")))
        .policy(finds("delete-before-replace", |it| Ok(it.options.get("deleteBeforeReplace")? == Some(true))))
        .policy(finds("additional-secret-outputs", move |it| lists_value(it, "additionalSecretOutputs")))
        .policy(finds("custom-timeouts", |it| {
            Ok(it.options.get("customTimeouts")? == Some(Value::Map([("create".into(), "300s".into())].into())))
        }))
        .policy(finds("provider", |it| {
            Ok(it.provider.as_ref().is_some_and(|it| it.name == "prov" && it.type_token == "pulumi:providers:simple"))
        }))
        .policy(finds("parent", |it| Ok(it.parent.ends_with("::parent"))))
        .policy(finds_in_stack("dependencies", |it| it.property_dependencies.is_empty() && is_source(&it.dependencies)))
        .policy(finds_in_stack("property-dependencies", |it| {
            it.property_dependencies.get("value").is_some_and(|urns| is_source(urns))
        }))
        .serve()
        .await
}

fn is_source(urns: &[String]) -> bool {
    matches!(urns, [urn] if urn.ends_with("::dependency"))
}

fn finds(name: &str, is_it: impl Fn(&Subject) -> Result<bool> + 'static) -> Policy {
    Policy::new(name, "Finds one resource").validate(async move |resource, check| {
        if is_it(resource)? {
            check.violation("Found");
        }
        Ok(())
    })
}

fn finds_in_stack(name: &str, is_it: fn(&Subject) -> bool) -> Policy {
    Policy::new(name, "Finds one resource in the stack").validate_stack(async move |resources, check| {
        resources.iter().filter(|it| is_it(it)).for_each(|it| check.violation_on(it, "Found"));
        Ok(())
    })
}
