//! The stack's configuration, read into any type through serde.

use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};

use crate::boundary::{host, wit};
use crate::data::{Data, Mismatch};
use crate::output::{Marks, Settled};
use crate::{Error, Output, Result};

/// The stack's configuration.
///
/// A key belongs to the project unless it names its namespace, as `aws:region` does. A value can be read as a string, a
/// number, a boolean, or, if it is structured, as any type that implements `Deserialize`.
#[derive(Clone)]
pub struct Config {
    project: String,
}

impl Config {
    pub(crate) fn new(project: &str) -> Self {
        Self { project: project.into() }
    }

    /// Reads a value that may be absent. A secret is refused, since it would lose its secrecy here.
    #[track_caller]
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        match self.lookup(key) {
            (key, Some(setting)) if setting.secret => Err(Error::new(format_args!(
                "configuration `{key}` is secret: read it with `get_secret` or `require_secret`, which keep it so"
            ))),
            (key, Some(setting)) => parse(&key, setting).map(Some),
            (_, None) => Ok(None),
        }
    }

    /// Reads a value that must be there. A secret is refused, since it would lose its secrecy here.
    #[track_caller]
    pub fn require<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        self.required(self.get(key)?, key, "")
    }

    /// Reads a value that may be absent, as a secret. It need not be stored as one.
    #[track_caller]
    pub fn get_secret<T: DeserializeOwned + 'static>(&self, key: &str) -> Result<Option<Output<T>>> {
        let (key, Some(setting)) = self.lookup(key) else { return Ok(None) };
        host()
            .conceal(setting.parsed.iter().flatten().cloned().chain([wit::Node::Text(setting.text.clone())]).collect());
        let value = parse(&key, setting)?;
        Ok(Some(Output::constant(Settled { value: Ok(value), marks: Marks::secret() })))
    }

    /// Reads a value that must be there, as a secret. It need not be stored as one.
    #[track_caller]
    pub fn require_secret<T: DeserializeOwned + 'static>(&self, key: &str) -> Result<Output<T>> {
        self.required(self.get_secret(key)?, key, " --secret")
    }

    fn full_key(&self, key: &str) -> String {
        if key.contains(':') { key.into() } else { format!("{}:{key}", self.project) }
    }

    fn lookup(&self, key: &str) -> (String, Option<wit::Setting>) {
        let key = self.full_key(key);
        let setting = host().config(&key);
        (key, setting)
    }

    #[track_caller]
    fn required<T>(&self, value: Option<T>, key: &str, flag: &str) -> Result<T> {
        let Some(value) = value else {
            let key = self.full_key(key);
            let cure = format!("set it with `pulumi config set{flag} {key} VALUE`");
            return Err(Error::new(format_args!("configuration `{key}` is missing: {cure}")));
        };
        Ok(value)
    }
}

#[track_caller]
fn parse<T: DeserializeOwned>(key: &str, setting: wit::Setting) -> Result<T> {
    let parsed = setting.parsed.map(Data::from_nodes);
    match T::deserialize(Setting { text: &setting.text, parsed: parsed.as_ref() }) {
        Ok(value) => Ok(value),
        Err(mismatch) => {
            let flag = if mismatch.is_nested() { " --path" } else { "" };
            let place = mismatch.place_in(key);
            Err(Error::new(format_args!(
                "configuration `{place}` is mistyped: {}; correct it with `pulumi config set{flag}`",
                mismatch.message
            )))
        }
    }
}

/// The engine gives every value as text, so the type that is asked for decides how that text is read.
struct Setting<'a> {
    text: &'a str,
    parsed: Option<&'a Data>,
}

impl<'a> Setting<'a> {
    fn structure(&self) -> Option<&'a Data> {
        self.parsed.filter(|data| matches!(data, Data::List(_) | Data::Map(_)))
    }
}

macro_rules! parse_text {
    ($($method:ident $visit:ident $expected:literal;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            let unreadable = |_| Mismatch::custom(format_args!("expected {}, found {:?}", $expected, self.text));
            visitor.$visit(self.text.trim().to_ascii_lowercase().parse().map_err(unreadable)?)
        }
    )*};
}

macro_rules! take_text {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            visitor.visit_str(self.text)
        }
    )*};
}

impl<'de> Deserializer<'de> for Setting<'de> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.structure() {
            Some(data) => data.deserialize_any(visitor),
            None => visitor.visit_str(self.text),
        }
    }

    parse_text! {
        deserialize_bool visit_bool "true or false";
        deserialize_i8 visit_i64 "a whole number";
        deserialize_i16 visit_i64 "a whole number";
        deserialize_i32 visit_i64 "a whole number";
        deserialize_i64 visit_i64 "a whole number";
        deserialize_i128 visit_i128 "a whole number";
        deserialize_u8 visit_u64 "a whole number, 0 or more";
        deserialize_u16 visit_u64 "a whole number, 0 or more";
        deserialize_u32 visit_u64 "a whole number, 0 or more";
        deserialize_u64 visit_u64 "a whole number, 0 or more";
        deserialize_u128 visit_u128 "a whole number, 0 or more";
        deserialize_f32 visit_f64 "a number";
        deserialize_f64 visit_f64 "a number";
    }

    take_text!(deserialize_char deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.structure() {
            Some(data) => data.deserialize_enum(name, variants, visitor),
            None => visitor.visit_enum(self.text.into_deserializer()),
        }
    }

    serde::forward_to_deserialize_any!(unit unit_struct seq tuple tuple_struct map struct identifier ignored_any);
}
