//! The names that code refers to and does not bind itself.

use super::{Block, ExprKind, Expression, For, KeyValue};

/// The options in which a name is a property of the resource, not a variable.
const PATHS: [&str; 4] = ["additionalSecretOutputs", "hideDiffs", "ignoreChanges", "replaceOnChanges"];

impl KeyValue {
    pub fn lists_paths(&self) -> bool {
        PATHS.contains(&self.name())
    }
}

impl Block {
    /// The names in one of its attributes.
    pub(super) fn names_in<'a>(&self, attribute: &'a KeyValue) -> Vec<&'a str> {
        let own = if self.kind == "hook" {
            Some("args")
        } else if self.range().is_some() {
            Some("range")
        } else {
            None
        };
        attribute.value.names().into_iter().filter(|name| Some(*name) != own).collect()
    }

    pub(super) fn names_in_options(&self) -> Vec<&str> {
        let names =
            |option| if KeyValue::name(option) == "range" { option.value.names() } else { self.names_in(option) };
        self.options().filter(|option| !option.lists_paths()).flat_map(names).collect()
    }
}

impl For {
    /// The names in the expressions that are evaluated for each item, including the loop's own variables.
    pub fn inner_names(&self) -> Vec<&str> {
        self.key.iter().chain([&self.value]).chain(&self.condition).flat_map(Expression::names).collect()
    }
}

impl Expression {
    pub fn names(&self) -> Vec<&str> {
        fn all(parts: &[Expression]) -> Vec<&str> {
            parts.iter().flat_map(Expression::names).collect()
        }
        match &self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Text(_) => Vec::new(),
            ExprKind::Name(name) => vec![name],
            ExprKind::Template(parts) | ExprKind::List(parts) => all(parts),
            ExprKind::Object(entries) => {
                entries.iter().flat_map(|entry| [&entry.key, &entry.value]).flat_map(Self::names).collect()
            }
            ExprKind::Attribute(inner, _) | ExprKind::Unary(_, inner) => inner.names(),
            ExprKind::Index(parts) | ExprKind::Binary(_, parts) => all(&parts[..]),
            ExprKind::Conditional(parts) => all(&parts[..]),
            ExprKind::Call(call) => match &call.arguments[..] {
                [value, fallback] if call.name == "recover" => {
                    let mut names = value.names();
                    names.extend(fallback.names().into_iter().filter(|name| *name != "error"));
                    names
                }
                arguments => all(arguments),
            },
            ExprKind::For(for_expr) => {
                let is_free = |name: &&str| *name != for_expr.value_name && Some(*name) != for_expr.key_name.as_deref();
                let mut names = for_expr.collection.names();
                names.extend(for_expr.inner_names().into_iter().filter(is_free));
                names
            }
        }
    }
}
