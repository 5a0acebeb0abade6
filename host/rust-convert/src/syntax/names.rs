//! The names that code refers to and does not bind itself.

use super::{Block, Entry, Expression, For, Form};

/// The options whose names are properties of the resource, and not variables.
const PATHS: [&str; 4] = ["additionalSecretOutputs", "hideDiffs", "ignoreChanges", "replaceOnChanges"];

impl Entry {
    pub fn lists_paths(&self) -> bool {
        PATHS.contains(&self.name())
    }
}

impl Block {
    /// The names in one of its attributes.
    pub(super) fn names_in<'a>(&self, attribute: &'a Entry) -> Vec<&'a str> {
        let own = if self.kind == "hook" { Some("args") } else { self.range().map(|_| "range") };
        attribute.value.names().into_iter().filter(|name| Some(*name) != own).collect()
    }

    pub(super) fn names_in_options(&self) -> Vec<&str> {
        let names = |option| if Entry::name(option) == "range" { option.value.names() } else { self.names_in(option) };
        self.options().filter(|option| !option.lists_paths()).flat_map(names).collect()
    }
}

impl For {
    /// The names in what is evaluated for each item, its own included.
    pub fn inner_names(&self) -> Vec<&str> {
        self.key.iter().chain([&self.value]).chain(&self.condition).flat_map(Expression::names).collect()
    }
}

impl Expression {
    pub fn names(&self) -> Vec<&str> {
        fn all(parts: &[Expression]) -> Vec<&str> {
            parts.iter().flat_map(Expression::names).collect()
        }
        match &self.form {
            Form::Null | Form::Bool(_) | Form::Number(_) | Form::Text(_) => Vec::new(),
            Form::Name(name) => vec![name],
            Form::Template(parts) | Form::List(parts) => all(parts),
            Form::Object(entries) => entries.iter().flat_map(|it| [&it.key, &it.value]).flat_map(Self::names).collect(),
            Form::Attribute(inner, _) | Form::Unary(_, inner) => inner.names(),
            Form::Index(parts) | Form::Binary(_, parts) => all(&parts[..]),
            Form::Conditional(parts) => all(&parts[..]),
            Form::Call(call) => match &call.arguments[..] {
                [value, fallback] if call.name == "recover" => {
                    value.names().into_iter().chain(fallback.names().into_iter().filter(|it| *it != "error")).collect()
                }
                arguments => all(arguments),
            },
            Form::For(each) => {
                let is_free = |name: &&str| *name != each.value_name && Some(*name) != each.key_name.as_deref();
                each.collection.names().into_iter().chain(each.inner_names().into_iter().filter(is_free)).collect()
            }
        }
    }
}
