//! Converts a value to another type, as PCL does without being asked.

use wardian_rust_codegen::schema::Kind;

use super::{Builtin, Constant, Held, Type, Typed, map_path};
use crate::diagnostic::{Problem, Result};
use crate::rust::{Capture, Code, Variable};

impl Typed {
    /// It waits for nothing if `to` is an output.
    pub fn coerce(self, to: &Type) -> Result<Self> {
        if let Type::Output(inner) = to {
            let plain = self.known().coerce(inner)?;
            if plain.waits.is_empty() {
                return Ok(plain.derive(to.clone(), |it| Code::call("Output::new", [it.take()])));
            }
            return Ok(plain.sealed().whole());
        }
        if self.of == *to {
            return Ok(self);
        }
        let given = if to.holds_outputs() { self.known() } else { self.resolved() };
        Ok(match (&given.of.clone(), to) {
            (from, _) if from == to || from.is_value() && *to == Type::Value => Self { of: to.clone(), ..given },
            (Type::Null, Type::Option(_)) => given.derive(to.clone(), |_| Code::atom("None")),
            (Type::Null, _) => return Err(given.mismatch(to)),
            (_, Type::Value) => given.valued(),
            (from, _) if from.is_value() && to.is_readable() => given.read(to),
            (Type::Option(_), Type::Option(inner)) => given.each(|item| item.coerce(inner))?,
            (_, Type::Option(inner)) => given.coerce(inner)?.derive(to.clone(), |it| Code::call("Some", [it.take()])),
            (Type::Option(_), _) => given.present().coerce(to)?,
            (Type::List(item), Type::List(_)) if **item == Type::Nothing => {
                given.derive(to.clone(), |_| Code::call("Vec::new", []))
            }
            (Type::Map(_, item), Type::Map(..)) if **item == Type::Nothing => {
                given.derive(to.clone(), |_| Code::call(map_path() + "::new", []))
            }
            (Type::List(_), Type::List(inner)) => given.each(|item| item.coerce(inner))?,
            (Type::Map(..), Type::Map(key, inner)) => given.each_entry(key, |item| item.coerce(inner))?,
            (from, Type::Builtin(Builtin::Resource)) if from.is_resource() => {
                given.method("as_ref", [], to.clone()).held(Held::Reference)
            }
            (Type::Item(item), _) if let Some(base) = item.base() => given.method("value", [], base).coerce(to)?,
            (from, _) if from.is_primitive() && to.is_primitive() => given.primitive(to)?,
            (from, _) if to.is_readable() && is_like(from, to) => given.valued().read(to),
            _ => return Err(given.mismatch(to)),
        })
    }

    pub fn mismatch(&self, wanted: &Type) -> Problem {
        format!("this is {}, where {} is needed", self.of.spoken(), wanted.spoken()).into()
    }

    /// Its value, which is there, and is no enum and no union.
    pub fn simple(self) -> Self {
        let present = self.present();
        match &present.of {
            Type::Item(item) if let Some(base) = item.base() => present.method("value", [], base),
            Type::Item(item) if let Kind::Union(_) = item.kind() => present.valued(),
            _ => present,
        }
    }

    /// As a `Str` or a `String`, whichever takes less.
    pub fn textual(self) -> Result<Self> {
        let simple = self.simple();
        match &simple.constant {
            Some(Constant::Bool(flag)) => Ok(Self::text(&flag.to_string()).after(simple.waits)),
            Some(Constant::Number(number)) => Ok(Self::text(&number.to_string()).after(simple.waits)),
            _ if simple.of.is_text() => Ok(simple),
            _ => simple.coerce(&Type::String),
        }
    }

    /// As whichever type of number it is nearest to.
    pub fn numeric(self) -> Result<Self> {
        let simple = self.simple();
        if simple.of.is_numeric() { Ok(simple) } else { simple.coerce(&Type::Number) }
    }

    /// The same with the resource in place of each component's struct, which cannot be serialized.
    pub fn sendable(self) -> Self {
        let to =
            self.of.around(&|of| if let Type::Module(_) = of { Type::Builtin(Builtin::Resource) } else { of.clone() });
        if to == self.of { self } else { self.clone().coerce(&to).unwrap_or(self) }
    }

    /// As a `Value`. It holds no output.
    fn valued(self) -> Self {
        match self.of {
            Type::Str | Type::String => self.derive(Type::Value, |it| Code::call("Value::from", [it.pass()])),
            Type::Bool | Type::Integer | Type::Size | Type::Number | Type::Asset | Type::Archive => {
                self.derive(Type::Value, |it| Code::call("Value::from", [it.take()]))
            }
            _ => self.sendable().derive(Type::Value, |it| Code::call("Value::of", [it.pass()]).tried()),
        }
    }

    fn read(self, to: &Type) -> Self {
        self.method(format!("to::<{}>", to.spelled()), [], to.clone()).tried()
    }

    fn primitive(self, to: &Type) -> Result<Self> {
        let constant = match (&self.constant, to) {
            (Some(Constant::Number(number)), Type::Number) => Some(Self::float(*number)),
            (Some(Constant::Number(number)), Type::Integer) => Some(Self::number(*number)),
            (Some(Constant::Text(text)), Type::Bool) => text.parse().ok().map(Self::flag),
            (Some(Constant::Text(text)), Type::Integer | Type::Number) => {
                let number = text.parse().ok().filter(|number: &f64| number.is_finite());
                number.map(if *to == Type::Number { Self::float } else { Self::number })
            }
            (Some(Constant::Text(text)), Type::String) if text.is_empty() => {
                Some(Self::owned(Code::call("String::new", []), Type::String))
            }
            (Some(_), Type::String) => Some(self.clone().textual()?.method("to_owned", [], Type::String)),
            (Some(_), _) => None,
            (None, _) => return self.computed(to),
        };
        let constant = constant.filter(|it| it.of == *to).ok_or_else(|| self.mismatch(to))?;
        Ok(Self { waits: self.waits, ..constant })
    }

    fn computed(self, to: &Type) -> Result<Self> {
        Ok(match (&self.of, to) {
            (_, Type::String) => self.method("to_string", [], Type::String),
            (Type::Integer | Type::Size, Type::Integer | Type::Number) => {
                self.derive(to.clone(), |it| it.take().cast(&to.spelled()))
            }
            (Type::Number, Type::Integer) => self.valued().read(to),
            (Type::Str | Type::String, Type::Bool | Type::Integer | Type::Number) => {
                let message = Code::text(&format!("`{}` is not {}", self.hint, to.spoken()));
                self.method(format!("parse::<{}>", to.spelled()), [], to.clone())
                    .method("context", [message], to.clone())
                    .tried()
            }
            _ => return Err(self.mismatch(to)),
        })
    }

    /// Converts each item of a list, each value of a map, or what an `Option` has.
    pub fn each(self, convert: impl FnOnce(Self) -> Result<Self>) -> Result<Self> {
        match self.of.clone() {
            Type::Map(key, _) => self.each_entry(&key, convert),
            Type::Option(inner) => {
                let is_own = self.held == Held::Owned || inner.is_copy();
                let variable = Variable::new(&self.hint, inner.is_copy(), !is_own);
                let item = convert(Self::variable(&variable, (*inner).clone()))?.sealed();
                let (source, body) =
                    (if is_own { self.take() } else { self.code.clone().method("as_ref", []) }, item.take());
                let is_fallible = body.is_fallible();
                let body = if is_fallible { Code::call("Ok::<_, Error>", [body]) } else { body };
                let code = source.method("map", [Code::closure(Capture::Repeated, variable.bind(), body)]);
                Ok(self.derive(Type::Option(item.of.into()), |_| {
                    if is_fallible { code.method("transpose", []).tried() } else { code }
                }))
            }
            _ => {
                let walk = self.walk(None, "item")?;
                let item = convert(walk.value.clone())?.sealed();
                Ok(walk.collect(None, item.take(), item.of.list()))
            }
        }
    }

    fn each_entry(self, key: &Type, convert: impl FnOnce(Self) -> Result<Self>) -> Result<Self> {
        let walk = self.walk(Some("key"), "item")?;
        let item = convert(walk.value.clone())?.sealed();
        let entry = Code::tuple([walk.key.clone().coerce(key)?.take(), item.take()]);
        Ok(walk.collect(None, entry, Type::Map(key.clone().into(), item.of.into())))
    }
}

/// Whether one may turn out to fit the other, which only the run can tell.
fn is_like(from: &Type, to: &Type) -> bool {
    let is_keyed = |of: &Type| of.is_object() || matches!(of, Type::Map(..));
    is_keyed(from) && is_keyed(to) || matches!(from.kind(), Some(Kind::Union(_))) || matches!(from, Type::Opaque { .. })
}
