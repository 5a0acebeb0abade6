//! Rust expressions together with their types, and what can be done with them whatever program they come from.

mod coerce;
mod iteration;
mod outputs;
mod schema;
mod spelling;
mod types;
mod unify;

pub use iteration::Iteration;
pub use outputs::AwaitedOutput;
pub use spelling::map_path;
pub use types::{Builtin, ComponentInput, ComponentModule, Field, Record, Type};
pub use unify::{unify, unify_loosely};

use crate::rust::{Access, Code, CodeKind, Variable, literal};

/// Beyond this a double has no odd numbers, so it cannot stand for an integer.
const LARGEST_INTEGER: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// A Rust expression and its type.
#[derive(Clone)]
pub struct Typed {
    pub code: Code,
    pub ty: Type,
    pub ownership: Ownership,
    /// The outputs whose values the code uses. The code can run only in a closure that is given those values.
    pub awaits: Vec<AwaitedOutput>,
    pub constant: Option<Constant>,
    /// What to call a variable that holds it.
    pub name_hint: String,
}

/// Whether an expression owns its value, names it or borrows it.
#[derive(Clone, PartialEq)]
pub enum Ownership {
    Owned,
    Variable(Variable),
    /// A field or an item of something else.
    Place,
    Reference,
    /// A `&str` that stands for a `String`.
    StrSlice,
}

#[derive(Clone, PartialEq)]
pub enum Constant {
    Bool(bool),
    Number(f64),
    Text(String),
    /// The keys of a map literal.
    Keys(std::rc::Rc<[String]>),
}

impl Typed {
    pub fn owned(code: Code, ty: Type) -> Self {
        Self { code, ty, ownership: Ownership::Owned, awaits: Vec::new(), constant: None, name_hint: "value".into() }
    }

    pub fn variable(variable: &Variable, ty: Type) -> Self {
        Self {
            ownership: Ownership::Variable(variable.clone()),
            name_hint: variable.name.clone(),
            ..Self::owned(variable.place(), ty)
        }
    }

    pub fn null() -> Self {
        Self::owned(Code::atom("Value::Null"), Type::Null)
    }

    pub fn flag(flag: bool) -> Self {
        Self { constant: Some(Constant::Bool(flag)), ..Self::owned(Code::atom(flag.to_string()), Type::Bool) }
    }

    pub fn text(text: &str) -> Self {
        Self { constant: Some(Constant::Text(text.into())), ..Self::owned(Code::text(text), Type::Str) }
    }

    /// A whole number is an integer.
    pub fn number(number: f64) -> Self {
        if number.fract() != 0.0 || number.abs() > LARGEST_INTEGER {
            return Self::float(number);
        }
        Self {
            constant: Some(Constant::Number(number)),
            ..Self::owned(Code::atom(literal::integer(number)), Type::Integer)
        }
    }

    pub fn float(number: f64) -> Self {
        Self {
            constant: Some(Constant::Number(number)),
            ..Self::owned(Code::atom(literal::float(number)), Type::Number)
        }
    }

    pub fn constant_number(&self) -> Option<f64> {
        if let Some(Constant::Number(number)) = self.constant { Some(number) } else { None }
    }

    pub fn constant_text(&self) -> Option<&str> {
        if let Some(Constant::Text(text)) = &self.constant { Some(text) } else { None }
    }

    /// A value that is computed from this one, and so awaits the same outputs.
    pub fn derive(self, ty: Type, code: impl FnOnce(&Self) -> Code) -> Self {
        Self { code: code(&self), ty, ownership: Ownership::Owned, constant: None, ..self }
    }

    /// The result of calling one of its methods.
    pub fn method(self, name: impl Into<String>, arguments: impl IntoIterator<Item = Code>, ty: Type) -> Self {
        self.derive(ty, |it| it.code.clone().method(name, arguments))
    }

    pub fn with_try(self) -> Self {
        Self { code: self.code.with_try(), ..self }
    }

    pub fn with_ownership(self, ownership: Ownership) -> Self {
        Self { ownership, ..self }
    }

    pub fn with_name_hint(self, name_hint: &str) -> Self {
        Self { name_hint: name_hint.into(), ..self }
    }

    /// The value, owned.
    pub fn take(&self) -> Code {
        let code = self.code.clone();
        match &self.ownership {
            Ownership::Variable(variable) => variable.access(Access::Take),
            Ownership::Owned => code,
            Ownership::Place if self.ty.is_copy() => code,
            Ownership::Reference if self.ty.is_copy() => code.prefix("*"),
            Ownership::Place | Ownership::Reference => code.method("clone", []),
            Ownership::StrSlice => code.method("to_owned", []),
        }
    }

    pub fn borrow(&self) -> Code {
        match &self.ownership {
            Ownership::Variable(variable) => variable.access(Access::Borrow),
            Ownership::Owned | Ownership::Place => self.code.clone().prefix("&"),
            Ownership::Reference | Ownership::StrSlice => self.code.clone(),
        }
    }

    /// The value as an argument for a parameter that accepts a value or a reference, and keeps neither.
    pub fn as_argument(&self) -> Code {
        let mut code =
            if self.ty.is_copy() || self.ownership == Ownership::Owned { self.take() } else { self.borrow() };
        let is_taken = |part: &Code| matches!(&part.kind, CodeKind::Use(variable, Access::Take) if !variable.is_copy);
        let CodeKind::Group(open, close) = &mut code.kind else { return code };
        let is_tuple = *close == ")" && open == "(";
        let is_list_of_variables = open == "vec![" && code.parts.iter().all(is_taken);
        if is_tuple || is_list_of_variables {
            for part in code.parts.iter_mut().filter(|part| is_taken(part)) {
                if let CodeKind::Use(_, access) = &mut part.kind {
                    *access = Access::Borrow;
                }
            }
        }
        as_array(code)
    }

    /// The value as an argument for a macro that borrows its arguments.
    pub fn as_macro_argument(&self) -> Code {
        if self.ownership == Ownership::Owned { self.as_argument() } else { self.code.clone() }
    }

    /// The value as the receiver of a method that borrows it.
    pub fn as_receiver(&self) -> Code {
        as_array(self.code.clone())
    }

    /// The value as an operand of `==`.
    pub fn as_operand(&self) -> Code {
        match &self.ownership {
            Ownership::Variable(variable) => variable.access(Access::Compare),
            Ownership::Reference => self.code.clone().prefix("*"),
            _ => self.code.clone(),
        }
    }

    /// Text, for a parameter of the type `&str`.
    pub fn as_text(&self) -> Code {
        if self.ty == Type::Str { self.take() } else { self.borrow() }
    }

    /// Text as a `&str`, where nothing would coerce it to one.
    pub fn as_str(&self) -> Code {
        if self.ty == Type::Str || self.ownership == Ownership::StrSlice {
            self.as_text()
        } else {
            self.code.clone().method("as_str", [])
        }
    }
}

/// A list that is only looked at needs no `Vec`. serde knows arrays of up to 32 items.
fn as_array(mut code: Code) -> Code {
    if let CodeKind::Group(open, _) = &mut code.kind
        && open == "vec!["
        && (1..=32).contains(&code.parts.len())
    {
        *open = "[".into();
    }
    code
}
