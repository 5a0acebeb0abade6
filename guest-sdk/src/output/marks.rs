//! The metadata that travels with a value: its secrecy and its dependencies.

use std::ops::Deref;
use std::rc::Rc;

#[derive(Clone, Default)]
pub(crate) struct Marks {
    pub secret: bool,
    /// The entities that the value was computed from.
    pub dependencies: Ids,
    /// The results of `to_plain` that the value was computed from, as indices into `Runtime::revealed`.
    pub revealed: Ids,
}

/// A sorted set of IDs. Clones share the storage, so the items of a long list need no copies of the list's marks.
#[derive(Clone, Default)]
pub(crate) struct Ids(Option<Rc<[u32]>>);

impl Marks {
    pub fn secret() -> Self {
        Self { secret: true, ..Self::default() }
    }

    pub fn depending_on(entities: impl IntoIterator<Item = u32>) -> Self {
        Self { dependencies: Vec::from_iter(entities).into(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        !self.secret && self.dependencies.is_empty() && self.revealed.is_empty()
    }

    pub fn with(&self, other: &Marks) -> Self {
        Self {
            secret: self.secret || other.secret,
            dependencies: self.dependencies.union(&other.dependencies),
            revealed: self.revealed.union(&other.revealed),
        }
    }

    pub fn all<'a>(all: impl IntoIterator<Item = &'a Marks> + Clone) -> Self {
        Self {
            secret: all.clone().into_iter().any(|marks| marks.secret),
            dependencies: Ids::union_of(all.clone().into_iter().map(|marks| &marks.dependencies)),
            revealed: Ids::union_of(all.into_iter().map(|marks| &marks.revealed)),
        }
    }
}

impl Ids {
    pub fn union(&self, other: &Ids) -> Self {
        match (&self.0, &other.0) {
            (None, _) => other.clone(),
            (_, None) => self.clone(),
            _ => Self::union_of([self, other]),
        }
    }

    fn union_of<'a>(sets: impl IntoIterator<Item = &'a Ids>) -> Self {
        let mut distinct = Vec::from_iter(sets.into_iter().filter_map(|set| set.0.as_ref()));
        distinct.sort_unstable_by_key(|set| set.as_ptr());
        distinct.dedup_by_key(|set| set.as_ptr());
        match distinct[..] {
            [only] => Self(Some(only.clone())),
            _ => Vec::from_iter(distinct.into_iter().flat_map(|set| set.iter().copied())).into(),
        }
    }
}

impl From<Vec<u32>> for Ids {
    fn from(mut ids: Vec<u32>) -> Self {
        ids.sort_unstable();
        ids.dedup();
        if ids.is_empty() { Self(None) } else { Self(Some(ids.into())) }
    }
}

impl Deref for Ids {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        self.0.as_deref().unwrap_or_default()
    }
}
