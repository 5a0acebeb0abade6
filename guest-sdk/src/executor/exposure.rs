//! Tracks which secrets a task's code has received as bare values, which carry no secret mark.

use std::any::Any;

use super::with_runtime;
use crate::Value;
use crate::boundary::host;
use crate::data::Data;
use crate::output::{Ids, Marks};

/// What one task has seen of secrets. A task passes its exposure on to each task that it spawns, because the new task's
/// closure may have captured the same values.
#[derive(Clone, Default)]
pub(crate) struct Exposure {
    /// Whether the task has read a secret. If so, the text of its errors and panics may hold part of that secret.
    pub has_secret: bool,
    /// The values that the task has read after `to_plain`, as indices into `Runtime::revealed`.
    revealed: Ids,
}

impl Exposure {
    pub fn current() -> Self {
        with_runtime(|runtime| runtime.current().map(|task| task.exposure.clone())).unwrap_or_default()
    }

    pub fn set_current(self) {
        with_runtime(|runtime| {
            if let Some(task) = runtime.current() {
                task.exposure = self;
            }
        });
    }

    /// Notes that the program has received a value that may hold a secret's text, and could have copied that text
    /// anywhere.
    pub fn note_value_given() {
        with_runtime(|runtime| runtime.has_given_values = true);
    }

    /// Whether the program has received no such value yet. Every name that it has chosen is then its own, and can match
    /// a secret only by chance, as the name `password` might.
    pub fn has_own_names() -> bool {
        with_runtime(|runtime| !runtime.has_given_values)
    }

    /// Notes that the current task's code reads a value with these marks, and that its result will carry the same
    /// marks.
    pub fn note_read(marks: &Marks) {
        Self::note_value_given();
        if marks.secret || !marks.revealed.is_empty() {
            let Self { has_secret, revealed } = Self::current();
            Self { has_secret: has_secret || marks.secret, revealed: revealed.union(&marks.revealed) }.set_current();
        }
    }

    /// Like `note_read`, for code that can extract the bare value and send it on without its marks.
    pub fn note_extracted(value: &dyn Any, marks: &Marks) {
        Self::note_read(marks);
        if marks.secret {
            // The host does not know of a secret that the program computed. Wrapping the secret in a list keeps it
            // usable as a name, which the host would forbid for a lone string or number.
            if let Some(data) = data_of(value) {
                host().conceal(Data::List(vec![data]).into_nodes());
            }
        } else if !marks.revealed.is_empty() {
            Self::note_read(&Marks::revealing(value));
        }
    }
}

impl Marks {
    /// Records a value that has been through `to_plain`, and returns the marks that refer to it.
    pub(crate) fn revealing(value: &dyn Any) -> Self {
        let data = data_of(value).unwrap_or_default();
        let index = with_runtime(|runtime| {
            runtime.revealed.push(data);
            runtime.revealed.len() as u32 - 1
        });
        Self { revealed: Ids::from(vec![index]), ..Self::default() }
    }
}

/// The value of the host's `plain` entry: the texts that may stay unencrypted in `sent`, which the current task is
/// about to send. Returns `None` if there are no such texts.
pub(crate) fn plain_texts(sent: &[&Data]) -> Option<Data> {
    if with_runtime(|runtime| runtime.revealed.is_empty()) {
        return None;
    }
    let revealed = Exposure::current().revealed;
    let mut texts: Vec<Data> =
        with_runtime(|runtime| revealed.iter().map(|&index| runtime.revealed[index as usize].clone()).collect());
    let mut pending = Vec::from_iter(sent.iter().map(|data| (*data, false)));
    while let Some((data, is_plain)) = pending.pop() {
        match data {
            Data::Marked(marks, _) if marks.secret => {}
            Data::Marked(marks, inner) => pending.push((inner, is_plain || !marks.revealed.is_empty())),
            Data::List(items) => pending.extend(items.iter().map(|item| (item, is_plain))),
            Data::Map(map) | Data::ArchiveOf(map) => {
                pending.extend(map.0.values().map(|value| (value, is_plain)));
                if is_plain {
                    texts.extend(map.0.keys().cloned().map(Data::Text));
                }
            }
            Data::Resource(_) | Data::Entity(_) => {}
            leaf if is_plain => texts.push(leaf.clone()),
            _ => {}
        }
    }
    if texts.is_empty() { None } else { Some(Data::List(texts)) }
}

/// Converts an output's value to data. The value's type need not be `Serialize`, so this works only for common types.
fn data_of(value: &dyn Any) -> Option<Data> {
    macro_rules! first_of {
        ($($type:ty),*) => {
            None$(.or_else(|| value.downcast_ref::<$type>().map(Data::from_input)))*
        };
    }
    first_of!(String, &str, Option<String>, Vec<String>, Value, i32, u32, i64, u64, f64)
}
