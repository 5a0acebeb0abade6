//! A value as a test sees it.

use std::fmt::{self, Debug, Display};

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use crate::Value;
use crate::boundary::wit;
use crate::data::{Data, serialize_data};
use crate::output::{Marks, Settled};

/// A value that the program sent or received. Unlike the program, a test can read a secret and ask which parts are
/// unknown.
///
/// An `Observed` equals any value that would be the same when passed as an input, ignoring secrecy: a string, a number,
/// a list, an [`object!`](crate::object), or a type of a provider's SDK. An absent value equals `()`. A value with an
/// unknown part is not equal to any value.
#[derive(Clone)]
pub struct Observed {
    data: Data,
    /// How a panic's message names this value.
    description: String,
}

impl Observed {
    pub(super) fn new(value: wit::Value, description: String) -> Self {
        Self { data: Data::from_nodes(value), description }
    }

    /// The entry of a map at a key, or the item of a list at an index. The result is null if there is no such entry or
    /// item.
    pub fn at(&self, key: impl Display) -> Observed {
        self.part(&key.to_string(), format!("`{key}` of {}", self.description))
    }

    /// Deserializes the value into a `T`.
    ///
    /// # Panics
    ///
    /// Panics if the value does not fit `T`, or has an unknown part.
    #[track_caller]
    pub fn read<T: DeserializeOwned>(&self) -> T {
        match self.data.decode(&Marks::default()) {
            Ok(Settled { value: Ok(value), .. }) => value,
            Ok(_) => panic!("{} is not known: {self:?}", self.description),
            Err(mismatch) => panic!("{}", mismatch.describe(&self.description)),
        }
    }

    /// Whether the value, or any part of it, is secret.
    pub fn is_secret(&self) -> bool {
        self.data.summary().marks.secret
    }

    /// Whether the value, or any part of it, is unknown.
    pub fn is_unknown(&self) -> bool {
        self.data.summary().value.is_err()
    }

    pub(super) fn part(&self, key: &str, description: String) -> Observed {
        let mut marks = Marks::default();
        let found = match self.data.unmarked(&mut marks) {
            Data::List(items) => key.parse().ok().and_then(|index: usize| items.get(index)),
            other => other.entry(key, &mut marks),
        };
        Self { data: found.cloned().unwrap_or_default().marked(&marks), description }
    }

    /// The entries of a map.
    pub(super) fn entries(&self) -> Vec<(String, Observed)> {
        let Data::Map(map) = &self.data else { return Vec::new() };
        map.keys().map(|key| (key.to_owned(), self.at(key))).collect()
    }
}

impl<T: Serialize + ?Sized> PartialEq<T> for Observed {
    fn eq(&self, other: &T) -> bool {
        let known = |data: &Data| data.decode::<Value>(&Marks::default()).ok()?.value.ok();
        known(&self.data).is_some_and(|value| Some(value) == known(&Data::from_input(other)))
    }
}

/// A mock can return a value that it was given, and the value keeps its secrecy.
impl Serialize for Observed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_data(self.data.clone(), serializer)
    }
}

impl Debug for Observed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        DebugData(&self.data).fmt(f)
    }
}

struct DebugData<'a>(&'a Data);

impl Debug for DebugData<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Data::Null => f.write_str("null"),
            Data::Bool(flag) => write!(f, "{flag}"),
            Data::Number(number) => write!(f, "{number}"),
            Data::Text(text) => write!(f, "{text:?}"),
            Data::List(items) => f.debug_list().entries(items.iter().map(DebugData)).finish(),
            Data::Map(map) => f.debug_map().entries(map.0.iter().map(|(key, value)| (key, DebugData(value)))).finish(),
            Data::Marked(marks, inner) if marks.secret => f.debug_tuple("secret").field(&DebugData(inner)).finish(),
            Data::Marked(_, inner) => DebugData(inner).fmt(f),
            other => match other.decode::<Value>(&Marks::default()) {
                Ok(Settled { value: Ok(value), .. }) => value.fmt(f),
                _ => f.write_str("unknown"),
            },
        }
    }
}
