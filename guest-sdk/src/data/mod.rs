//! Values as they travel: into inputs through serde, across the boundary as nodes, and out of replies through serde.

mod de;
mod dynamic;
mod foreign;
mod mismatch;
mod nodes;
mod properties;
mod ser;
mod settle;
mod text;
mod value;

use std::rc::Rc;

pub(crate) use foreign::smuggle;
pub(crate) use mismatch::Mismatch;
pub use properties::Properties;
pub(crate) use ser::placeholder;
use serde::de::DeserializeOwned;
pub(crate) use settle::Gathering;
pub(crate) use text::Text;
pub use value::{Archive, Asset, ByteString, Value};

use crate::Resource;
use crate::boundary::wit;
use crate::error::misuse;
use crate::executor::Site;
use crate::output::{Absence, Marks, Pending, Settled};

/// Every whole number up to this is a double, as Pulumi's numbers are.
const LARGEST_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

/// A value with all that the user's types never hold: marks, unknowns, and outputs that have not settled.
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
    Absent(Absence),
    Pending(Rc<dyn Pending>),
    /// Why something could not be serialized. It is reported when the input is submitted.
    Invalid(Box<Mismatch>),
}

impl Data {
    /// The problem must hold no part of a value.
    pub fn invalid(problem: impl std::fmt::Display) -> Self {
        Data::Invalid(Box::new(Mismatch::plain(problem)))
    }

    pub fn marked(self, marks: &Marks) -> Self {
        if marks.is_empty() { self } else { Data::Marked(marks.clone(), Box::new(self)) }
    }

    /// The value below the marks at its root, which are added to `marks`.
    pub fn unmarked(&self, marks: &mut Marks) -> &Data {
        let mut data = self;
        while let Data::Marked(more, inner) = data {
            *marks = marks.with(more);
            data = inner;
        }
        data
    }

    /// The entry of a map, with the map's own marks added to `marks`. An entry of an unknown is unknown.
    pub fn entry(&self, key: &str, marks: &mut Marks) -> Option<&Data> {
        match self.unmarked(marks) {
            Data::Map(map) => map.0.get(key),
            absent @ Data::Absent(_) => Some(absent),
            _ => None,
        }
    }

    /// Calls `visit` on this value and on all that is in it.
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

    /// Calls `change` on this value, and then on all that is in what it has become.
    pub fn change_each(&mut self, mut change: impl FnMut(&mut Data)) {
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

    /// The marks at every depth, and the first reason why a part has no value, failures first.
    pub fn outline(&self) -> Settled<()> {
        let (mut marks, mut value) = (Vec::new(), Ok(()));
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

    /// Reads this as the user's type. One unknown part makes the whole unknown, and one secret part the whole secret.
    ///
    /// `outer` are the marks of all that it lies in.
    pub fn decode<T: DeserializeOwned>(&self, outer: &Marks) -> Result<Settled<T>, Mismatch> {
        let Settled { value, marks } = self.outline().marked(outer);
        let value = match value {
            Ok(()) => Ok(de::from_data(self).map_err(|mismatch| mismatch.withheld_if(marks.secret))?),
            Err(absence) => Err(absence),
        };
        Ok(Settled { value, marks })
    }

    /// Like `decode`, with a mismatch latched as an error about `what`.
    pub fn decode_or_fail<T: DeserializeOwned>(
        &self,
        outer: &Marks,
        what: impl FnOnce() -> String,
        site: Site,
    ) -> Settled<T> {
        self.decode(outer).unwrap_or_else(|mismatch| {
            let marks = self.outline().marks.with(outer);
            Settled::failed(misuse(mismatch.about(&what()), site)).marked(&marks)
        })
    }
}
