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
    /// The comments at the ends of the files, after the last block.
    pub comments: Vec<String>,
}

/// A block. A local variable is a block of the kind [`LOCAL`], with its name as the label and one attribute.
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub attributes: Vec<KeyValue>,
    pub blocks: Vec<Block>,
    /// The span of its keyword and labels.
    pub span: Span,
    pub comments: Vec<String>,
    /// Whether an empty line or a comment separates it from the block above.
    pub starts_paragraph: bool,
}

/// The kind of a local variable's block. It cannot clash with a real kind, since it is not an identifier.
pub const LOCAL: &str = "=";

/// An attribute of a block, or an entry of an object. Its comments are stored in its value.
pub struct KeyValue {
    pub key: Expression,
    pub value: Expression,
}

pub struct Expression {
    pub kind: ExprKind,
    pub span: Span,
    pub comments: Vec<String>,
}

pub enum ExprKind {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    Template(Vec<Expression>),
    List(Vec<Expression>),
    Object(Vec<KeyValue>),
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
    /// If there is a key, the result is a map. Otherwise it is a list.
    pub key: Option<Expression>,
    pub value: Expression,
    pub condition: Option<Expression>,
    /// Whether the values of each key are put in a list.
    pub groups: bool,
    /// Whether it was written as a splat, which treats a value that is not a list as a list of one item.
    pub is_splat: bool,
}

impl Expression {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span, comments: Vec::new() }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let ExprKind::Text(text) = &self.kind { Some(text) } else { None }
    }

    pub fn text(&self) -> Result<&str> {
        self.as_text().ok_or_else(|| self.span.problem("this must be written out as a string"))
    }

    pub fn flag(&self) -> Result<bool> {
        if let ExprKind::Bool(flag) = self.kind {
            Ok(flag)
        } else {
            Err(self.span.problem("this must be `true` or `false`"))
        }
    }

    pub fn items(&self) -> Result<&[Expression]> {
        if let ExprKind::List(items) = &self.kind {
            Ok(items)
        } else {
            Err(self.span.problem("this must be written out as a list"))
        }
    }

    pub fn entries(&self) -> Result<&[KeyValue]> {
        match &self.kind {
            ExprKind::Object(entries) => Ok(entries),
            ExprKind::Null => Ok(&[]),
            _ => Err(self.span.problem("this must be written out as an object")),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, ExprKind::Null)
    }
}

impl KeyValue {
    /// Its key, or an empty string if the key is computed.
    pub fn name(&self) -> &str {
        self.key.as_text().unwrap_or_default()
    }
}

/// The attribute that sets the name by which the engine knows a declaration, if that differs from its name in the
/// program.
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

    pub fn inputs(&self) -> impl Iterator<Item = &KeyValue> {
        self.attributes.iter().filter(|entry| entry.name() != LOGICAL_NAME)
    }

    pub fn options(&self) -> impl Iterator<Item = &KeyValue> {
        self.blocks.iter().flat_map(|options| &options.attributes).filter(|entry| !entry.value.is_null())
    }

    pub fn range(&self) -> Option<&Expression> {
        self.options().find(|option| option.name() == "range").map(|option| &option.value)
    }

    /// Refuses any attribute but these.
    pub fn allow(&self, known: &[&str]) -> Result<()> {
        match self.inputs().find(|entry| !known.contains(&entry.name())) {
            Some(KeyValue { key, .. }) => {
                Err(key.span.problem(format!("a `{}` block has only `{}`", self.kind, known.join("`, `"))))
            }
            None => Ok(()),
        }
    }
}
