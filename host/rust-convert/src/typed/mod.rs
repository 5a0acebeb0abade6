//! Rust expressions together with their types, and what can be done with them whatever program they come from.

mod coerce;
mod schema;
mod spelling;
mod types;
mod unify;
mod waits;
mod walk;

pub use spelling::map_path;
pub use types::{Builtin, Field, Input, Module, Record, Type};
pub use unify::{unify, unify_loosely};
pub use waits::Wait;
pub use walk::Walk;

use crate::rust::{Access, Code, Kind, Variable, literal};

/// Beyond this a double has no odd numbers, so it is no use as an integer.
const LARGEST_INTEGER: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

#[derive(Clone)]
pub struct Typed {
    pub code: Code,
    pub of: Type,
    pub held: Held,
    /// The outputs whose values the code uses. It can run only in a closure that is given them.
    pub waits: Vec<Wait>,
    pub constant: Option<Constant>,
    /// What to call a variable that holds it.
    pub hint: String,
}

/// What the code is to its value.
#[derive(Clone, PartialEq)]
pub enum Held {
    Owned,
    Variable(Variable),
    /// A field or an item of something else.
    Place,
    Reference,
    /// A `&str` that stands for a `String`.
    Slice,
}

#[derive(Clone, PartialEq)]
pub enum Constant {
    Bool(bool),
    Number(f64),
    Text(String),
    /// Of a map that is written out.
    Keys(std::rc::Rc<[String]>),
}

impl Typed {
    pub fn owned(code: Code, of: Type) -> Self {
        Self { code, of, held: Held::Owned, waits: Vec::new(), constant: None, hint: "value".into() }
    }

    pub fn variable(variable: &Variable, of: Type) -> Self {
        Self {
            held: Held::Variable(variable.clone()),
            hint: variable.name.clone(),
            ..Self::owned(variable.place(), of)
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

    /// A value that is computed from this one, and so waits for the same outputs.
    pub fn derive(self, of: Type, code: impl FnOnce(&Self) -> Code) -> Self {
        Self { code: code(&self), of, held: Held::Owned, constant: None, ..self }
    }

    /// The result of calling one of its methods.
    pub fn method(self, name: impl Into<String>, arguments: impl IntoIterator<Item = Code>, of: Type) -> Self {
        self.derive(of, |it| it.code.clone().method(name, arguments))
    }

    pub fn tried(self) -> Self {
        Self { code: self.code.tried(), ..self }
    }

    pub fn held(self, held: Held) -> Self {
        Self { held, ..self }
    }

    pub fn named(self, hint: &str) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// The value, owned.
    pub fn take(&self) -> Code {
        let code = self.code.clone();
        match &self.held {
            Held::Variable(variable) => variable.access(Access::Take),
            Held::Owned => code,
            Held::Place if self.of.is_copy() => code,
            Held::Reference if self.of.is_copy() => code.prefix("*"),
            Held::Place | Held::Reference => code.method("clone", []),
            Held::Slice => code.method("to_owned", []),
        }
    }

    pub fn borrow(&self) -> Code {
        match &self.held {
            Held::Variable(variable) => variable.access(Access::Borrow),
            Held::Owned | Held::Place => self.code.clone().prefix("&"),
            Held::Reference | Held::Slice => self.code.clone(),
        }
    }

    /// For a parameter that takes a value and a reference alike, and keeps neither.
    pub fn pass(&self) -> Code {
        let mut code = if self.of.is_copy() || self.held == Held::Owned { self.take() } else { self.borrow() };
        let is_taken = |part: &Code| matches!(&part.kind, Kind::Use(variable, Access::Take) if !variable.is_copy);
        let Kind::Group(open, close) = &mut code.kind else { return code };
        if *close == ")" && open == "(" || open == "vec![" && code.parts.iter().all(is_taken) {
            for part in code.parts.iter_mut().filter(|part| is_taken(part)) {
                if let Kind::Use(_, access) = &mut part.kind {
                    *access = Access::Borrow;
                }
            }
        }
        as_array(code)
    }

    /// For a macro that borrows its arguments.
    pub fn in_macro(&self) -> Code {
        if self.held == Held::Owned { self.pass() } else { self.code.clone() }
    }

    /// As the receiver of a method that borrows it.
    pub fn lend(&self) -> Code {
        as_array(self.code.clone())
    }

    /// As an operand of `==`.
    pub fn compared(&self) -> Code {
        match &self.held {
            Held::Variable(variable) => variable.access(Access::Compare),
            Held::Reference => self.code.clone().prefix("*"),
            _ => self.code.clone(),
        }
    }

    /// Text, for a parameter of the type `&str`.
    pub fn as_text(&self) -> Code {
        if self.of == Type::Str { self.take() } else { self.borrow() }
    }

    /// Text as a `&str`, where nothing would coerce it to one.
    pub fn as_str(&self) -> Code {
        if self.of == Type::Str || self.held == Held::Slice {
            self.as_text()
        } else {
            self.code.clone().method("as_str", [])
        }
    }
}

/// A list that is only looked at needs no `Vec`. serde knows arrays of up to 32 items.
fn as_array(mut code: Code) -> Code {
    if let Kind::Group(open, _) = &mut code.kind
        && open == "vec!["
        && (1..=32).contains(&code.parts.len())
    {
        *open = "[".into();
    }
    code
}
