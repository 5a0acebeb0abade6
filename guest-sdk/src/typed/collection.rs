//! Reaches into an output that holds a list or a map.

use std::collections::BTreeMap;

use super::part::Part;
use crate::Output;
use crate::boundary::wit::TaskKind;
use crate::executor::Activity;
use crate::sealed::Sealed;

/// A type whose items [`Output::at`] can look up: a list, whose keys are indices, a map, or an `Option` of either.
pub trait Collection<Key>: Sealed {
    /// The type of the collection's items.
    type Item: Clone;

    #[doc(hidden)]
    fn part(whole: &Part, key: Key) -> Part;

    #[doc(hidden)]
    fn item(&self, key: Key) -> Option<&Self::Item>;
}

impl<T: Clone> Collection<usize> for Vec<T> {
    type Item = T;

    fn part(whole: &Part, index: usize) -> Part {
        whole.item(index)
    }

    fn item(&self, index: usize) -> Option<&T> {
        self.as_slice().get(index)
    }
}

impl<T: Clone, Key: AsRef<str>> Collection<Key> for BTreeMap<String, T> {
    type Item = T;

    fn part(whole: &Part, key: Key) -> Part {
        whole.entry(key.as_ref())
    }

    fn item(&self, key: Key) -> Option<&T> {
        self.get(key.as_ref())
    }
}

impl<Key, C: Collection<Key>> Collection<Key> for Option<C> {
    type Item = C::Item;

    fn part(whole: &Part, key: Key) -> Part {
        C::part(whole, key)
    }

    fn item(&self, key: Key) -> Option<&C::Item> {
        self.as_ref()?.item(key)
    }
}

impl<T: Clone + 'static> Output<T> {
    /// The item of a list at an index, or the value of a map at a key. The result holds `None` if there is no such
    /// item.
    #[track_caller]
    pub fn at<Key: 'static>(&self, key: Key) -> Output<Option<T::Item>>
    where
        T: Collection<Key, Item: 'static>,
    {
        self.run_callback_by_ref(Activity::here(TaskKind::Map), |whole| Ok(whole.item(key).cloned()))
    }
}
