//! Holds an operation's configuration to the key `config` of its project's `Pulumi.yaml`.

use serde_json::Value as Json;
use wardian_project::config::{defaults, full_key, text_of};

use crate::configuration::Configuration;
use crate::error::{Result, ServiceError};

/// Adds the defaults, and makes each value secret that is declared so. Fails if a value is missing or mistyped.
pub(crate) fn apply_declarations(project: &str, declarations: &Json, values: &mut Configuration) -> Result<()> {
    for (key, value) in defaults(declarations) {
        let key = full_key(project, key);
        if !values.secrets.contains_key(&key) {
            values.config.entry(key).or_insert_with(|| text_of(value.clone()));
        }
    }
    mark_declared_secrets(project, declarations, values);
    for (name, declaration) in declarations.as_object().into_iter().flatten() {
        let key = full_key(project, name);
        let kind = declaration["type"].as_str().unwrap_or_default();
        let problem = match values.config.get(&key).or(values.secrets.get(&key)) {
            None if declaration.is_object() => {
                "has no value; give one with `wardian config set`, `--config` or in the stack's file".into()
            }
            Some(text) if !is_of_type(text, kind) => format!("has a value that is not of the type `{kind}`"),
            _ => continue,
        };
        return Err(ServiceError::BadConfiguration { key: wardian_report::clip(name, 256), problem });
    }
    Ok(())
}

/// Makes each plain value a secret if its key is declared with `secret: true`.
pub(crate) fn mark_declared_secrets(project: &str, declarations: &Json, values: &mut Configuration) {
    for (name, declaration) in declarations.as_object().into_iter().flatten() {
        if declaration["secret"] == true {
            values.secrets.extend(values.config.remove_entry(&full_key(project, name)));
        }
    }
}

fn is_of_type(text: &str, kind: &str) -> bool {
    match kind {
        "integer" => text.parse::<i64>().is_ok(),
        "boolean" => matches!(text, "true" | "false"),
        "array" => serde_json::from_str::<Json>(text).is_ok_and(|value| value.is_array()),
        "object" => serde_json::from_str::<Json>(text).is_ok_and(|value| value.is_object()),
        _ => true,
    }
}
