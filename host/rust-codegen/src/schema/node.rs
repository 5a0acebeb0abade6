//! A value of the schema's JSON together with its JSON pointer, so that every error can point at its cause.

use serde_json::Value as Json;

/// What is wrong with a schema, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the schema is malformed at {place}: {problem}")]
pub struct SchemaError {
    /// A JSON pointer such as `#/types/pkg:index:Pet`, or a line and a column.
    pub place: String,
    pub problem: String,
}

pub(super) type Result<T> = std::result::Result<T, SchemaError>;

pub(crate) fn read_json(text: &str) -> Result<Json> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        let problem = error.to_string();
        let problem = problem.rsplit_once(" at line ").map_or(problem.as_str(), |(problem, _)| problem).into();
        SchemaError { place: format!("line {}, column {}", error.line(), error.column()), problem }
    })
}

/// A value that is absent reads as null, and null reads as empty, as it does in the engine.
#[derive(Clone)]
pub(super) struct JsonNode<'a> {
    pub json: &'a Json,
    pointer: String,
}

impl<'a> JsonNode<'a> {
    pub fn root(json: &'a Json) -> Self {
        Self { json, pointer: "#".into() }
    }

    pub fn error(&self, problem: impl Into<String>) -> SchemaError {
        SchemaError { place: self.pointer.escape_debug().to_string(), problem: problem.into() }
    }

    pub fn expected(&self, what: &str) -> SchemaError {
        let found = match self.json {
            Json::Null => "nothing",
            Json::Bool(_) => "a boolean",
            Json::Number(_) => "a number",
            Json::String(_) => "a string",
            Json::Array(_) => "a list",
            Json::Object(_) => "an object",
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub fn is_absent(&self) -> bool {
        self.json.is_null()
    }

    pub fn get(&self, key: &str) -> Result<JsonNode<'a>> {
        match self.json {
            Json::Object(_) | Json::Null => Ok(self.child(key, &self.json[key])),
            _ => Err(self.expected("an object")),
        }
    }

    fn child(&self, key: &str, json: &'a Json) -> JsonNode<'a> {
        let mut pointer = String::with_capacity(self.pointer.len() + key.len() + 1);
        pointer.extend([self.pointer.as_str(), "/"]);
        if key.contains('~') || key.contains('/') {
            pointer += &key.replace('~', "~0").replace('/', "~1");
        } else {
            pointer += key;
        }
        JsonNode { json, pointer }
    }

    /// Sorted by key, so that the order in which a schema was written changes nothing.
    pub fn entries(&self) -> Result<Vec<(&'a str, JsonNode<'a>)>> {
        let mut entries: Vec<_> = match self.json {
            Json::Object(map) => map.iter().map(|(key, json)| (key.as_str(), self.child(key, json))).collect(),
            Json::Null => Vec::new(),
            _ => return Err(self.expected("an object")),
        };
        entries.sort_by_key(|(key, _)| *key);
        Ok(entries)
    }

    pub fn items(&self) -> Result<Vec<JsonNode<'a>>> {
        match self.json {
            Json::Array(items) => {
                Ok(items.iter().enumerate().map(|(index, item)| self.child(&index.to_string(), item)).collect())
            }
            Json::Null => Ok(Vec::new()),
            _ => Err(self.expected("a list")),
        }
    }

    pub fn as_text(&self) -> Result<&'a str> {
        self.json.as_str().ok_or_else(|| self.expected("a string"))
    }

    /// The text under a key, unless it is absent or empty.
    pub fn text(&self, key: &str) -> Result<Option<&'a str>> {
        match &self.json[key] {
            Json::String(text) => Ok(Some(text.as_str()).filter(|text| !text.is_empty())),
            Json::Null if self.json.is_object() => Ok(None),
            _ => {
                let child = self.get(key)?;
                if child.is_absent() { Ok(None) } else { Err(child.expected("a string")) }
            }
        }
    }

    pub fn required_text(&self, key: &str) -> Result<&'a str> {
        self.text(key)?.ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        match &self.json[key] {
            Json::Bool(flag) => Ok(*flag),
            Json::Null => Ok(false),
            _ => Err(self.get(key)?.expected("true or false")),
        }
    }
}
