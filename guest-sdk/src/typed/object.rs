//! Known values of a schema's object types.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Value;
use crate::data::{Data, Mismatch};
use crate::error::halt;
use crate::executor::{Exposure, Site};
use crate::output::Marks;

/// The fields of an object. All the fields that the provider sent are kept, so a field that the schema lacks is passed
/// on and causes no error.
#[derive(Clone, PartialEq)]
pub struct Object(Rc<BTreeMap<String, Value>>);

impl Object {
    /// Reads a field. If the provider sent a value of another type than the schema's, the run fails at the caller's
    /// line. The caller then gets an empty value, and from then on nothing reaches the engine.
    #[track_caller]
    pub fn field<T: DeserializeOwned>(&self, key: &str) -> T {
        let mismatch = match read_tolerantly(&Data::from_input(&self.0.get(key)), &Marks::default()) {
            Ok(value) => return value,
            Err(mismatch) => mismatch.redacted_if(Exposure::current().has_secret),
        };
        let problem = format!(
            "the provider's value for `{}` does not fit its schema: {}\n\
             help: report this to the provider's makers; meanwhile `Value::of` gives the object as it was sent",
            mismatch.path_from(key),
            mismatch.message
        );
        // An asset and a resource have no empty value.
        let Ok(empty) = T::deserialize(Empty) else { panic!("{problem}") };
        halt(problem, Site::caller());
        empty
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

/// Deserializes data that holds no unknown. Providers leave out empty values even where their schemas require them, so
/// an absent value is read as the empty value of its type.
pub(super) fn read_tolerantly<T: DeserializeOwned>(data: &Data, marks: &Marks) -> Result<T, Mismatch> {
    match data.unmarked(&mut Default::default()) {
        Data::Null => T::deserialize(Empty),
        _ => data.decode(marks)?.value.map_err(|_| Mismatch::plain("it is not known")),
    }
}

/// A deserializer that produces the empty value of the requested type.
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
