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

/// An output that holds an object of a provider's schema, or a list or a map of them.
///
/// It has a method for each field, as in `service.spec().ports().at(0).port()`. A field is unknown or secret only if
/// it is so itself, or lies in something that is wholly so. A field of an absent object is absent.
///
/// It can be passed, awaited and combined like an [`Output`], and [`output`](Self::output) gives the `Output` itself.
pub struct Structured<T: Shape> {
    part: Part,
    fields: T::Fields,
    /// Made when it is first asked for, since most of these are only a step on the way to a field.
    whole: Rc<OnceCell<Output<T>>>,
    site: Site,
}

/// A type that a [`Structured`] output can hold. Only generated code implements this.
pub trait Shape: Clone + Serialize + DeserializeOwned + 'static {
    /// What has a method for each field.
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

    /// The whole of it, which is unknown if any part is, and secret if any part is.
    pub fn output(&self) -> Output<T> {
        self.whole.get_or_init(|| self.part.clone().output_at(self.site)).clone()
    }

    /// The item of a list at an index, or of a map at a key, which may be absent.
    #[track_caller]
    pub fn at<Key>(&self, key: Key) -> Structured<Option<T::Item>>
    where
        T: Collection<Key, Item: Shape>,
    {
        Structured::new(T::part(&self.part, key))
    }

    /// As [`Output::map`], on the whole of it.
    #[track_caller]
    pub fn map<U: 'static>(&self, compute: impl FnOnce(T) -> U + 'static) -> Output<U> {
        self.output().map(compute)
    }

    /// As [`Output::try_map`], on the whole of it.
    #[track_caller]
    pub fn try_map<U: 'static>(&self, compute: impl FnOnce(T) -> Result<U> + 'static) -> Output<U> {
        self.output().try_map(compute)
    }

    /// As [`Output::then`], on the whole of it.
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
