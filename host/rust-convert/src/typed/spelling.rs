//! Types in words, for code and for messages.

use wardian_rust_codegen::schema::Kind;

use super::{Builtin, Type};
use crate::rust::path;

impl Type {
    /// As Rust writes it.
    pub fn spelled(&self) -> String {
        match self {
            Self::Null | Self::Nothing | Self::Value => "Value".into(),
            Self::Bool => "bool".into(),
            Self::Integer => "i64".into(),
            Self::Size => "usize".into(),
            Self::Number => "f64".into(),
            Self::Str => "&'static str".into(),
            Self::String => "String".into(),
            Self::Asset => path("wardian::Asset"),
            Self::Archive => path("wardian::Archive"),
            Self::AssetOrArchive => path("wardian::typed::AssetOrArchive"),
            Self::List(item) => format!("Vec<{}>", item.spelled()),
            Self::Map(key, item) => format!("{}<{}, {}>", map_path(), key.spelled(), item.spelled()),
            Self::Option(inner) => format!("Option<{}>", inner.spelled()),
            Self::Output(inner) => format!("Output<{}>", inner.spelled()),
            Self::Structured(inner) => format!("{}<{}>", path("wardian::typed::Structured"), inner.spelled()),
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

    /// As a message calls it, in PCL's terms.
    pub fn spoken(&self) -> &'static str {
        match self.core() {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Integer | Self::Size => "an integer",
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
            other if matches!(other.kind(), Some(Kind::Enum(_))) => "an enum",
            _ => "a value",
        }
    }
}

pub fn map_path() -> String {
    path("std::collections::BTreeMap")
}
