//! A program as it is written, with its comments and positions, and without HCL's sugar.

mod comments;
mod expression;
mod file;
mod names;
mod order;
mod path;
mod spacing;
mod template;

pub use file::{parse, parse_type};
pub use order::order;
pub use path::property_path;

use crate::diagnostic::{Result, Span};

/// All the files of one folder.
#[derive(Default)]
pub struct Program {
    pub blocks: Vec<Block>,
    /// The comments that nothing follows.
    pub notes: Vec<String>,
}

/// A block. A local variable is one of the kind [`LOCAL`], with its name as the label and one attribute.
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub attributes: Vec<Entry>,
    pub blocks: Vec<Block>,
    /// Of its head.
    pub span: Span,
    pub notes: Vec<String>,
    /// Whether an empty line or a comment sets it off from what is above it.
    pub is_apart: bool,
}

/// No identifier is spelled so.
pub const LOCAL: &str = "=";

/// An attribute of a block, or an entry of an object. Its comment is its value's.
pub struct Entry {
    pub key: Expression,
    pub value: Expression,
}

pub struct Expression {
    pub form: Form,
    pub span: Span,
    pub notes: Vec<String>,
}

pub enum Form {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    Template(Vec<Expression>),
    List(Vec<Expression>),
    Object(Vec<Entry>),
    Name(String),
    Attribute(Box<Expression>, String),
    Index(Box<[Expression; 2]>),
    Call(Call),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    For(Box<For>),
}

pub struct Call {
    pub name: String,
    pub arguments: Vec<Expression>,
    /// Whether the last argument is a list of arguments.
    pub expands: bool,
}

pub struct For {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Expression,
    /// With one, it makes a map.
    pub key: Option<Expression>,
    pub value: Expression,
    pub condition: Option<Expression>,
    /// Whether the values of each key are put in a list.
    pub groups: bool,
    /// Whether it was written as a splat, which takes what is no list for a list of one.
    pub is_splat: bool,
}

impl Expression {
    pub fn new(form: Form, span: Span) -> Self {
        Self { form, span, notes: Vec::new() }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Form::Text(text) = &self.form { Some(text) } else { None }
    }

    pub fn text(&self) -> Result<&str> {
        self.as_text().ok_or_else(|| self.span.problem("this must be written out as a string"))
    }

    pub fn flag(&self) -> Result<bool> {
        if let Form::Bool(flag) = self.form {
            Ok(flag)
        } else {
            Err(self.span.problem("this must be `true` or `false`"))
        }
    }

    pub fn items(&self) -> Result<&[Expression]> {
        if let Form::List(items) = &self.form {
            Ok(items)
        } else {
            Err(self.span.problem("this must be written out as a list"))
        }
    }

    pub fn entries(&self) -> Result<&[Entry]> {
        match &self.form {
            Form::Object(entries) => Ok(entries),
            Form::Null => Ok(&[]),
            _ => Err(self.span.problem("this must be written out as an object")),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.form, Form::Null)
    }
}

impl Entry {
    /// Its key, which is empty if that is computed.
    pub fn name(&self) -> &str {
        self.key.as_text().unwrap_or_default()
    }
}

/// The attribute that gives a declaration another name towards the engine than in the program.
const LOGICAL_NAME: &str = "__logicalName";

impl Block {
    pub fn attribute(&self, name: &str) -> Option<&Expression> {
        self.attributes.iter().find(|entry| entry.name() == name).map(|entry| &entry.value)
    }

    /// What the program calls it.
    pub fn name(&self) -> &str {
        let label = if self.kind == "hook" { self.labels.last() } else { self.labels.first() };
        label.map_or("", String::as_str)
    }

    /// Whether expressions can refer to it.
    pub fn is_named(&self) -> bool {
        !matches!(self.kind.as_str(), "output" | "package" | "pulumi")
    }

    pub fn logical_name(&self) -> Result<&str> {
        self.attribute(LOGICAL_NAME).map_or(Ok(self.name()), Expression::text)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Entry> {
        self.attributes.iter().filter(|entry| entry.name() != LOGICAL_NAME)
    }

    pub fn options(&self) -> impl Iterator<Item = &Entry> {
        self.blocks.iter().flat_map(|options| &options.attributes).filter(|entry| !entry.value.is_null())
    }

    pub fn range(&self) -> Option<&Expression> {
        self.options().find(|option| option.name() == "range").map(|option| &option.value)
    }

    /// Refuses any attribute but these.
    pub fn allow(&self, known: &[&str]) -> Result<()> {
        match self.inputs().find(|entry| !known.contains(&entry.name())) {
            Some(Entry { key, .. }) => {
                Err(key.span.problem(format!("a `{}` block has only `{}`", self.kind, known.join("`, `"))))
            }
            None => Ok(()),
        }
    }
}
