//! Reads inputs into types that implement `Schema`. Each `Output` in such a type gets the marks of the part of the
//! inputs that it was read from.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::schema::{Case, Field, Object, Schema};
use crate::Output;
use crate::data::Data;
use crate::output::{Marks, Settled};

/// Reads one part of a component's inputs, a method's arguments or a policy's settings.
#[derive(Clone)]
pub struct Reader<'a> {
    data: &'a Data,
    /// The marks of this part and of the values that enclose it.
    marks: Marks,
    /// Whether this part is read inside an `Output`, which preserves its secrecy.
    is_in_output: bool,
}

/// The error for a part that does not fit its type.
pub struct TypeError {
    /// The path to the part, as in `.servers[2].port`.
    path: String,
    /// The rest of the sentence that starts with the path, such as "is missing".
    problem: String,
}

/// A map that is being read as a struct.
pub struct Fields<'a> {
    whole: Reader<'a>,
    entries: &'a BTreeMap<String, Data>,
    /// The fields that have not been read yet, in the order in which derived code reads them.
    rest: std::vec::IntoIter<Field>,
}

impl TypeError {
    fn new(problem: impl Into<String>) -> Self {
        Self { path: String::new(), problem: problem.into() }
    }

    fn within(mut self, segment: &str) -> Self {
        self.path.insert_str(0, segment);
        self
    }

    /// The full message, as in "input `port` of `web:index:Page` is missing".
    pub(crate) fn describe(&self, noun: &str, owner: &str) -> String {
        format!("{noun} `{}` of `{owner}` {}", self.path.trim_start_matches('.'), self.problem)
    }
}

const PLAIN_INPUT_HELP: &str = "help: give it a plain value, or have the provider declare it as an `Output`";

#[allow(missing_docs)]
impl<'a> Reader<'a> {
    pub(crate) fn new(data: &'a Data) -> Self {
        Self { data: &Data::Null, marks: Marks::default(), is_in_output: false }.part(data)
    }

    fn part<'b>(&self, data: &'b Data) -> Reader<'b> {
        let mut marks = self.marks.clone();
        Reader { data: data.unmarked(&mut marks), marks, is_in_output: self.is_in_output }
    }

    fn unexpected(&self, expected: &str) -> TypeError {
        TypeError::new(match self.data {
            Data::Absent(_) => format!("must be a plain value, and is unknown in this run\n{PLAIN_INPUT_HELP}"),
            Data::Null => "is missing".into(),
            _ => format!("must be {expected}"),
        })
    }

    pub(super) fn leaf<T: DeserializeOwned>(self) -> Result<T, TypeError> {
        let Settled { value, marks } = self.data.summary();
        if (self.marks.secret || marks.secret) && !self.is_in_output {
            return Err(TypeError::new(format!("must be a plain value, and is secret\n{PLAIN_INPUT_HELP}")));
        }
        if let Err(absence) = value {
            return Err(self.part(&Data::Absent(absence)).unexpected(""));
        }
        match self.data.decode(&self.marks) {
            Ok(Settled { value: Ok(value), .. }) => Ok(value),
            Err(mismatch) if !matches!(self.data, Data::Null) => {
                Err(TypeError::new(format!("is mistyped: {mismatch}")))
            }
            _ => Err(self.unexpected("")),
        }
    }

    pub(super) fn optional<T: Schema>(self) -> Result<Option<T>, TypeError> {
        if matches!(self.data, Data::Null) { Ok(None) } else { T::read(self).map(Some) }
    }

    pub(super) fn output<T: Schema>(self) -> Result<Output<T>, TypeError> {
        let Settled { value, marks } = self.data.summary().marked(&self.marks);
        let value = match value {
            Ok(()) => Ok(T::read(Self { is_in_output: true, ..self })?),
            Err(absence) => Err(absence),
        };
        Ok(Output::constant(Settled { value, marks }))
    }

    pub(super) fn items<T: Schema>(self) -> Result<Vec<T>, TypeError> {
        let Data::List(items) = self.data else { return Err(self.unexpected("a list")) };
        let read = |(index, item)| T::read(self.part(item)).map_err(|error| error.within(&format!("[{index}]")));
        items.iter().enumerate().map(read).collect()
    }

    pub(super) fn entries<T: Schema, Map: FromIterator<(String, T)>>(self) -> Result<Map, TypeError> {
        let Data::Map(map) = self.data else { return Err(self.unexpected("a map")) };
        map.0.iter().map(|(key, value)| Ok((key.clone(), self.part(value).read_at_key(self.masked(key))?))).collect()
    }

    /// Returns `text`, which comes from this part, or a mask if this part is secret.
    fn masked<'t>(&self, text: &'t str) -> &'t str {
        if self.marks.secret { "[secret]" } else { text }
    }

    fn read_at_key<T: Schema>(self, key: &str) -> Result<T, TypeError> {
        T::read(self).map_err(|error| error.within(&format!(".{key}")))
    }

    /// Starts to read a map as a struct. A key that the struct lacks is an error, since it is most likely a misspelt
    /// field.
    pub fn object<T: Object>(self) -> Result<Fields<'a>, TypeError> {
        let Data::Map(map) = self.data else { return Err(self.unexpected("a map")) };
        let fields = T::fields();
        let is_unexpected = |key: &&str| !key.starts_with("__") && fields.iter().all(|field| field.key != *key);
        if let Some(unexpected) = map.keys().find(is_unexpected) {
            let known = quoted_list(fields.iter().map(|field| field.key));
            let key = self.masked(unexpected);
            return Err(TypeError::new(format!("is not in its schema, which has {known}")).within(&format!(".{key}")));
        }
        Ok(Fields { whole: self, entries: &map.0, rest: fields.into_iter() })
    }

    /// Reads an enum, and returns the value of the case that this part matches.
    pub fn case(self, cases: &[Case]) -> Result<&'static str, TypeError> {
        let given: String = self.clone().leaf()?;
        let values = || cases.iter().map(|case| case.value);
        match values().find(|value| *value == given) {
            Some(value) => Ok(value),
            None => Err(TypeError::new(format!(
                "is {:?}, and must be one of {}",
                self.masked(&given),
                quoted_list(values())
            ))),
        }
    }
}

#[allow(missing_docs)]
impl Fields<'_> {
    pub fn read<T: Schema>(&mut self) -> Result<T, TypeError> {
        let field = self.rest.next().expect("derived code reads the fields that it lists");
        let mut reader = self.whole.part(self.entries.get(field.key).unwrap_or(&Data::Null));
        if let (Data::Null, Some(default)) = (reader.data, &field.default) {
            reader = self.whole.part(default);
        }
        reader.marks.secret |= field.secret;
        reader.read_at_key(field.key)
    }
}

fn quoted_list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
