//! Working on a [`Value`] whose type is not known until the program runs.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{CoercingDeserializer, Data, Value};
use crate::executor::{Exposure, Site};
use crate::{Context, Error, Result};

impl Value {
    /// Converts anything that holds no output into a `Value`. To convert something that holds outputs, use
    /// [`Output::gather`](crate::Output::gather).
    #[track_caller]
    pub fn of(plain: impl Serialize) -> Result<Value> {
        let data = Data::from_input(&plain);
        let mut problem = None;
        data.walk(|part| match part {
            Data::Invalid(reason) => problem = Some(reason.message.clone()),
            Data::Pending(_) | Data::Marked(..) | Data::Absent(_) => {
                problem = Some("it holds an output\nhelp: use `Output::gather`".into());
            }
            _ => {}
        });
        let result = match problem {
            Some(problem) => Err(problem),
            None => super::de::from_data(&data).map_err(|mismatch| mismatch.message),
        };
        match result {
            Ok(value) => Ok(value),
            Err(problem) => Err(Error::new(format_args!("this cannot be a `Value`: {problem}"))),
        }
    }

    /// Deserializes this value into a `T`. Strings, numbers and booleans are converted to one another as needed, as
    /// they are when configuration is read.
    ///
    /// ```
    /// # use wardian::prelude::*;
    /// # fn main() -> Result<()> {
    /// let settings = Value::of(object! { "ports" => ["80", "443"], "owner" => () })?;
    /// assert_eq!(settings.at("ports")?.at(1)?.to::<u16>()?, 443);
    /// assert!(settings.at("ports")?.to::<bool>().is_err());
    /// assert!(settings.at("owner")?.is_null() && settings.get("region").is_none());
    /// assert_eq!(settings.entries()?[0], ("owner".into(), Value::Null));
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn to<T: DeserializeOwned>(&self) -> Result<T> {
        let data = Data::from_input(self);
        match super::de::from_data(CoercingDeserializer::part(&data)) {
            Ok(value) => Ok(value),
            Err(mismatch) => {
                let mismatch = mismatch.redacted_if(Exposure::current().has_secret);
                Err(Error::at(Site::caller(), mismatch.describe("this value")))
            }
        }
    }

    /// Returns the item of a list at an index, or the value of a map at a key. Returns `None` if there is no such item.
    pub fn get(&self, key: impl Into<Value>) -> Option<&Value> {
        let key = key.into().as_key()?;
        match self {
            Value::List(items) => items.get(key.parse::<usize>().ok()?),
            Value::Map(entries) => entries.get(&key),
            _ => None,
        }
    }

    /// Like [`get`](Self::get), but returns an error if there is no such item.
    #[track_caller]
    pub fn at(&self, key: impl Into<Value>) -> Result<&Value> {
        let key = key.into();
        self.get(&key).context(format_args!("this value has no item `{}`", key.as_key().unwrap_or_default()))
    }

    /// Returns the items of a list with their indices, or the values of a map with their keys. Returns an error for any
    /// other value.
    #[track_caller]
    pub fn entries(&self) -> Result<Vec<(Value, Value)>> {
        match self {
            Value::List(items) => Ok((0_usize..).map(Value::from).zip(items.iter().cloned()).collect()),
            Value::Map(entries) => Ok(entries.iter().map(|(key, item)| (key.into(), item.clone())).collect()),
            _ => Err(Error::at(Site::caller(), "this value is neither a list nor a map")),
        }
    }

    /// Whether this value is null.
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    fn as_key(&self) -> Option<String> {
        match self {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

/// A number beyond 2^53 becomes a string of its digits, since Pulumi's numbers are doubles.
impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Value::whole(number.into())
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        Value::Number(number as f64)
    }
}
