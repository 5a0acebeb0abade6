//! Outputs whose fields and items can be reached without a closure.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::part::Part;
use super::{Collection, Input, IntoInput};
use crate::executor::Site;
use crate::output::AsOutput;
use crate::{Output, Resolved, Result};

/// An output that holds an object of a provider's schema, or a list or a map of such objects.
///
/// It has a method for each field, as in `service.spec().ports().at(0).port()`. A field is unknown or secret only if
/// the field itself is, or if an enclosing value is unknown or secret as a whole. If an object is absent, so are its
/// fields.
///
/// You can pass, await and combine a `Structured` like an [`Output`], and [`output`](Self::output) returns the `Output`
/// itself.
pub struct Structured<T: Shape> {
    part: Part,
    fields: T::Fields,
    /// The output for the whole value. It is created on first use, since most `Structured` values are only used to
    /// reach a field.
    whole: Rc<OnceCell<Output<T>>>,
    site: Site,
}

/// A type that a [`Structured`] output can hold. Only generated code implements this trait.
pub trait Shape: Clone + Serialize + DeserializeOwned + 'static {
    /// The type that has a method for each field.
    type Fields: Clone;

    #[doc(hidden)]
    fn fields(part: &Part) -> Self::Fields;
}

impl<T: Shape> Shape for Option<T> {
    type Fields = T::Fields;

    fn fields(part: &Part) -> T::Fields {
        T::fields(part)
    }
}

impl<T: Shape> Shape for Vec<T> {
    type Fields = ();

    fn fields(_: &Part) {}
}

impl<T: Shape> Shape for BTreeMap<String, T> {
    type Fields = ();

    fn fields(_: &Part) {}
}

impl<T: Shape> Structured<T> {
    #[track_caller]
    pub(super) fn new(part: Part) -> Self {
        Self { fields: T::fields(&part), part, whole: Rc::default(), site: Site::caller() }
    }

    /// The whole value as an [`Output`], which is unknown if any part is unknown, and secret if any part is secret.
    pub fn output(&self) -> Output<T> {
        self.whole.get_or_init(|| self.part.clone().output_at(self.site)).clone()
    }

    /// The item of a list at an index, or the value of a map at a key. The result holds `None` if there is no such
    /// item, and reading a required field of it then fails the run.
    #[track_caller]
    pub fn at<Key>(&self, key: Key) -> Structured<Option<T::Item>>
    where
        T: Collection<Key, Item: Shape>,
    {
        Structured::new(T::part(&self.part, key))
    }

    /// Calls [`Output::map`] on the whole value.
    #[track_caller]
    pub fn map<U: 'static>(&self, compute: impl FnOnce(T) -> U + 'static) -> Output<U> {
        self.output().map(compute)
    }

    /// Calls [`Output::try_map`] on the whole value.
    #[track_caller]
    pub fn try_map<U: 'static>(&self, compute: impl FnOnce(T) -> Result<U> + 'static) -> Output<U> {
        self.output().try_map(compute)
    }

    /// Calls [`Output::then`] on the whole value.
    #[track_caller]
    pub fn then<U: 'static>(&self, body: impl FnOnce(T) -> Result<U> + 'static) -> Output<U> {
        self.output().then(body)
    }
}

impl<T: Shape> Deref for Structured<T> {
    type Target = T::Fields;

    fn deref(&self) -> &T::Fields {
        &self.fields
    }
}

impl<T: Shape> Clone for Structured<T> {
    fn clone(&self) -> Self {
        Self { part: self.part.clone(), fields: self.fields.clone(), whole: self.whole.clone(), site: self.site }
    }
}

impl<T: Shape> fmt::Debug for Structured<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(crate::data::placeholder())
    }
}

impl<T: Shape> Serialize for Structured<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.output().serialize(serializer)
    }
}

impl<T, V: Shape + IntoInput<T>> IntoInput<T> for Structured<V> {
    fn to_input(&self) -> Input<T> {
        Input::untyped(self)
    }
}

impl<T: Shape> AsOutput for Structured<T> {
    type Value = T;

    fn as_output(&self) -> Output<T> {
        self.output()
    }
}

impl<T: Shape> From<Structured<T>> for Output<T> {
    fn from(structured: Structured<T>) -> Self {
        structured.output()
    }
}

impl<T: Shape> IntoFuture for Structured<T> {
    type Output = Resolved<T>;
    type IntoFuture = <Output<T> as IntoFuture>::IntoFuture;

    #[track_caller]
    fn into_future(self) -> Self::IntoFuture {
        self.output().into_future()
    }
}

impl<T: Shape> IntoFuture for &Structured<T> {
    type Output = Resolved<T>;
    type IntoFuture = <Output<T> as IntoFuture>::IntoFuture;

    #[track_caller]
    fn into_future(self) -> Self::IntoFuture {
        self.output().into_future()
    }
}
