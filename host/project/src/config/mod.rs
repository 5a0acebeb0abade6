//! Pulumi's configuration files, read as the Pulumi CLI reads them.

mod scalar;
mod stack_file;
pub(crate) mod yaml;

use serde_json::Value as Json;

pub use self::stack_file::{StackFile, ciphertext_of};

/// The key as `NAMESPACE:NAME`. A key with no namespace gets the project's name as its namespace.
pub fn full_key(project: &str, key: &str) -> String {
    match key.split_once(':') {
        None => format!("{project}:{key}"),
        // Early stacks have `NAMESPACE:config:NAME`.
        Some((namespace, name)) => format!("{namespace}:{}", name.strip_prefix("config:").unwrap_or(name)),
    }
}

/// The keys that a project's `config` gives a default, each with its value.
pub fn defaults(declarations: &Json) -> impl Iterator<Item = (&str, &Json)> {
    declarations.as_object().into_iter().flatten().filter_map(|(key, declaration)| {
        let value = match declaration {
            Json::Object(fields) => fields.get("default").or(fields.get("value"))?,
            shorthand => shorthand,
        };
        if value.is_null() { None } else { Some((key.as_str(), value)) }
    })
}

/// The text that a program gets for a value.
pub fn text_of(mut value: Json) -> String {
    // Pulumi writes 2.0 as 2, which a program can then read as an integer.
    let mut pending = vec![&mut value];
    while let Some(part) = pending.pop() {
        match part {
            Json::Object(map) => pending.extend(map.values_mut()),
            Json::Array(items) => pending.extend(items),
            Json::Number(number) if number.is_f64() => {
                if let Some(float) = number.as_f64()
                    && float == (float as i64) as f64
                {
                    *number = (float as i64).into();
                }
            }
            _ => {}
        }
    }
    match value {
        Json::String(text) => text,
        Json::Null => String::new(),
        // Go writes a number with no exponent in this range.
        Json::Number(number)
            if number.is_f64()
                && let Some(float) = number.as_f64()
                && (1e-6..1e21).contains(&float.abs()) =>
        {
            float.to_string()
        }
        other => other.to_string(),
    }
}
