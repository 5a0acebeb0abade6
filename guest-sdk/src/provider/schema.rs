//! The types that a schema can describe.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};

use serde::{Serialize, Serializer};

use super::reader::{Misfit, Reader};
use crate::data::{Data, smuggle};
use crate::output::Marks;
use crate::{Archive, Asset, Output, Properties, Resource, Value};

/// A type that other languages can know. [Derive](macro@super::Schema) it for your own: it cannot be written by hand.
///
/// Booleans, numbers, `String`, [`Asset`], [`Archive`], [`Resource`] and [`Value`] have it, and so do a `Vec`, a map
/// with `String` keys, a `Box`, an `Option` and an [`Output`] of any type that has it.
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
    fn read(reader: Reader<'_>) -> Result<Self, Misfit>;
}

/// A struct that derives [`Schema`], or `()` for one without fields.
#[diagnostic::on_unimplemented(message = "`{Self}` must be a struct with `#[derive(Schema)]`, or `()`")]
pub trait Object: Schema {
    #[doc(hidden)]
    const DOCS: &[&str];

    #[doc(hidden)]
    fn fields() -> Vec<Field>;
}

#[allow(missing_docs)]
pub enum Shape {
    /// Under its name in JSON Schema, which is Pulumi's too.
    Primitive(&'static str),
    /// Under its name in `pulumi.json`.
    Builtin(&'static str),
    List(Box<Shape>),
    Map(Box<Shape>),
    Optional(Box<Shape>),
    Output(Box<Shape>),
    /// Its fields are made when they are asked for, since a type may contain itself.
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

    /// Whether every value has it, once its default is filled in.
    pub(crate) fn is_always_there(&self) -> bool {
        let mut shape = &self.shape;
        while let Shape::Output(inner) = shape {
            shape = inner;
        }
        !matches!(shape, Shape::Optional(_))
    }

    pub(crate) fn must_be_given(&self) -> bool {
        self.default.is_none() && self.is_always_there()
    }
}

/// Adds a doc comment to a part of a schema.
pub(crate) fn described(mut part: Properties, docs: &[&str]) -> Properties {
    let lines: Vec<_> = docs.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let text = lines.join("\n");
    if !text.trim().is_empty() {
        part.set("description", text.trim());
    }
    part
}

/// Serializes as a secret, unless it is absent.
pub struct Concealed<'a, T>(pub &'a T);

impl<T: Serialize> Serialize for Concealed<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Data::from_input(self.0) {
            Data::Null => serializer.serialize_none(),
            data => smuggle(data.marked(&Marks::secret()), serializer),
        }
    }
}

macro_rules! leaves {
    ($($shape:expr => $($type:ty),*;)*) => {$($(
        impl Schema for $type {
            fn shape() -> Shape {
                $shape
            }

            fn read(reader: Reader<'_>) -> Result<Self, Misfit> {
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

            fn read(reader: Reader<'_>) -> Result<Self, Misfit> {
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

    fn read(reader: Reader<'_>) -> Result<Self, Misfit> {
        T::read(reader).map(Box::new)
    }
}

impl Schema for () {
    fn shape() -> Shape {
        Shape::Builtin("Any")
    }

    fn read(reader: Reader<'_>) -> Result<Self, Misfit> {
        reader.object::<()>().map(drop)
    }
}

impl Object for () {
    const DOCS: &[&str] = &[];

    fn fields() -> Vec<Field> {
        Vec::new()
    }
}
