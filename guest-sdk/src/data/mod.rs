//! The SDK's internal form of a value, and its conversions: from inputs and to the user's types through serde, and to
//! and from the nodes that the host exchanges.

mod coerce;
mod de;
mod dynamic;
mod mismatch;
mod nodes;
mod properties;
mod resolve;
mod ser;
mod side_channel;
mod value;

use std::rc::Rc;

pub(crate) use coerce::CoercingDeserializer;
pub(crate) use mismatch::Mismatch;
pub use properties::Properties;
pub(crate) use resolve::InputResolver;
pub(crate) use ser::placeholder;
use serde::de::DeserializeOwned;
pub(crate) use side_channel::serialize_data;
pub use value::{Archive, Asset, ByteString, Value};

use crate::Resource;
use crate::boundary::wit;
use crate::error::latch_misuse;
use crate::executor::Site;
use crate::output::{Absence, Marks, SerializableOutput, Settled};

/// Pulumi's numbers are doubles, which represent every whole number up to this limit exactly.
const LARGEST_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

/// The number as an integer, if it is whole and within [`LARGEST_EXACT`].
fn exact_integer(number: f64) -> Option<i64> {
    let is_exact = number.fract() == 0.0 && number.abs() <= LARGEST_EXACT as f64;
    if is_exact { Some(number as i64) } else { None }
}

/// A value, including the things that the user's types never hold: marks, unknowns, and outputs that have not settled.
#[derive(Clone, Default)]
pub(crate) enum Data {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    /// A whole number beyond [`LARGEST_EXACT`], from JSON.
    Digits(String),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Data>),
    Map(Properties),
    Asset(wit::Content),
    Archive(wit::Content),
    ArchiveOf(Properties),
    Resource(Resource),
    /// A package or a callback.
    Entity(u32),
    Marked(Marks, Box<Data>),
    /// A value that is unknown or has failed.
    Absent(Absence),
    /// An output that has not been replaced by its value yet.
    Pending(Rc<dyn SerializableOutput>),
    /// A value that could not be serialized. The error is reported when the input is submitted.
    Invalid(Box<Mismatch>),
}

impl Data {
    /// `problem` must hold no part of a value, since the value may be secret.
    pub fn invalid(problem: impl std::fmt::Display) -> Self {
        Data::Invalid(Box::new(Mismatch::plain(problem)))
    }

    pub fn marked(self, marks: &Marks) -> Self {
        if marks.is_empty() { self } else { Data::Marked(marks.clone(), Box::new(self)) }
    }

    /// Strips the outermost marks from this value, and adds them to `marks`.
    pub fn unmarked(&self, marks: &mut Marks) -> &Data {
        let mut data = self;
        while let Data::Marked(more, inner) = data {
            *marks = marks.with(more);
            data = inner;
        }
        data
    }

    /// Looks up a key in a map, and adds the map's own marks to `marks`. Any entry of an unknown map is unknown.
    pub fn entry(&self, key: &str, marks: &mut Marks) -> Option<&Data> {
        match self.unmarked(marks) {
            Data::Map(map) => map.0.get(key),
            absent @ Data::Absent(_) => Some(absent),
            _ => None,
        }
    }

    /// Calls `visit` on this value and on every value nested in it.
    pub fn walk<'a>(&'a self, mut visit: impl FnMut(&'a Data)) {
        let mut pending = vec![self];
        while let Some(data) = pending.pop() {
            visit(data);
            match data {
                Data::List(items) => pending.extend(items.iter().rev()),
                Data::Map(map) | Data::ArchiveOf(map) => pending.extend(map.0.values().rev()),
                Data::Marked(_, inner) => pending.push(inner),
                _ => {}
            }
        }
    }

    /// Calls `change` on this value, and then on every value nested in the changed value.
    pub fn walk_mut(&mut self, mut change: impl FnMut(&mut Data)) {
        let mut pending = vec![self];
        while let Some(data) = pending.pop() {
            change(data);
            match data {
                Data::List(items) => pending.extend(items),
                Data::Map(map) => pending.extend(map.0.values_mut()),
                Data::Marked(_, inner) => pending.push(inner),
                _ => {}
            }
        }
    }

    /// The marks from every depth of this value, and the first absence in it. A failure takes precedence over an
    /// unknown.
    pub fn summary(&self) -> Settled<()> {
        let mut marks = Vec::new();
        let mut value = Ok(());
        self.walk(|data| match (data, &value) {
            (Data::Marked(more, _), _) => marks.push(more),
            (Data::Absent(absence), Ok(()))
            | (Data::Absent(absence @ Absence::Failed(_)), Err(Absence::Unknown(_))) => {
                value = Err(absence.clone());
            }
            _ => {}
        });
        Settled { value, marks: Marks::all(marks) }
    }

    /// Deserializes this value. One unknown part makes the whole result unknown, and one secret part makes it secret.
    ///
    /// `outer` holds the marks of the values that enclose this value.
    pub fn decode<T: DeserializeOwned>(&self, outer: &Marks) -> Result<Settled<T>, Mismatch> {
        let Settled { value, marks } = self.summary().marked(outer);
        let value = match value {
            Ok(()) => Ok(de::from_data(self).map_err(|mismatch| mismatch.redacted_if(marks.secret))?),
            Err(absence) => Err(absence),
        };
        Ok(Settled { value, marks })
    }

    /// Like `decode`, but latches a mismatch as an error. `what` names the value in the error's message.
    pub fn decode_or_fail<T: DeserializeOwned>(
        &self,
        outer: &Marks,
        what: impl FnOnce() -> String,
        site: Site,
    ) -> Settled<T> {
        self.decode(outer).unwrap_or_else(|mismatch| {
            let marks = self.summary().marks.with(outer);
            Settled::failed(latch_misuse(mismatch.describe(&what()), site)).marked(&marks)
        })
    }
}
