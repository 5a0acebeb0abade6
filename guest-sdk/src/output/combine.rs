//! Several outputs as one.

use std::rc::Rc;

use super::{Absence, Marks, Output, Settled, Waiting, Watched, check_listed};
use crate::boundary::wit::TaskKind;
use crate::executor::{Activity, Exposure};
use crate::sealed::Sealed;

/// Joins a tuple of outputs into an output of a tuple, or a `Vec` or an array of them into an output of a `Vec`.
///
/// The result is secret if any of them is. It has failed if any has, and is otherwise unknown if any is.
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

/// What [`combine`] takes: a tuple of two to eight outputs, or a `Vec`, an array or a slice of them.
///
/// Each may also be a [`Known`](crate::Known), a [`Structured`](crate::typed::Structured), or a reference.
pub trait Combine: Sealed {
    /// Their values together.
    type Value;

    #[doc(hidden)]
    #[track_caller]
    fn combine(self) -> Output<Self::Value>;
}

/// An output, a reference to one, or an awaited one.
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

/// An output that `assemble` makes once all of `parts` are known.
#[track_caller]
pub(super) fn join<T: 'static>(
    parts: Vec<Rc<dyn Watched>>,
    assemble: impl FnOnce() -> Option<T> + 'static,
) -> Output<T> {
    let activity = Activity::here(TaskKind::Relay);
    Output::from_task(activity, async move {
        if let Err(failure) = parts.iter().try_for_each(|part| check_listed(&**part, activity.site)) {
            return Settled::failed(failure);
        }
        let label: Rc<str> = "".into();
        Waiting::for_all(parts.iter().map(|part| (part.clone(), label.clone())).collect()).await;
        if let Err(failure) = parts.iter().try_for_each(|part| part.header().check_readable(activity.site)) {
            return Settled::failed(failure);
        }
        let outlines: Vec<_> = parts.iter().filter_map(|part| part.outline()).collect();
        let marks = Marks::all(outlines.iter().map(|outline| &outline.marks));
        // Formatting runs the user's `Display`.
        Exposure::read(&marks);
        let absences = outlines.iter().filter_map(|outline| outline.value.as_ref().err());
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
        join(outputs.iter().map(Output::watched).collect(), move || outputs.iter().map(Output::known_value).collect())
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
                join(vec![$(outputs.$index.watched()),*], move || Some(($(outputs.$index.known_value()?,)*)))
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
