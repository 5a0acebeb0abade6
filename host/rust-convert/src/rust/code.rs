//! The tree of Rust code. Every node has the same shape, so a pass needs to know only the kinds that it handles.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use wardian_rust_codegen::naming::Words;

#[derive(Debug, Clone, PartialEq)]
pub struct Code {
    pub kind: CodeKind,
    pub parts: Vec<Code>,
    /// The lines of the comment above it.
    pub comments: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CodeKind {
    Atom(String),
    Use(Variable, Access),
    /// A variable in a pattern.
    Bind(Variable),
    Prefix(&'static str),
    /// An operator, or the `:` or `=>` of a pair.
    Infix(&'static str),
    /// Parts between commas: a call, a macro, an array, a tuple or a struct.
    Group(String, &'static str),
    /// `format!` or `interpolate!`, with the text before, between and after its parts.
    Format(&'static str, Vec<String>),
    /// A receiver, and then steps.
    Chain,
    Method(String),
    Field(String),
    Index,
    /// `?`, which only ever follows the SDK's `Result`.
    Try,
    /// `.context(..)?` on an `Option`, with its message.
    Context(String),
    /// A pattern and a body.
    Closure(Capture),
    Block,
    Statement,
    /// A pattern and a value, and the type if it must be written.
    Let(Option<String>),
    /// A pattern, a source and a block.
    For,
    If,
    /// A subject, and then arms.
    Match,
    Arm,
    /// A head, which may bind variables, and a block. The string goes between them, as a return type does.
    Item(String),
    BlankLine,
}

/// How a variable is used. Whether that needs `&`, `*` or a clone is decided once all its uses are known.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    /// As a receiver, or wherever else a reference does as well as a value.
    Place,
    Borrow,
    /// As an operand of a comparison.
    Compare,
    Take,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Capture {
    /// It borrows, and runs once.
    Once,
    /// It borrows, and may run again.
    Repeated,
    /// It owns what it uses, and runs once.
    Moved,
    /// It owns what it uses, is async, and may run again.
    Callback,
}

/// Two variables are equal only if one is a clone of the other. The name is a preference, and changes if it clashes.
#[derive(Debug, Clone)]
pub struct Variable(Rc<VariableInfo>);

#[derive(Debug)]
pub struct VariableInfo {
    pub name: String,
    pub is_copy: bool,
    pub is_reference: bool,
}

impl Variable {
    pub fn new(name: &str, is_copy: bool, is_reference: bool) -> Self {
        Self(Rc::new(VariableInfo { name: Words::of(name).snake(&["combine"]), is_copy, is_reference }))
    }

    pub fn owned(name: &str) -> Self {
        Self::new(name, false, false)
    }

    pub fn bind(&self) -> Code {
        Code::new(CodeKind::Bind(self.clone()), [])
    }

    pub fn access(&self, access: Access) -> Code {
        Code::new(CodeKind::Use(self.clone(), access), [])
    }

    pub fn place(&self) -> Code {
        self.access(Access::Place)
    }
}

impl std::ops::Deref for Variable {
    type Target = VariableInfo;

    fn deref(&self) -> &VariableInfo {
        &self.0
    }
}

impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Variable {}

impl Hash for Variable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).hash(state);
    }
}
