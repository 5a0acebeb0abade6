//! Known values of a schema's object types.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Value;
use crate::data::{Data, Mismatch};
use crate::output::Marks;

/// It keeps every field that the provider sent, so one that the schema lacks is passed on and breaks nothing.
#[derive(Clone, PartialEq)]
pub struct Object(Rc<BTreeMap<String, Value>>);

impl Object {
    /// Panics if the provider sent something of another type than its schema says.
    #[track_caller]
    pub fn field<T: DeserializeOwned>(&self, key: &str) -> T {
        match read_tolerantly(&Data::from_input(&self.0.get(key)), &Marks::default()) {
            Ok(value) => value,
            Err(mismatch) => panic!("{}", mismatch.about(&format!("field `{key}`"))),
        }
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        BTreeMap::serialize(&self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BTreeMap::deserialize(deserializer).map(|fields| Self(Rc::new(fields)))
    }
}

/// Reads data that has no unknown in it. Providers leave out empty values that their schemas call required, so what is
/// absent reads as its type's empty value.
pub(super) fn read_tolerantly<T: DeserializeOwned>(data: &Data, marks: &Marks) -> Result<T, Mismatch> {
    match data.unmarked(&mut Default::default()) {
        Data::Null => T::deserialize(Empty),
        _ => data.decode(marks)?.value.map_err(|_| Mismatch::plain("it is not known")),
    }
}

struct Empty;

macro_rules! empty {
    ($($method:ident => $visit:ident($($value:expr)?);)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            visitor.$visit($($value)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Empty {
    type Error = Mismatch;

    empty! {
        deserialize_any => visit_unit();
        deserialize_bool => visit_bool(false);
        deserialize_i64 => visit_i64(0);
        deserialize_f64 => visit_f64(0.0);
        deserialize_string => visit_str("");
        deserialize_seq => visit_seq(SeqDeserializer::new(std::iter::empty::<()>()));
        deserialize_map => visit_map(MapDeserializer::new(std::iter::empty::<((), ())>()));
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i128 u8 u16 u32 u64 u128 f32 char str bytes byte_buf option unit unit_struct newtype_struct tuple
        tuple_struct struct enum identifier ignored_any
    }
}
