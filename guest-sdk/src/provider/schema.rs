//! The types that a schema can describe.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};

use serde::{Serialize, Serializer};

use super::reader::{Reader, TypeError};
use crate::data::{Data, serialize_data};
use crate::output::Marks;
use crate::{Archive, Asset, Output, Properties, Resource, Value};

/// A type that a Pulumi schema can describe, so that other languages can use it. [Derive](macro@super::Schema) this
/// trait for your own types: it cannot be implemented by hand.
///
/// Booleans, numbers, `String`, [`Asset`], [`Archive`], [`Resource`] and [`Value`] implement it. So do a `Vec`, a map
/// with `String` keys, a `Box`, an `Option` and an [`Output`] of any type that implements it.
///
/// An input that is not inside an `Output` is *plain*: the caller must give a value that is known and not secret.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema, so other languages cannot know it",
    note = "add `#[derive(Schema)]` to your own type, or use `Value` for any value"
)]
pub trait Schema: Serialize + Sized + 'static {
    #[doc(hidden)]
    fn shape() -> Shape;

    #[doc(hidden)]
    fn read(reader: Reader<'_>) -> Result<Self, TypeError>;
}

/// A struct that derives [`Schema`], or `()`, which stands for a struct without fields.
#[diagnostic::on_unimplemented(message = "`{Self}` must be a struct with `#[derive(Schema)]`, or `()`")]
pub trait Object: Schema {
    #[doc(hidden)]
    const DOCS: &[&str];

    #[doc(hidden)]
    fn fields() -> Vec<Field>;
}

#[allow(missing_docs)]
pub enum Shape {
    /// A primitive type, by its name in JSON Schema. Pulumi uses the same names.
    Primitive(&'static str),
    /// One of Pulumi's built-in types, by its name in `pulumi.json`.
    Builtin(&'static str),
    List(Box<Shape>),
    Map(Box<Shape>),
    Optional(Box<Shape>),
    Output(Box<Shape>),
    /// A struct. Its fields are computed on demand, since a type may contain itself.
    Object(Named, fn() -> Vec<Field>),
    Enum(Named, &'static [Case]),
}

#[allow(missing_docs)]
pub struct Named {
    pub id: TypeId,
    pub name: &'static str,
    pub docs: &'static [&'static str],
}

#[allow(missing_docs)]
pub struct Case {
    pub name: &'static str,
    pub value: &'static str,
    pub docs: &'static [&'static str],
}

#[allow(missing_docs)]
pub struct Field {
    pub(crate) key: &'static str,
    pub(crate) docs: &'static [&'static str],
    pub(crate) shape: Shape,
    pub(crate) secret: bool,
    pub(crate) default: Option<Data>,
}

#[allow(missing_docs)]
impl Field {
    pub fn new<T: Schema>(key: &'static str, docs: &'static [&'static str], secret: bool) -> Self {
        Self { key, docs, shape: T::shape(), secret, default: None }
    }

    pub fn or(self, default: impl Serialize) -> Self {
        Self { default: Some(Data::from_input(&default)), ..self }
    }

    /// Whether the field always has a value once its default is filled in, that is, whether its type is not an
    /// `Option`.
    pub(crate) fn is_always_present(&self) -> bool {
        let mut shape = &self.shape;
        while let Shape::Output(inner) = shape {
            shape = inner;
        }
        !matches!(shape, Shape::Optional(_))
    }

    pub(crate) fn must_be_given(&self) -> bool {
        self.default.is_none() && self.is_always_present()
    }
}

/// Sets the description of a part of a schema from the lines of a doc comment.
pub(crate) fn with_description(mut part: Properties, docs: &[&str]) -> Properties {
    let lines: Vec<_> = docs.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let text = lines.join("\n");
    if !text.trim().is_empty() {
        part.set("description", text.trim());
    }
    part
}

/// Serializes a value as a secret, unless the value is null.
pub struct Concealed<'a, T>(pub &'a T);

impl<T: Serialize> Serialize for Concealed<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Data::from_input(self.0) {
            Data::Null => serializer.serialize_none(),
            data => serialize_data(data.marked(&Marks::secret()), serializer),
        }
    }
}

macro_rules! leaves {
    ($($shape:expr => $($type:ty),*;)*) => {$($(
        impl Schema for $type {
            fn shape() -> Shape {
                $shape
            }

            fn read(reader: Reader<'_>) -> Result<Self, TypeError> {
                reader.leaf()
            }
        }
    )*)*};
}

leaves! {
    Shape::Primitive("boolean") => bool;
    Shape::Primitive("integer") => i8, i16, i32, i64, isize, u8, u16, u32, u64, usize;
    Shape::Primitive("number") => f32, f64;
    Shape::Primitive("string") => String;
    Shape::Builtin("Asset") => Asset;
    Shape::Builtin("Archive") => Archive;
    Shape::Builtin("Any") => Value, Resource;
}

macro_rules! containers {
    ($($type:ty: $shape:expr, $read:expr;)*) => {$(
        impl<T: Schema> Schema for $type {
            fn shape() -> Shape {
                $shape(Box::new(T::shape()))
            }

            fn read(reader: Reader<'_>) -> Result<Self, TypeError> {
                $read(reader)
            }
        }
    )*};
}

containers! {
    Vec<T>: Shape::List, Reader::items;
    BTreeMap<String, T>: Shape::Map, Reader::entries;
    HashMap<String, T>: Shape::Map, Reader::entries;
    Option<T>: Shape::Optional, Reader::optional;
    Output<T>: Shape::Output, Reader::output;
}

impl<T: Schema> Schema for Box<T> {
    fn shape() -> Shape {
        T::shape()
    }

    fn read(reader: Reader<'_>) -> Result<Self, TypeError> {
        T::read(reader).map(Box::new)
    }
}

impl Schema for () {
    fn shape() -> Shape {
        Shape::Builtin("Any")
    }

    fn read(reader: Reader<'_>) -> Result<Self, TypeError> {
        reader.object::<()>().map(drop)
    }
}

impl Object for () {
    const DOCS: &[&str] = &[];

    fn fields() -> Vec<Field> {
        Vec::new()
    }
}
