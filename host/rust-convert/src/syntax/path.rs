//! The paths of properties, which options name without quotes.

use super::{Expression, Form};
use crate::diagnostic::Result;

/// A traversal as the engine writes the path of a property.
pub fn property_path(expression: &Expression) -> Result<String> {
    let step = |start: &Expression, key: &str| {
        let is_name = key.starts_with(|it: char| it.is_ascii_alphabetic())
            && key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        let step = if is_name { format!(".{key}") } else { format!("[\"{}\"]", key.replace('"', "\\\"")) };
        Ok(property_path(start)? + &step)
    };
    match &expression.form {
        Form::Name(path) | Form::Text(path) => Ok(path.clone()),
        Form::Attribute(start, name) => step(start, name),
        Form::Index(parts) if let Form::Text(key) = &parts[1].form => step(&parts[0], key),
        Form::Index(parts) if let Form::Number(index) = parts[1].form => {
            Ok(format!("{}[{index}]", property_path(&parts[0])?))
        }
        Form::For(each) if each.is_splat => {
            let rest = property_path(&each.value)?;
            Ok(format!(
                "{}[*]{}",
                property_path(&each.collection)?,
                rest.strip_prefix(&each.value_name).unwrap_or(&rest)
            ))
        }
        _ => Err(expression.span.problem("this must be the path of a property, such as `tags.owner`")),
    }
}
