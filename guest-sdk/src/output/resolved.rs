//! The result of awaiting an output.

use std::fmt;
use std::pin::Pin;

use serde::{Serialize, Serializer};

use super::{Absence, Marks, Output, Settled};
use crate::data::{self, Data};
use crate::executor::{Exposure, Site, with_runtime};
use crate::{Error, Result};

pub(super) type Awaiting<T> = Pin<Box<dyn Future<Output = Resolved<T>>>>;

/// The result of awaiting an [`Output`]. No variant will ever be added, so a `match` needs no wildcard arm.
///
/// A task that gets an unknown cannot do everything that it would do with the value. So awaiting an unknown counts as a
/// skipped [`then`](Output::then), whatever the task does next.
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
    /// The output has a value.
    Known(Known<T>),
    /// The output has no value in this run.
    Unknown(Unknown),
    /// Something that the output depends on has failed. The run fails too, unless the error is
    /// [recovered](Error::recover).
    Failed(Error),
}

impl<T> Resolved<T> {
    /// Returns the known value. If the output is unknown or has failed, returns an error, with which `?` ends the task
    /// as skipped.
    pub fn known(self) -> Result<Known<T>> {
        match self {
            Resolved::Known(known) => Ok(known),
            Resolved::Unknown(Unknown { absence, .. }) => Err(Error::propagated(absence)),
            Resolved::Failed(error) => Err(error),
        }
    }
}

/// An output's value, together with its secrecy and dependencies. It keeps both when you pass it as an input.
#[derive(Clone)]
pub struct Known<T> {
    value: T,
    marks: Marks,
    /// Notes that the task has the bare value. This is a function pointer because it needs `T: 'static`, which is known
    /// where the `Known` is created but not where the value is read.
    expose: fn(&T, &Marks),
}

impl<T> Known<T> {
    /// Returns the bare value. Anything that you compute from the bare value has no dependencies, and is secret only if
    /// it contains the whole text of a secret. Use [`map`](Self::map) to keep the dependencies and the secrecy.
    pub fn value(&self) -> &T {
        (self.expose)(&self.value, &self.marks);
        &self.value
    }

    /// Like [`value`](Self::value), but returns the value itself instead of a reference.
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
        Exposure::note_read(&self.marks);
        Known { value: compute(self.value), marks: self.marks, expose: |_, marks| Exposure::note_read(marks) }
    }
}

impl<T: 'static> From<Known<T>> for Output<T> {
    fn from(Known { value, marks, .. }: Known<T>) -> Self {
        Output::constant(Settled { value: Ok(value), marks })
    }
}

impl<T: Serialize> Serialize for Known<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        data::serialize_data(Data::from_input(&self.value).marked(&self.marks), serializer)
    }
}

impl<T: fmt::Debug> fmt::Debug for Known<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.marks.secret { f.write_str("[secret]") } else { self.value.fmt(f) }
    }
}

/// An output that has no value in this run. It keeps its secrecy and dependencies when you pass it as an input.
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
        data::serialize_data(Data::Absent(self.absence.clone()).marked(&self.marks), serializer)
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
        with_runtime(|runtime| {
            if let Some(task) = runtime.current() {
                task.awaited.push(marks.clone());
            }
        });
        let absence = match value {
            Ok(value) => {
                let expose = |value: &T, marks: &Marks| Exposure::note_extracted(value, marks);
                return Resolved::Known(Known { value, marks, expose });
            }
            Err(absence) => absence,
        };
        // Creating the error also reports an unknown to the host, so it is needed in both cases.
        let error = Error::for_absence(absence.clone(), site);
        match absence {
            Absence::Failed(_) => Resolved::Failed(error),
            Absence::Unknown(_) => Resolved::Unknown(Unknown { absence, marks }),
        }
    })
}
