//! Tells which member of a union a value is.

use serde::de::DeserializeOwned;

use super::Accepts;
use crate::data::Data;
use crate::output::Marks;
use crate::{Archive, Asset, Value};

pub struct Candidate(pub Value);

impl Candidate {
    fn field(&self, key: &str) -> Option<&Value> {
        match &self.0 {
            Value::Map(fields) => fields.get(key),
            _ => None,
        }
    }

    /// Whether its discriminator is one of these.
    pub fn tagged(&self, key: &str, tags: &[&str]) -> bool {
        matches!(self.field(key), Some(Value::String(tag)) if tags.contains(&tag.as_str()))
    }

    /// Whether it has all these fields.
    pub fn has(&self, keys: &[&str]) -> bool {
        keys.iter().all(|key| self.field(key).is_some())
    }

    /// Whether it is a value that an enum lists.
    pub fn listed<E: DeserializeOwned>(&self, is_listed: fn(&E) -> bool) -> bool {
        self.read().is_some_and(|value| is_listed(&value))
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        Data::from_input(&self.0).decode(&Marks::default()).ok()?.value.ok()
    }
}

crate::__union! {
    /// What a schema calls an asset, which may be an archive too.
    pub enum AssetOrArchive {
        /// One file.
        Asset(Asset),
        /// A set of files.
        Archive(Archive),
    }
}

impl Accepts<Asset> for AssetOrArchive {}
impl Accepts<Archive> for AssetOrArchive {}
