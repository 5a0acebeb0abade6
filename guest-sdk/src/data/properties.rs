//! Maps of inputs.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::{Data, serialize_data};
use crate::executor::Site;
use crate::output::{Marks, Settled};
use crate::{Error, Output, Result};

/// A map whose values may each have a different type, and may be outputs. [`object!`](crate::object) builds such a map.
///
/// Transforms and hooks receive a resource's inputs and outputs as `Properties`, in which any part may be secret or
/// unknown.
#[derive(Clone, Default)]
pub struct Properties(pub(crate) BTreeMap<String, Data>);

/// Builds [`Properties`] from keys and values.
///
/// ```no_run
/// # use wardian::prelude::*;
/// # let name = Output::new("web");
/// let metadata = object! { "name" => &name, "replicas" => 3, "labels" => object! { "tier" => "front" } };
/// ```
#[macro_export]
macro_rules! object {
    ($($key:expr => $value:expr),* $(,)?) => {{
        #[allow(unused_mut)]
        let mut properties = $crate::Properties::new();
        $(properties.set($key, &$value);)*
        properties
    }};
}

impl Properties {
    /// Creates an empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets an entry to a plain value, an output, or anything that holds outputs.
    pub fn set(&mut self, key: impl Into<String>, value: impl Serialize) -> &mut Self {
        self.0.insert(key.into(), Data::from_input(&value));
        self
    }

    /// Removes an entry, and returns whether the entry existed.
    pub fn remove(&mut self, key: &str) -> bool {
        self.0.remove(key).is_some()
    }

    /// Whether there is an entry with this key.
    pub fn contains(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// The keys, in sorted order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Reads an entry that is known and not secret. Returns `None` if the entry is missing or null, and an error if it
    /// is secret, is unknown or holds an output. Use [`output`](Self::output) to read those entries.
    #[track_caller]
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let Some(data) = self.0.get(key) else { return Ok(None) };
        let mut is_output = false;
        data.walk(|part| is_output |= matches!(part, Data::Pending(_)));
        let decoded = if is_output { None } else { Some(data.decode::<Option<T>>(&Marks::default())) };
        let problem = match decoded {
            Some(Ok(Settled { marks, .. })) if marks.secret => format!("`{key}` is secret: read it with `output`"),
            Some(Ok(Settled { value: Ok(value), .. })) => return Ok(value),
            Some(Err(mismatch)) => mismatch.describe(&format!("`{key}`")),
            _ => format!("`{key}` is not known: read it with `output`"),
        };
        Err(Error::at(Site::caller(), problem))
    }

    /// Reads an entry as an output, which has the entry's secrecy and dependencies. A missing entry is read as null.
    #[track_caller]
    pub fn output<T: DeserializeOwned + 'static>(&self, key: &str) -> Output<T> {
        self.0.get(key).cloned().unwrap_or_default().gathered(format!("`{key}`"))
    }

    /// Returns the map under a key, so that you can change it in place. The map is created if it is missing, and keeps
    /// its secrecy and dependencies.
    ///
    /// Returns `None` if the entry is unknown, is an output that the program has set, or is not a map.
    pub fn map_mut(&mut self, key: &str) -> Option<&mut Properties> {
        let mut data = self.0.entry(key.into()).or_default();
        while let Data::Marked(_, inner) = data {
            data = inner;
        }
        if matches!(data, Data::Null) {
            *data = Data::Map(Properties::new());
        }
        match data {
            Data::Map(map) => Some(map),
            _ => None,
        }
    }

    /// Adds the fields of a struct, or the entries of a map.
    pub(crate) fn extend(&mut self, entries: impl Serialize) {
        match Data::from_input(&entries) {
            Data::Map(entries) => self.0.extend(entries.0),
            Data::Null => {}
            invalid @ Data::Invalid(_) => {
                self.0.insert("inputs".into(), invalid);
            }
            _ => {
                self.0.insert("inputs".into(), Data::invalid("it is not a struct or a map"));
            }
        }
    }

    /// Adds an item to the list under a key.
    pub(crate) fn push(&mut self, key: &str, item: Data) {
        match self.0.entry(key.into()).or_default() {
            Data::List(items) => items.push(item),
            other => *other = Data::List(vec![item]),
        }
    }

    pub(crate) fn take_map(&mut self, key: &str) -> Properties {
        self.map_mut(key).map(std::mem::take).unwrap_or_default()
    }

    pub(crate) fn take_text(&mut self, key: &str) -> String {
        match self.0.remove(key) {
            Some(Data::Text(text)) => text,
            _ => String::new(),
        }
    }
}

/// An entry that is secret, is unknown or holds an output is shown as `..`.
impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        for key in self.keys() {
            match self.get::<crate::Value>(key) {
                Ok(value) => map.entry(&key, &value.unwrap_or_default()),
                Err(_) => map.entry(&key, &format_args!("..")),
            };
        }
        map.finish()
    }
}

impl Serialize for Properties {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_data(Data::Map(self.clone()), serializer)
    }
}
