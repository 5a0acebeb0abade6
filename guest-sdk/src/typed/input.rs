//! The values that a typed setter accepts.
//!
//! Each type that can be passed to a setter has one impl of `IntoInput`, and each input type lists the types that it
//! accepts through `Accepts`. Unions and `Value` therefore need no overlapping impls, and no type has to be inferred.

use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;

use serde::{Serialize, Serializer};

use crate::data::{Data, serialize_data};
use crate::{Archive, Asset, ByteString, Known, Output, Properties, Resource, Value};

/// A value that can be passed for an input of type `T`.
///
/// This may be a plain value, an output, a reference to either, an `Option` of either, or lists and maps of those at
/// any depth. A list is a `Vec`, an array, a slice or [`list!`](crate::list). A map is a `BTreeMap`, a `HashMap` or
/// [`map!`](crate::map).
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be given for an input of type `{T}`",
    label = "this has the wrong type",
    note = "`interpolate!` makes a text of an output, and `map` converts one in any other way",
    note = "`Input::untyped(..)` passes a value that the schema does not foresee"
)]
pub trait IntoInput<T> {
    /// Converts this value to an [`Input`], which hides the value's original type.
    fn to_input(&self) -> Input<T>;
}

/// An input of type `T`, made from any value that a setter for `T` accepts. Use it where the arms of an `if` or a
/// `match` would otherwise have different types.
///
/// ```no_run
/// # use wardian::prelude::*;
/// fn image(tag: Option<Output<String>>) -> Input<String> {
///     match tag {
///         Some(tag) => Input::new(interpolate!("nginx:{tag}")),
///         None => Input::new("nginx"),
///     }
/// }
/// ```
pub struct Input<T>(pub(super) Data, PhantomData<fn() -> T>);

impl<T> Input<T> {
    /// Creates an input from any value that a setter for `T` accepts.
    pub fn new(value: impl IntoInput<T>) -> Self {
        value.to_input()
    }

    /// Creates an input from any value, without a type check. Use this where a provider accepts more than its schema
    /// says.
    pub fn untyped(value: impl Serialize) -> Self {
        Self::of(Data::from_input(&value))
    }

    pub(super) fn of(data: Data) -> Self {
        Self(data, PhantomData)
    }
}

impl<T> Clone for Input<T> {
    fn clone(&self) -> Self {
        Self::of(self.0.clone())
    }
}

impl<T> Serialize for Input<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_data(self.0.clone(), serializer)
    }
}

impl<T> IntoInput<T> for Input<T> {
    fn to_input(&self) -> Input<T> {
        self.clone()
    }
}

/// Builds a list for a typed setter. The items may have different types, and the list may be empty.
///
/// ```no_run
/// # use wardian::prelude::*;
/// # let host = Output::new("db".to_owned());
/// let arguments: Input<Vec<String>> = list!["--host", host];
/// ```
#[macro_export]
macro_rules! list {
    ($($item:expr),* $(,)?) => {
        $crate::typed::Input::__list(::std::vec![$($crate::typed::Input::new(&$item)),*])
    };
}

/// Builds a map for a typed setter. The values may have different types.
///
/// ```no_run
/// # use wardian::prelude::*;
/// # use std::collections::BTreeMap;
/// # let id = Output::new("f00d".to_owned());
/// let labels: Input<BTreeMap<String, String>> = map! { "app" => "web", "id" => id };
/// ```
#[macro_export]
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::typed::Input::__map(::std::vec![
            $((::std::string::String::from($key), $crate::typed::Input::new(&$value))),*
        ])
    };
}

#[doc(hidden)]
impl<T> Input<T> {
    pub fn __list(items: Vec<Input<T::Item>>) -> Self
    where
        T: AcceptsList,
    {
        Self::of(Data::List(items.into_iter().map(|item| item.0).collect()))
    }

    pub fn __map(entries: Vec<(String, Input<T::Item>)>) -> Self
    where
        T: AcceptsMap,
    {
        entries_of(entries.iter().map(|(key, value)| (key, value)))
    }
}

/// An input of this type can be given a `V`.
#[diagnostic::on_unimplemented(
    message = "a `{V}` cannot be given for an input of type `{Self}`",
    label = "this has the wrong type",
    note = "`interpolate!` makes a text of an output, and `map` converts one in any other way",
    note = "`Input::untyped(..)` passes a value that the schema does not foresee"
)]
pub trait Accepts<V> {}

/// An input of this type can be given a list.
#[diagnostic::on_unimplemented(
    message = "a list cannot be given for an input of type `{Self}`",
    label = "this is a list"
)]
pub trait AcceptsList {
    /// The type of the list's items.
    type Item;
}

/// An input of this type can be given a map.
#[diagnostic::on_unimplemented(
    message = "a map cannot be given for an input of type `{Self}`",
    label = "this is a map"
)]
pub trait AcceptsMap {
    /// The type of the map's values.
    type Item;
}

/// A value that is not an output. A component requires this of an input whose value it needs before it can start.
///
/// Use this trait as a bound in a helper that passes a value on to such an input. Only this crate and generated code
/// implement it.
#[diagnostic::on_unimplemented(
    message = "this input takes a plain value, and `{Self}` is an output",
    label = "the schema marks this input as plain",
    note = "declare the resource inside `then`, where the value is known"
)]
pub trait Plain {}

impl<V> Accepts<V> for Value {}
impl Accepts<i64> for f64 {}

impl AcceptsList for Value {
    type Item = Value;
}

impl AcceptsMap for Value {
    type Item = Value;
}

impl<T> AcceptsList for Vec<T> {
    type Item = T;
}

impl<T> AcceptsMap for BTreeMap<String, T> {
    type Item = T;
}

macro_rules! leaves {
    ($($type:ty: $($given:ty),*;)*) => {$(
        impl Accepts<$type> for $type {}
        leaves!(@given $type: $($given),*);
    )*};
    (@given $type:ty: $($given:ty),*) => {$(
        impl<T: Accepts<$type>> IntoInput<T> for $given {
            fn to_input(&self) -> Input<T> {
                Input::untyped(self)
            }
        }

        impl Plain for $given {}
    )*};
}

leaves! {
    bool: bool;
    i64: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize;
    f64: f32, f64;
    String: str, String, std::borrow::Cow<'_, str>, ByteString;
    Asset: Asset;
    Archive: Archive;
    Resource: Resource, crate::Component, crate::Stash, crate::StackReference;
}
leaves!(@given Value: Value);

impl<T: AcceptsMap<Item = Value>> IntoInput<T> for Properties {
    fn to_input(&self) -> Input<T> {
        Input::of(Data::Map(self.clone()))
    }
}

impl<T, V: IntoInput<T> + ?Sized> IntoInput<T> for &V {
    fn to_input(&self) -> Input<T> {
        V::to_input(self)
    }
}

impl<T, V: IntoInput<T>> IntoInput<T> for Option<V> {
    fn to_input(&self) -> Input<T> {
        self.as_ref().map_or(Input::of(Data::Null), V::to_input)
    }
}

impl<T, V: IntoInput<T> + Serialize + 'static> IntoInput<T> for Output<V> {
    fn to_input(&self) -> Input<T> {
        Input::untyped(self)
    }
}

impl<T, V: IntoInput<T> + Serialize + Clone + 'static> IntoInput<T> for Known<V> {
    fn to_input(&self) -> Input<T> {
        Output::<V>::from(self.clone()).to_input()
    }
}

fn entries_of<'a, T: AcceptsMap>(
    entries: impl Iterator<Item = (&'a (impl AsRef<str> + 'a), &'a (impl IntoInput<T::Item> + 'a))>,
) -> Input<T> {
    let entries = entries.map(|(key, value)| (key.as_ref().to_owned(), value.to_input().0));
    Input::of(Data::Map(Properties(entries.collect())))
}

macro_rules! lists {
    ($($list:ty $(, $length:ident)?;)*) => {$(
        impl<T: AcceptsList, V: IntoInput<T::Item> $(, const $length: usize)?> IntoInput<T> for $list {
            fn to_input(&self) -> Input<T> {
                Input::of(Data::List(self.iter().map(|item| item.to_input().0).collect()))
            }
        }

        impl<V $(, const $length: usize)?> Plain for $list {}
    )*};
}

lists! {
    Vec<V>;
    [V];
    [V; N], N;
}

impl<T: AcceptsMap, K: AsRef<str>, V: IntoInput<T::Item>> IntoInput<T> for BTreeMap<K, V> {
    fn to_input(&self) -> Input<T> {
        entries_of(self.iter())
    }
}

impl<T: AcceptsMap, K: AsRef<str>, V: IntoInput<T::Item>, S> IntoInput<T> for HashMap<K, V, S> {
    fn to_input(&self) -> Input<T> {
        entries_of(self.iter())
    }
}

impl<V: Plain + ?Sized> Plain for &V {}
impl<V: Plain> Plain for Option<V> {}
impl<K, V> Plain for BTreeMap<K, V> {}
impl<K, V, S> Plain for HashMap<K, V, S> {}
impl<T> Plain for Input<T> {}
impl Plain for Properties {}
