//! What a task's code has been given of secrets, as bare values that carry no mark.

use std::any::Any;

use super::with;
use crate::Value;
use crate::boundary::host;
use crate::data::Data;
use crate::output::{Ids, Marks};

/// A task passes this on to each task that it makes, whose closure may have captured the same values.
#[derive(Clone, Default)]
pub(crate) struct Exposure {
    /// It has read a secret, so the text of any error or panic of its own may hold a part of one.
    pub has_secret: bool,
    /// The values that it has read after `to_plain`, as places in the runtime's list of those.
    revealed: Ids,
}

impl Exposure {
    pub fn current() -> Self {
        with(|runtime| runtime.current().map(|task| task.exposure.clone())).unwrap_or_default()
    }

    pub fn set_current(self) {
        with(|runtime| runtime.current().map(|task| task.exposure = self));
    }

    /// Notes that the program has a value which may hold a secret's text, and could have put that anywhere.
    pub fn note_value() {
        with(|runtime| runtime.has_given_values = true);
    }

    /// Whether each name so far is the program's own, and is like a secret only by chance, as `password` may be.
    pub fn has_own_names() -> bool {
        with(|runtime| !runtime.has_given_values)
    }

    /// Notes that the current task's code reads a value with these marks, and can only compute another with them.
    pub fn read(marks: &Marks) {
        Self::note_value();
        if marks.secret || !marks.revealed.is_empty() {
            let Self { has_secret, revealed } = Self::current();
            Self { has_secret: has_secret || marks.secret, revealed: revealed.union(&marks.revealed) }.set_current();
        }
    }

    /// The same for code that can send the value on without its marks.
    pub fn take(value: &dyn Any, marks: &Marks) {
        Self::read(marks);
        if marks.secret {
            // The host does not know a secret that was computed here. In a list, it stays usable as a name.
            if let Some(data) = data_of(value) {
                host().conceal(Data::List(vec![data]).into_nodes());
            }
        } else if !marks.revealed.is_empty() {
            Self::read(&Marks::revealing(value));
        }
    }
}

impl Marks {
    /// The mark of a value that has been through `to_plain`.
    pub(crate) fn revealing(value: &dyn Any) -> Self {
        let data = data_of(value).unwrap_or_default();
        let place = with(|runtime| {
            runtime.revealed.push(data);
            runtime.revealed.len() as u32 - 1
        });
        Self { revealed: Ids::from(vec![place]), ..Self::default() }
    }
}

/// The host's entry `plain`: the texts that may be in the clear in what the current task is about to send.
pub(crate) fn plain_texts(sent: &[&Data]) -> Option<Data> {
    if with(|runtime| runtime.revealed.is_empty()) {
        return None;
    }
    let revealed = Exposure::current().revealed;
    let mut texts: Vec<Data> =
        with(|runtime| revealed.iter().map(|&it| runtime.revealed[it as usize].clone()).collect());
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
    (!texts.is_empty()).then_some(Data::List(texts))
}

/// An output's type need not be `Serialize`, so only the usual ones can be looked into.
fn data_of(value: &dyn Any) -> Option<Data> {
    macro_rules! first_of {
        ($($type:ty),*) => {
            None$(.or_else(|| value.downcast_ref::<$type>().map(Data::from_input)))*
        };
    }
    first_of!(String, &str, Option<String>, Vec<String>, Value, i32, u32, i64, u64, f64)
}
