//! Types in words, for code and for messages.

use wardian_rust_codegen::schema::ItemKind;

use super::{Builtin, Type};
use crate::rust::path;

impl Type {
    /// The type in Rust's syntax.
    pub fn to_rust(&self) -> String {
        match self {
            Self::Null | Self::Unconstrained | Self::Value => "Value".into(),
            Self::Bool => "bool".into(),
            Self::Integer => "i64".into(),
            Self::Usize => "usize".into(),
            Self::Number => "f64".into(),
            Self::Str => "&'static str".into(),
            Self::String => "String".into(),
            Self::Asset => path("wardian::Asset"),
            Self::Archive => path("wardian::Archive"),
            Self::AssetOrArchive => path("wardian::typed::AssetOrArchive"),
            Self::List(item) => format!("Vec<{}>", item.to_rust()),
            Self::Map(key, item) => format!("{}<{}, {}>", map_path(), key.to_rust(), item.to_rust()),
            Self::Option(inner) => format!("Option<{}>", inner.to_rust()),
            Self::Output(inner) => format!("Output<{}>", inner.to_rust()),
            Self::Structured(inner) => format!("{}<{}>", path("wardian::typed::Structured"), inner.to_rust()),
            Self::Item(item) => item.type_path(),
            Self::Record(record) => path(&record.path),
            Self::Module(module) => path(&module.path),
            Self::Builtin(Builtin::Resource) => "Resource".into(),
            Self::Builtin(Builtin::Component) => "Component".into(),
            Self::Builtin(Builtin::Stash) => "Stash".into(),
            Self::Builtin(Builtin::StackReference) => "StackReference".into(),
            Self::Builtin(Builtin::Hook) => path("wardian::Hook"),
            Self::Builtin(Builtin::ErrorHook) => path("wardian::ErrorHook"),
            Self::Builtin(Builtin::HookEvent) => path("wardian::HookEvent"),
            Self::Builtin(Builtin::Properties) => path("wardian::Properties"),
            Self::Opaque { .. } => "_".into(),
        }
    }

    /// The type as a message describes it, in PCL's terms.
    pub fn describe(&self) -> &'static str {
        match self.unwrapped() {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Integer | Self::Usize => "an integer",
            Self::Number => "a number",
            Self::Str | Self::String => "a string",
            Self::Asset | Self::AssetOrArchive => "an asset",
            Self::Archive => "an archive",
            Self::List(_) => "a list",
            Self::Map(..) => "a map",
            Self::Builtin(Builtin::Hook) => "a resource hook",
            Self::Builtin(Builtin::ErrorHook) => "an error hook",
            other if other.is_resource() => "a resource",
            other if other.is_object() => "an object",
            other if matches!(other.kind(), Some(ItemKind::Enum(_))) => "an enum",
            _ => "a value",
        }
    }
}

pub fn map_path() -> String {
    path("std::collections::BTreeMap")
}
