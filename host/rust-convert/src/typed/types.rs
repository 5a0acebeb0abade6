//! The Rust types of converted expressions.

use std::rc::Rc;

use wardian_rust_codegen::schema::ItemKind;

use crate::packages::ItemRef;
use crate::rust::Variable;

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A `Value` that is known to be null, and so can become any `None`.
    Null,
    /// The items of an empty list or map, which are `Value`s until they are needed as something else.
    Unconstrained,
    Bool,
    Integer,
    /// A length or an index.
    Usize,
    Number,
    /// A `&'static str`.
    Str,
    String,
    Value,
    Asset,
    Archive,
    AssetOrArchive,
    List(Rc<Type>),
    /// Its keys are `Str` or `String`.
    Map(Rc<Type>, Rc<Type>),
    Option(Rc<Type>),
    Output(Rc<Type>),
    Structured(Rc<Type>),
    Item(ItemRef),
    Record(Rc<Record>),
    Module(Rc<ComponentModule>),
    Builtin(Builtin),
    /// A value that can only be used as an input, such as a builder. Two opaque values with the same label have the
    /// same Rust type.
    Opaque {
        label: Option<String>,
        holds_outputs: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Builtin {
    Resource,
    Component,
    Stash,
    StackReference,
    Hook,
    ErrorHook,
    HookEvent,
    Properties,
}

/// A struct that is written for an object whose fields differ in type.
pub struct Record {
    pub path: String,
    pub fields: Vec<Field>,
    pub holds_outputs: bool,
    pub is_deserializable: bool,
    pub depth: usize,
}

#[derive(Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub rust_name: String,
    pub ty: Type,
}

/// A component's folder, which has become a module with a struct.
pub struct ComponentModule {
    pub path: String,
    pub arguments_path: String,
    pub inputs: Vec<ComponentInput>,
    pub outputs: Vec<Field>,
    pub needs_stack: bool,
}

pub struct ComponentInput {
    /// Its type is that of the plain value, in an `Option` if the input may be left out.
    pub field: Field,
    pub is_output: bool,
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl PartialEq for ComponentModule {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl Type {
    pub fn list(self) -> Self {
        Self::List(self.into())
    }

    pub fn map(self) -> Self {
        Self::Map(Self::String.into(), self.into())
    }

    pub fn optional(self) -> Self {
        if matches!(self, Self::Option(_)) { self } else { Self::Option(self.into()) }
    }

    pub fn output(self) -> Self {
        Self::Output(self.without_output().clone().into())
    }

    pub fn opaque(holds_outputs: bool) -> Self {
        Self::Opaque { label: None, holds_outputs }
    }

    pub fn variable(&self, name: &str) -> Variable {
        Variable::new(name, self.is_copy(), false)
    }

    /// The type inside an `Output` or a `Structured`. Any other type is returned as it is.
    pub fn without_output(&self) -> &Self {
        if let Self::Output(inner) | Self::Structured(inner) = self { inner } else { self }
    }

    /// The type inside all enclosing outputs and `Option`s.
    pub fn unwrapped(&self) -> &Self {
        match self {
            Self::Output(inner) | Self::Structured(inner) | Self::Option(inner) => inner.unwrapped(),
            _ => self,
        }
    }

    pub fn inner(&self) -> Option<&Self> {
        match self {
            Self::List(inner)
            | Self::Map(_, inner)
            | Self::Option(inner)
            | Self::Output(inner)
            | Self::Structured(inner) => Some(inner),
            _ => None,
        }
    }

    /// The same lists, maps, `Option`s and `Output`s, with `replace` applied to the innermost type and to maps' keys.
    pub fn map_innermost(&self, replace: &impl Fn(&Self) -> Self) -> Self {
        match self {
            Self::List(item) => item.map_innermost(replace).list(),
            Self::Map(key, item) => Self::Map(replace(key).into(), item.map_innermost(replace).into()),
            Self::Option(inner) => inner.map_innermost(replace).optional(),
            Self::Output(inner) => inner.map_innermost(replace).output(),
            _ => replace(self),
        }
    }

    pub fn kind(&self) -> Option<&ItemKind> {
        if let Self::Item(item) = self { Some(item.kind()) } else { None }
    }

    pub fn is_output(&self) -> bool {
        matches!(self, Self::Output(_) | Self::Structured(_))
    }

    pub fn is_copy(&self) -> bool {
        matches!(self, Self::Option(inner) if inner.is_copy()) || self.is_primitive() && *self != Self::String
    }

    pub fn is_primitive(&self) -> bool {
        *self == Self::Bool || self.is_numeric() || self.is_text()
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self, Self::Integer | Self::Usize | Self::Number)
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Str | Self::String)
    }

    pub fn is_value(&self) -> bool {
        matches!(self, Self::Value | Self::Null | Self::Unconstrained)
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(..))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Record(_)) || matches!(self.kind(), Some(ItemKind::Object(_) | ItemKind::Function(_)))
    }

    pub fn is_resource(&self) -> bool {
        use Builtin::*;
        matches!(self, Self::Module(_) | Self::Builtin(Resource | Component | Stash | StackReference))
            || matches!(self.kind(), Some(ItemKind::Resource(_)))
    }

    /// Whether it is a resource whose `range` is a boolean, which counts as a list of one or none.
    pub fn is_optional_resource(&self) -> bool {
        matches!(self, Self::Option(inner) if inner.is_resource())
    }

    pub fn holds_outputs(&self) -> bool {
        match self {
            Self::Output(_) | Self::Structured(_) | Self::Builtin(Builtin::Properties) => true,
            Self::Record(record) => record.holds_outputs,
            Self::Opaque { holds_outputs, .. } => *holds_outputs,
            _ => self.inner().is_some_and(Self::holds_outputs),
        }
    }

    /// Whether it implements `DeserializeOwned`.
    pub fn is_deserializable(&self) -> bool {
        match self {
            Self::Record(record) => record.is_deserializable,
            Self::Map(key, item) => key.is_deserializable() && item.is_deserializable(),
            Self::List(item) | Self::Option(item) => item.is_deserializable(),
            Self::Builtin(builtin) => *builtin == Builtin::Resource,
            _ => !matches!(
                self,
                Self::Str | Self::Output(_) | Self::Structured(_) | Self::Module(_) | Self::Opaque { .. }
            ),
        }
    }

    /// Whether two values of this type are sure to have the same Rust type.
    pub fn is_concrete(&self) -> bool {
        !matches!(self, Self::Opaque { label: None, .. }) && self.inner().is_none_or(Self::is_concrete)
    }

    pub fn depth(&self) -> usize {
        if let Self::Record(record) = self { record.depth } else { self.inner().map_or(0, |it| it.depth() + 1) }
    }
}
