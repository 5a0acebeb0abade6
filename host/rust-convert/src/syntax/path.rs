//! The paths of properties, which options name without quotes.

use super::{ExprKind, Expression};
use crate::diagnostic::Result;

/// A traversal as the engine writes the path of a property.
pub fn property_path(expression: &Expression) -> Result<String> {
    let step = |start: &Expression, key: &str| {
        let is_name = key.starts_with(|first: char| first.is_ascii_alphabetic())
            && key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        let step = if is_name { format!(".{key}") } else { format!("[\"{}\"]", key.replace('"', "\\\"")) };
        Ok(property_path(start)? + &step)
    };
    match &expression.kind {
        ExprKind::Name(path) | ExprKind::Text(path) => Ok(path.clone()),
        ExprKind::Attribute(start, name) => step(start, name),
        ExprKind::Index(parts) if let ExprKind::Text(key) = &parts[1].kind => step(&parts[0], key),
        ExprKind::Index(parts) if let ExprKind::Number(index) = parts[1].kind => {
            Ok(format!("{}[{index}]", property_path(&parts[0])?))
        }
        ExprKind::For(for_expr) if for_expr.is_splat => {
            let rest = property_path(&for_expr.value)?;
            let rest = rest.strip_prefix(&for_expr.value_name).unwrap_or(&rest);
            Ok(format!("{}[*]{rest}", property_path(&for_expr.collection)?))
        }
        _ => Err(expression.span.problem("this must be the path of a property, such as `tags.owner`")),
    }
}
