//! Reads inputs as the types that describe them. Each `Output` in such a type gets the marks of its own part.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::schema::{Case, Field, Object, Schema};
use crate::Output;
use crate::data::Data;
use crate::output::{Marks, Settled};

/// A part of some inputs.
#[derive(Clone)]
pub struct Reader<'a> {
    data: &'a Data,
    /// Those of the part itself, and of all that it lies in.
    marks: Marks,
    /// Whether an output around this part keeps its secrecy.
    is_in_output: bool,
}

/// Why a part does not fit its type.
pub struct Misfit {
    /// As in `.servers[2].port`.
    place: String,
    /// What follows the place in a sentence.
    problem: String,
}

/// A map that is being read as a struct.
pub struct Fields<'a> {
    whole: Reader<'a>,
    entries: &'a BTreeMap<String, Data>,
    /// In the order in which derived code reads them.
    rest: std::vec::IntoIter<Field>,
}

impl Misfit {
    fn new(problem: impl Into<String>) -> Self {
        Self { place: String::new(), problem: problem.into() }
    }

    fn within(mut self, step: &str) -> Self {
        self.place.insert_str(0, step);
        self
    }

    /// A sentence, as in "input `port` of `web:index:Page` is missing".
    pub(crate) fn about(&self, noun: &str, owner: &str) -> String {
        format!("{noun} `{}` of `{owner}` {}", self.place.trim_start_matches('.'), self.problem)
    }
}

const AS_OUTPUT: &str = "help: give it a plain value, or have the provider declare it as an `Output`";

#[allow(missing_docs)]
impl<'a> Reader<'a> {
    pub(crate) fn new(data: &'a Data) -> Self {
        Self { data: &Data::Null, marks: Marks::default(), is_in_output: false }.part(data)
    }

    fn part<'b>(&self, data: &'b Data) -> Reader<'b> {
        let mut marks = self.marks.clone();
        Reader { data: data.unmarked(&mut marks), marks, is_in_output: self.is_in_output }
    }

    fn unexpected(&self, expected: &str) -> Misfit {
        Misfit::new(match self.data {
            Data::Absent(_) => format!("must be a plain value, and is unknown in this run\n{AS_OUTPUT}"),
            Data::Null => "is missing".into(),
            _ => format!("must be {expected}"),
        })
    }

    pub(super) fn leaf<T: DeserializeOwned>(self) -> Result<T, Misfit> {
        let Settled { value, marks } = self.data.outline();
        if (self.marks.secret || marks.secret) && !self.is_in_output {
            return Err(Misfit::new(format!("must be a plain value, and is secret\n{AS_OUTPUT}")));
        }
        if let Err(absence) = value {
            return Err(self.part(&Data::Absent(absence)).unexpected(""));
        }
        match self.data.decode(&self.marks) {
            Ok(Settled { value: Ok(value), .. }) => Ok(value),
            Err(mismatch) if !matches!(self.data, Data::Null) => Err(Misfit::new(format!("is mistyped: {mismatch}"))),
            _ => Err(self.unexpected("")),
        }
    }

    pub(super) fn optional<T: Schema>(self) -> Result<Option<T>, Misfit> {
        if matches!(self.data, Data::Null) { Ok(None) } else { T::read(self).map(Some) }
    }

    pub(super) fn output<T: Schema>(self) -> Result<Output<T>, Misfit> {
        let Settled { value, marks } = self.data.outline().marked(&self.marks);
        let value = match value {
            Ok(()) => Ok(T::read(Self { is_in_output: true, ..self })?),
            Err(absence) => Err(absence),
        };
        Ok(Output::constant(Settled { value, marks }))
    }

    pub(super) fn items<T: Schema>(self) -> Result<Vec<T>, Misfit> {
        let Data::List(items) = self.data else { return Err(self.unexpected("a list")) };
        let read = |(index, item)| T::read(self.part(item)).map_err(|misfit| misfit.within(&format!("[{index}]")));
        items.iter().enumerate().map(read).collect()
    }

    pub(super) fn entries<T: Schema, Map: FromIterator<(String, T)>>(self) -> Result<Map, Misfit> {
        let Data::Map(map) = self.data else { return Err(self.unexpected("a map")) };
        map.0.iter().map(|(key, value)| Ok((key.clone(), self.part(value).under(self.shown(key))?))).collect()
    }

    /// A text from this part, as a message may have it.
    fn shown<'t>(&self, text: &'t str) -> &'t str {
        if self.marks.secret { "[secret]" } else { text }
    }

    fn under<T: Schema>(self, key: &str) -> Result<T, Misfit> {
        T::read(self).map_err(|misfit| misfit.within(&format!(".{key}")))
    }

    /// A key that the struct lacks is refused, since it is most likely a misspelt one that it has.
    pub fn object<T: Object>(self) -> Result<Fields<'a>, Misfit> {
        let Data::Map(map) = self.data else { return Err(self.unexpected("a map")) };
        let fields = T::fields();
        let is_stray = |key: &&str| !key.starts_with("__") && fields.iter().all(|field| field.key != *key);
        if let Some(stray) = map.keys().find(is_stray) {
            let known = listed(fields.iter().map(|field| field.key));
            let stray = self.shown(stray);
            return Err(Misfit::new(format!("is not in its schema, which has {known}")).within(&format!(".{stray}")));
        }
        Ok(Fields { whole: self, entries: &map.0, rest: fields.into_iter() })
    }

    /// The value of the case that this is.
    pub fn case(self, cases: &[Case]) -> Result<&'static str, Misfit> {
        let given: String = self.clone().leaf()?;
        let values = || cases.iter().map(|case| case.value);
        let stray = || Misfit::new(format!("is {:?}, and must be one of {}", self.shown(&given), listed(values())));
        values().find(|value| *value == given).ok_or_else(stray)
    }
}

#[allow(missing_docs)]
impl Fields<'_> {
    pub fn read<T: Schema>(&mut self) -> Result<T, Misfit> {
        let field = self.rest.next().expect("derived code reads the fields that it lists");
        let mut reader = self.whole.part(self.entries.get(field.key).unwrap_or(&Data::Null));
        if let (Data::Null, Some(default)) = (reader.data, &field.default) {
            reader = self.whole.part(default);
        }
        reader.marks.secret |= field.secret;
        reader.under(field.key)
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
