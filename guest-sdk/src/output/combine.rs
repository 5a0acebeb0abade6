//! Joins several outputs into one.

use std::rc::Rc;

use super::{Absence, AnyOutput, Marks, Output, Settled, WaitFuture, check_in_needs};
use crate::boundary::wit::TaskKind;
use crate::executor::{Activity, Exposure};
use crate::sealed::Sealed;

/// Joins a tuple of outputs into an output of a tuple, or a `Vec` or an array of outputs into an output of a `Vec`.
///
/// The result is secret if any of the outputs is secret. The result fails if any of them fails. Otherwise it is unknown
/// if any of them is unknown.
///
/// ```no_run
/// # use wardian::prelude::*;
/// # let (host, port) = (Output::new("db"), Output::new(5432));
/// let address = combine((&host, &port)).map(|(host, port)| format!("{host}:{port}"));
/// ```
#[track_caller]
pub fn combine<C: Combine>(outputs: C) -> Output<C::Value> {
    outputs.combine()
}

/// The argument of [`combine`]: a tuple of two to eight outputs, or a `Vec`, an array or a slice of outputs.
///
/// Each item may also be a [`Known`](crate::Known), a [`Structured`](crate::typed::Structured), or a reference.
pub trait Combine: Sealed {
    /// The tuple or `Vec` of the outputs' values.
    type Value;

    #[doc(hidden)]
    #[track_caller]
    fn combine(self) -> Output<Self::Value>;
}

/// An output, a reference to an output, or the known value of an awaited output.
pub trait AsOutput {
    type Value: Clone + 'static;

    fn as_output(&self) -> Output<Self::Value>;
}

impl<T: Clone + 'static> AsOutput for Output<T> {
    type Value = T;

    fn as_output(&self) -> Output<T> {
        self.clone()
    }
}

impl<T: Clone + 'static> AsOutput for super::Known<T> {
    type Value = T;

    fn as_output(&self) -> Output<T> {
        self.clone().into()
    }
}

impl<O: AsOutput> AsOutput for &O {
    type Value = O::Value;

    fn as_output(&self) -> Output<O::Value> {
        O::as_output(self)
    }
}

impl<T: Clone + 'static> Output<T> {
    fn known_value(&self) -> Option<T> {
        self.peek()?.value.as_ref().ok().cloned()
    }
}

/// Creates an output whose value `assemble` computes once all of `parts` are known.
#[track_caller]
pub(super) fn join<T: 'static>(
    parts: Vec<Rc<dyn AnyOutput>>,
    assemble: impl FnOnce() -> Option<T> + 'static,
) -> Output<T> {
    let activity = Activity::here(TaskKind::Relay);
    Output::from_task(activity, async move {
        if let Err(failure) = parts.iter().try_for_each(|part| check_in_needs(&**part, activity.site)) {
            return Settled::failed(failure);
        }
        let label: Rc<str> = "".into();
        WaitFuture::for_all(parts.iter().map(|part| (part.clone(), label.clone())).collect()).await;
        if let Err(failure) = parts.iter().try_for_each(|part| part.header().check_readable(activity.site)) {
            return Settled::failed(failure);
        }
        let summaries: Vec<_> = parts.iter().filter_map(|part| part.summary()).collect();
        let marks = Marks::all(summaries.iter().map(|summary| &summary.marks));
        // For `interpolate!`, `assemble` runs the user's `Display` impls, which read the values.
        Exposure::note_read(&marks);
        let absences = summaries.iter().filter_map(|summary| summary.value.as_ref().err());
        // A failure takes precedence over an unknown.
        let value = match absences.min_by_key(|absence| matches!(absence, Absence::Unknown(_))) {
            Some(absence) => Err(absence.clone()),
            None => assemble().ok_or(Absence::Unknown(None)),
        };
        Settled { value, marks }
    })
}

impl<O: AsOutput> Combine for &[O] {
    type Value = Vec<O::Value>;

    fn combine(self) -> Output<Self::Value> {
        let outputs: Vec<_> = self.iter().map(O::as_output).collect();
        let parts = outputs.iter().map(Output::to_any).collect();
        join(parts, move || outputs.iter().map(Output::known_value).collect())
    }
}

macro_rules! combine_lists {
    ($($list:ty $(, $length:ident)?;)*) => {$(
        impl<O: AsOutput $(, const $length: usize)?> Combine for $list {
            type Value = Vec<O::Value>;

            fn combine(self) -> Output<Self::Value> {
                self.as_slice().combine()
            }
        }
    )*};
}

combine_lists! {
    Vec<O>;
    &Vec<O>;
    [O; N], N;
}

macro_rules! combine_tuples {
    ($(($($name:ident $index:tt),*))*) => {$(
        impl<$($name),*> Sealed for ($($name,)*) {}

        impl<$($name: AsOutput),*> Combine for ($($name,)*) {
            type Value = ($($name::Value,)*);

            fn combine(self) -> Output<Self::Value> {
                let outputs = ($(self.$index.as_output(),)*);
                join(vec![$(outputs.$index.to_any()),*], move || Some(($(outputs.$index.known_value()?,)*)))
            }
        }
    )*};
}

combine_tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
