//! Outputs: values that the engine provides later.

mod cell;
mod combine;
mod deferred;
mod interpolate;
mod marks;
mod resolved;
mod waiting;

use std::fmt;
use std::rc::Rc;

pub(crate) use cell::{Absence, AnyOutput, Failure, OutputSource, SerializableOutput, Settled};
pub(crate) use combine::AsOutput;
pub use combine::{Combine, combine};
pub use deferred::Setter;
pub use interpolate::{Hole, OutputHole, PlainHole, Template};
pub(crate) use marks::{Ids, Marks};
pub use resolved::{Known, Resolved, Unknown};
use serde::{Serialize, Serializer};
pub(crate) use waiting::{WaitFuture, check_in_needs};

use crate::boundary::host;
use crate::boundary::wit::TaskKind;
use crate::data::{self, Data};
use crate::executor::{self, Activity, Exposure, Site};
use crate::{Error, Result};

/// A value that the engine provides later. In the end it is known, unknown or failed.
///
/// An output is unknown when its resource does not exist yet, as in a preview or with `--target`. An output also
/// records whether it is secret and which resources it depends on, and every output that is computed from it inherits
/// both. Clones share one value, and dropping an output cancels nothing.
///
/// You can pass an output as an input, format it with [`interpolate!`](crate::interpolate), work on its value with
/// [`map`](Self::map) or [`then`](Self::then), or await it to get a [`Resolved`].
///
/// ```no_run
/// # use wardian::prelude::*;
/// let bucket = Resource::custom("aws:s3/bucket:Bucket", "site").create();
/// let domain: Output<String> = bucket.output("bucketDomainName");
/// let url = interpolate!("https://{domain}");
/// let labels = domain.map(|domain| domain.split('.').count());
/// ```
pub struct Output<T>(Rc<cell::OutputCell<T>>);

impl<T: 'static> Output<T> {
    /// Creates an output whose value is known already.
    pub fn new(value: T) -> Self {
        Self::constant(Settled::unmarked(Ok(value)))
    }

    /// Creates a secret output whose value is known already. The value is encrypted in the stack's state, and masked in
    /// logs and reports.
    pub fn secret(value: T) -> Self
    where
        T: Serialize,
    {
        Exposure::note_value_given();
        host().conceal(Data::from_input(&value).into_nodes());
        Self::constant(Settled { value: Ok(value), marks: Marks::secret() })
    }
}

impl<T: Clone + 'static> Output<T> {
    /// Computes a new output from this output's value. If this output is unknown or has failed, `compute` is skipped,
    /// and the new output is unknown or failed too.
    ///
    /// Because it may be skipped, `compute` must not declare resources. Use [`then`](Self::then) to declare them.
    #[doc(alias = "apply")]
    #[track_caller]
    pub fn map<U: 'static>(&self, compute: impl FnOnce(T) -> U + 'static) -> Output<U> {
        self.try_map(|value| Ok(compute(value)))
    }

    /// Like [`map`](Self::map), for a computation that can fail.
    #[track_caller]
    pub fn try_map<U: 'static>(&self, compute: impl FnOnce(T) -> Result<U> + 'static) -> Output<U> {
        self.run_callback(Activity::here(TaskKind::Map), compute)
    }

    /// Runs code that may declare resources, once this value is known.
    ///
    /// If the value is unknown, `body` is skipped, and the engine would delete the resources that `body` declared in
    /// the last update. So a preview warns that it is partial, and an update fails unless the runtime option
    /// `allow-incomplete` is set.
    ///
    /// ```no_run
    /// # use wardian::prelude::*;
    /// # let zones = Output::new(vec!["eu-west-1a".to_owned()]);
    /// zones.then(|zones| {
    ///     for zone in &zones {
    ///         Resource::custom("aws:ec2/subnet:Subnet", zone).input("availabilityZone", zone).create();
    ///     }
    ///     Ok(())
    /// });
    /// ```
    #[track_caller]
    pub fn then<U: 'static>(&self, body: impl FnOnce(T) -> Result<U> + 'static) -> Output<U> {
        self.run_callback(Activity::here(TaskKind::Then), body)
    }

    /// Replaces a failure with the value that `handle` returns. If `handle` succeeds, the failure no longer fails the
    /// run, unless the failure has already prevented a resource from reaching the engine.
    ///
    /// ```no_run
    /// # use wardian::prelude::*;
    /// let latest = wardian::http::get("https://example.com/latest").text();
    /// let version = latest.recover(|_| Ok("1.0.0".to_owned()));
    /// ```
    #[track_caller]
    pub fn recover(&self, handle: impl FnOnce(&Error) -> Result<T> + 'static) -> Output<T> {
        let activity = Activity::here(TaskKind::Map);
        self.derive(activity, move |settled| match &settled.value {
            Err(absence @ Absence::Failed(_)) => {
                let error = Error::propagated(absence.clone());
                let result = handle(&error);
                if result.is_ok() {
                    error.recover();
                }
                Settled::from_user_result(result, settled.marks.clone(), activity)
            }
            _ => settled.clone(),
        })
    }

    /// Returns an output with the same value, marked as secret.
    #[track_caller]
    pub fn to_secret(&self) -> Output<T>
    where
        T: Serialize,
    {
        self.derive(Activity::here(TaskKind::Relay), |settled| {
            if let Ok(value) = &settled.value {
                host().conceal(Data::from_input(value).into_output_value_nodes());
            }
            Settled { value: settled.value.clone(), marks: settled.marks.with(&Marks::secret()) }
        })
    }

    /// Returns an output with the same value that is not secret. The value is then stored unencrypted, and can be part
    /// of a name.
    #[track_caller]
    pub fn to_plain(&self) -> Output<T> {
        self.derive(Activity::here(TaskKind::Relay), |Settled { value, marks }| {
            let plain = Settled { value: value.clone(), marks: Marks { secret: false, ..marks.clone() } };
            match value {
                Ok(value) => plain.marked(&Marks::revealing(value)),
                Err(_) => plain,
            }
        })
    }

    fn run_callback<U: 'static>(
        &self,
        activity: Activity,
        callback: impl FnOnce(T) -> Result<U> + 'static,
    ) -> Output<U> {
        self.run_callback_by_ref(activity, |value| callback(value.clone()))
    }

    /// Runs a callback on a reference to the value, so that the value need not be cloned.
    pub(crate) fn run_callback_by_ref<U: 'static>(
        &self,
        activity: Activity,
        callback: impl FnOnce(&T) -> Result<U> + 'static,
    ) -> Output<U> {
        self.derive(activity, move |Settled { value, marks }| match value {
            Ok(value) => {
                match activity.kind {
                    TaskKind::Then => Exposure::note_extracted(value, marks),
                    _ => Exposure::note_read(marks),
                }
                Settled::from_user_result(callback(value), marks.clone(), activity)
            }
            Err(absence) => {
                executor::drop_unrun(callback);
                absence.report(activity);
                executor::with_runtime(|runtime| runtime.handles.note_task_gap(absence.clone(), marks.clone()));
                Settled { value: Err(absence.clone()), marks: marks.clone() }
            }
        })
    }
}

impl<T: Clone + 'static> Output<Option<T>> {
    /// Unwraps the `Option`. If it is `None`, the run fails with an error at the caller's line.
    #[track_caller]
    pub fn required(&self) -> Output<T> {
        let site = Site::caller();
        self.try_map(move |value| value.ok_or_else(|| Error::at(site, "this output is required, and is absent")))
    }

    /// Unwraps the `Option`, and uses `default` if it is `None`.
    #[track_caller]
    pub fn unwrap_or(&self, default: impl Into<T>) -> Output<T> {
        let default = default.into();
        self.map(|value| value.unwrap_or(default))
    }
}

impl<T: Clone + 'static> Output<Output<T>> {
    /// Returns the inner output, with the secrecy and dependencies of both the inner and the outer output.
    #[track_caller]
    pub fn flatten(&self) -> Output<T> {
        let outer = self.clone();
        let activity = Activity::here(TaskKind::Relay);
        Output::from_task(activity, async move {
            let outer = outer.settled("", activity.site).await;
            match outer.value {
                Ok(inner) => inner.settled("", activity.site).await.marked(&outer.marks),
                Err(absence) => Settled { value: Err(absence), marks: outer.marks },
            }
        })
    }
}

impl<T: 'static> From<T> for Output<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T> From<&Output<T>> for Output<T> {
    fn from(output: &Output<T>) -> Self {
        output.clone()
    }
}

impl From<&str> for Output<String> {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<T> Clone for Output<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// An output can appear anywhere in an input. Any serializer other than Wardian's returns an error, because the value
/// is not available yet.
impl<T: Serialize + 'static> Serialize for Output<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        data::serialize_data(Data::Pending(self.0.clone()), serializer)
    }
}

impl<T> fmt::Debug for Output<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(crate::data::placeholder())
    }
}

/// No type implements this trait. It exists only for its compile error.
#[diagnostic::on_unimplemented(
    message = "an `Output<{Self}>` cannot be formatted, because its value is not there yet",
    label = "this is an output",
    note = "use `interpolate!` in place of `format!`, or format the value inside `map`"
)]
pub trait FormatWithInterpolate {}

#[doc(hidden)]
impl<T: FormatWithInterpolate> fmt::Display for Output<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// No type implements this trait. It exists only for its compile error.
#[diagnostic::on_unimplemented(
    message = "an output cannot be a name or any other plain text, because its value is not there yet",
    label = "this is an output",
    note = "a resource's name must be known before anything is created, so make it from configuration or constants",
    note = "pass the output to one of the resource's inputs instead, or declare the resource inside `then`"
)]
pub trait PlainText {}

#[doc(hidden)]
impl<T: PlainText> From<Output<T>> for String {
    fn from(output: Output<T>) -> Self {
        format!("{output:?}")
    }
}

#[doc(hidden)]
impl<T: PlainText> From<&Output<T>> for String {
    fn from(output: &Output<T>) -> Self {
        format!("{output:?}")
    }
}

impl<T: Clone + 'static> IntoFuture for Output<T> {
    type Output = Resolved<T>;
    type IntoFuture = resolved::Awaiting<T>;

    #[track_caller]
    fn into_future(self) -> Self::IntoFuture {
        resolved::awaiting(self, Site::caller())
    }
}

impl<T: Clone + 'static> IntoFuture for &Output<T> {
    type Output = Resolved<T>;
    type IntoFuture = resolved::Awaiting<T>;

    #[track_caller]
    fn into_future(self) -> Self::IntoFuture {
        resolved::awaiting(self.clone(), Site::caller())
    }
}

/// No type implements this trait. It exists only for its compile error.
#[diagnostic::on_unimplemented(
    message = "an output has no `apply`",
    label = "use `map` to compute a value, or `then` to declare resources"
)]
pub trait Apply {}

impl<T> Output<T> {
    /// Pulumi's other languages call `map` and `then` by this name. A call never compiles, and the error names both.
    #[doc(hidden)]
    pub fn apply(&self, _: impl Apply) -> Self {
        self.clone()
    }
}
