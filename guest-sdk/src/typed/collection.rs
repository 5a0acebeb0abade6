//! Reaches into an output that holds a list or a map.

use std::collections::BTreeMap;

use super::part::Part;
use crate::Output;
use crate::sealed::Sealed;

/// A list, whose keys are indices, or a map, or an `Option` of either.
pub trait Collection<Key>: Sealed {
    /// The type of its items.
    type Item;

    #[doc(hidden)]
    fn part(whole: &Part, key: Key) -> Part;

    #[doc(hidden)]
    fn into_item(self, key: Key) -> Option<Self::Item>;
}

impl<T> Collection<usize> for Vec<T> {
    type Item = T;

    fn part(whole: &Part, index: usize) -> Part {
        whole.item(index)
    }

    fn into_item(self, index: usize) -> Option<T> {
        self.into_iter().nth(index)
    }
}

impl<T, Key: AsRef<str>> Collection<Key> for BTreeMap<String, T> {
    type Item = T;

    fn part(whole: &Part, key: Key) -> Part {
        whole.field(key.as_ref())
    }

    fn into_item(mut self, key: Key) -> Option<T> {
        self.remove(key.as_ref())
    }
}

impl<Key, C: Collection<Key>> Collection<Key> for Option<C> {
    type Item = C::Item;

    fn part(whole: &Part, key: Key) -> Part {
        C::part(whole, key)
    }

    fn into_item(self, key: Key) -> Option<C::Item> {
        self?.into_item(key)
    }
}

impl<T: Clone + 'static> Output<T> {
    /// The item of a list at an index, or of a map at a key, which may be absent.
    #[track_caller]
    pub fn at<Key: 'static>(&self, key: Key) -> Output<Option<T::Item>>
    where
        T: Collection<Key, Item: 'static>,
    {
        self.map(|whole| whole.into_item(key))
    }
}
