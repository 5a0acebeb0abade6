//! What awaiting an output gives.

use std::fmt;
use std::pin::Pin;

use serde::{Serialize, Serializer};

use super::{Absence, Marks, Output, Settled};
use crate::data::{self, Data};
use crate::executor::{Exposure, Site, with};
use crate::{Error, Result};

pub(super) type Awaiting<T> = Pin<Box<dyn Future<Output = Resolved<T>>>>;

/// How an output turned out. There will be no other case, so a `match` needs no wildcard.
///
/// A task that is given an unknown cannot do all that it would have. So that counts as a skipped
/// [`then`](Output::then), whatever the task does next.
///
/// ```no_run
/// # use wardian::prelude::*;
/// async fn announce(address: Output<String>) -> Result<()> {
///     let address = address.await.known()?;
///     log::info(address.value());
///     Ok(())
/// }
/// ```
#[derive(Debug)]
#[must_use = "the output may be unknown, or have failed"]
pub enum Resolved<T> {
    /// It has a value.
    Known(Known<T>),
    /// It has none in this run.
    Unknown(Unknown),
    /// What it came from has failed. The run fails too, unless the error is [recovered](Error::recover).
    Failed(Error),
}

impl<T> Resolved<T> {
    /// The value, or an error with which `?` ends the task as skipped.
    pub fn known(self) -> Result<Known<T>> {
        match self {
            Resolved::Known(known) => Ok(known),
            Resolved::Unknown(Unknown { absence, .. }) => Err(Error::passing(absence)),
            Resolved::Failed(error) => Err(error),
        }
    }
}

/// An output's value, together with its secrecy and dependencies. As an input, it keeps both.
#[derive(Clone)]
pub struct Known<T> {
    value: T,
    marks: Marks,
    /// Notes that the task has the bare value. It is chosen where the type is known to be `'static`.
    expose: fn(&T, &Marks),
}

impl<T> Known<T> {
    /// The bare value. What is made from it has no dependencies, and is secret only if it holds a secret's whole text.
    /// [`map`](Self::map) keeps both.
    pub fn value(&self) -> &T {
        (self.expose)(&self.value, &self.marks);
        &self.value
    }

    /// Like [`value`](Self::value), but owned.
    pub fn into_value(self) -> T {
        (self.expose)(&self.value, &self.marks);
        self.value
    }

    /// Whether the value is secret.
    pub fn is_secret(&self) -> bool {
        self.marks.secret
    }

    /// Computes a new value with the same secrecy and dependencies.
    pub fn map<U>(self, compute: impl FnOnce(T) -> U) -> Known<U> {
        Exposure::read(&self.marks);
        Known { value: compute(self.value), marks: self.marks, expose: |_, marks| Exposure::read(marks) }
    }
}

impl<T: 'static> From<Known<T>> for Output<T> {
    fn from(Known { value, marks, .. }: Known<T>) -> Self {
        Output::constant(Settled { value: Ok(value), marks })
    }
}

impl<T: Serialize> Serialize for Known<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        data::smuggle(Data::from_input(&self.value).marked(&self.marks), serializer)
    }
}

impl<T: fmt::Debug> fmt::Debug for Known<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.marks.secret { f.write_str("[secret]") } else { self.value.fmt(f) }
    }
}

/// An output that has no value in this run. As an input, it keeps its secrecy and dependencies.
#[derive(Clone)]
pub struct Unknown {
    absence: Absence,
    marks: Marks,
}

impl Unknown {
    /// Whether the value will be secret.
    pub fn is_secret(&self) -> bool {
        self.marks.secret
    }
}

impl Serialize for Unknown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        data::smuggle(Data::Absent(self.absence.clone()).marked(&self.marks), serializer)
    }
}

impl fmt::Debug for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[unknown]")
    }
}

pub(super) fn awaiting<T: Clone + 'static>(output: Output<T>, site: Site) -> Awaiting<T> {
    Box::pin(async move {
        let Settled { value, marks } = output.settled("", site).await;
        with(|runtime| runtime.current().map(|task| task.awaited.push(marks.clone())));
        match value.map_err(|absence| (Error::cut_off(absence.clone(), site), absence)) {
            Ok(value) => Resolved::Known(Known { value, marks, expose: |value, marks| Exposure::take(value, marks) }),
            Err((error, Absence::Failed(_))) => Resolved::Failed(error),
            Err((_, absence)) => Resolved::Unknown(Unknown { absence, marks }),
        }
    })
}
