//! A value as a test sees it.

use std::fmt::{self, Debug, Display};

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use crate::Value;
use crate::boundary::wit;
use crate::data::{Data, smuggle};
use crate::output::{Marks, Settled};

/// A value that the program gave or got. Unlike the program, a test can look into a secret and ask what is unknown.
///
/// It equals any value that would be the same as an input, secret or not: a string, a number, a list, an
/// [`object!`](crate::object), or a type of a provider's SDK. One that is absent equals `()`, and one with an unknown
/// part equals nothing.
#[derive(Clone)]
pub struct Observed {
    data: Data,
    /// What a message calls it.
    place: String,
}

impl Observed {
    pub(super) fn new(value: wit::Value, place: String) -> Self {
        Self { data: Data::from_nodes(value), place }
    }

    /// The entry of a map, or the item of a list. It is null if there is none.
    pub fn at(&self, key: impl Display) -> Observed {
        self.part(&key.to_string(), format!("`{key}` of {}", self.place))
    }

    /// Reads it as any type that it fits.
    ///
    /// # Panics
    ///
    /// If it does not fit, or has an unknown part.
    #[track_caller]
    pub fn read<T: DeserializeOwned>(&self) -> T {
        match self.data.decode(&Marks::default()) {
            Ok(Settled { value: Ok(value), .. }) => value,
            Ok(_) => panic!("{} is not known: {self:?}", self.place),
            Err(mismatch) => panic!("{}", mismatch.about(&self.place)),
        }
    }

    /// Whether it, or any part of it, is secret.
    pub fn is_secret(&self) -> bool {
        self.data.outline().marks.secret
    }

    /// Whether it, or any part of it, is unknown.
    pub fn is_unknown(&self) -> bool {
        self.data.outline().value.is_err()
    }

    pub(super) fn part(&self, key: &str, place: String) -> Observed {
        let mut marks = Marks::default();
        let found = match self.data.unmarked(&mut marks) {
            Data::List(items) => key.parse().ok().and_then(|index: usize| items.get(index)),
            other => other.entry(key, &mut marks),
        };
        Self { data: found.cloned().unwrap_or_default().marked(&marks), place }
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

/// A mock can pass on what it was given, with its secrecy.
impl Serialize for Observed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        smuggle(self.data.clone(), serializer)
    }
}

impl Debug for Observed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Shown(&self.data).fmt(f)
    }
}

struct Shown<'a>(&'a Data);

impl Debug for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Data::Null => f.write_str("null"),
            Data::Bool(flag) => write!(f, "{flag}"),
            Data::Number(number) => write!(f, "{number}"),
            Data::Text(text) => write!(f, "{text:?}"),
            Data::List(items) => f.debug_list().entries(items.iter().map(Shown)).finish(),
            Data::Map(map) => f.debug_map().entries(map.0.iter().map(|(key, value)| (key, Shown(value)))).finish(),
            Data::Marked(marks, inner) if marks.secret => f.debug_tuple("secret").field(&Shown(inner)).finish(),
            Data::Marked(_, inner) => Shown(inner).fmt(f),
            other => match other.decode::<Value>(&Marks::default()) {
                Ok(Settled { value: Ok(value), .. }) => value.fmt(f),
                _ => f.write_str("unknown"),
            },
        }
    }
}
