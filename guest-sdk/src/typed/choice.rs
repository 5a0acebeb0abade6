//! Decides which member of a union a value belongs to.

use serde::de::DeserializeOwned;

use super::Accepts;
use crate::data::Data;
use crate::output::Marks;
use crate::{Archive, Asset, Value};

/// A value that is being tested against the members of a union.
pub struct Candidate(pub Value);

impl Candidate {
    fn field(&self, key: &str) -> Option<&Value> {
        match &self.0 {
            Value::Map(fields) => fields.get(key),
            _ => None,
        }
    }

    /// Whether the value's discriminator, the field `key`, is one of `tags`.
    pub fn tagged(&self, key: &str, tags: &[&str]) -> bool {
        matches!(self.field(key), Some(Value::String(tag)) if tags.contains(&tag.as_str()))
    }

    /// Whether the value has all of these fields.
    pub fn has(&self, keys: &[&str]) -> bool {
        keys.iter().all(|key| self.field(key).is_some())
    }

    /// Whether the value is one that the enum `E` lists.
    pub fn listed<E: DeserializeOwned>(&self, is_listed: fn(&E) -> bool) -> bool {
        self.read().is_some_and(|value| is_listed(&value))
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        Data::from_input(&self.0).decode(&Marks::default()).ok()?.value.ok()
    }
}

crate::__union! {
    /// The type of a property that a schema calls an asset. Such a property may also hold an archive.
    pub enum AssetOrArchive {
        /// One file.
        Asset(Asset),
        /// A set of files.
        Archive(Archive),
    }
}

impl Accepts<Asset> for AssetOrArchive {}
impl Accepts<Archive> for AssetOrArchive {}
