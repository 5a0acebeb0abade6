//! Converts a value to another type, as PCL does implicitly.

use wardian_rust_codegen::schema::ItemKind;

use super::{Builtin, Constant, Ownership, Type, Typed, map_path};
use crate::diagnostic::{Problem, Result};
use crate::rust::{Capture, Code, Variable};

impl Typed {
    /// Converts the value to `to`. If `to` is an output, the result awaits no outputs.
    pub fn coerce(self, to: &Type) -> Result<Self> {
        if let Type::Output(inner) = to {
            let plain = self.await_output().coerce(inner)?;
            if plain.awaits.is_empty() {
                return Ok(plain.derive(to.clone(), |it| Code::call("Output::new", [it.take()])));
            }
            return Ok(plain.wrap_in_map().unstructured());
        }
        if self.ty == *to {
            return Ok(self);
        }
        let given = if to.holds_outputs() { self.await_output() } else { self.await_nested_outputs() };
        Ok(match (&given.ty.clone(), to) {
            (from, _) if from == to || from.is_value() && *to == Type::Value => Self { ty: to.clone(), ..given },
            (Type::Null, Type::Option(_)) => given.derive(to.clone(), |_| Code::atom("None")),
            (Type::Null, _) => return Err(given.mismatch(to)),
            (_, Type::Value) => given.into_value(),
            (from, _) if from.is_value() && to.is_deserializable() => given.deserialize_as(to),
            (Type::Option(_), Type::Option(inner)) => given.map_items(|item| item.coerce(inner))?,
            (_, Type::Option(inner)) => given.coerce(inner)?.derive(to.clone(), |it| Code::call("Some", [it.take()])),
            (Type::Option(_), _) => given.require_value().coerce(to)?,
            (Type::List(item), Type::List(_)) if **item == Type::Unconstrained => {
                given.derive(to.clone(), |_| Code::call("Vec::new", []))
            }
            (Type::Map(_, item), Type::Map(..)) if **item == Type::Unconstrained => {
                given.derive(to.clone(), |_| Code::call(map_path() + "::new", []))
            }
            (Type::List(_), Type::List(inner)) => given.map_items(|item| item.coerce(inner))?,
            (Type::Map(..), Type::Map(key, inner)) => given.map_entries(key, |item| item.coerce(inner))?,
            (from, Type::Builtin(Builtin::Resource)) if from.is_resource() => {
                given.method("as_ref", [], to.clone()).with_ownership(Ownership::Reference)
            }
            (Type::Item(item), _) if let Some(base) = item.base() => given.method("value", [], base).coerce(to)?,
            (from, _) if from.is_primitive() && to.is_primitive() => given.convert_primitive(to)?,
            (from, _) if to.is_deserializable() && may_convert(from, to) => given.into_value().deserialize_as(to),
            _ => return Err(given.mismatch(to)),
        })
    }

    pub fn mismatch(&self, wanted: &Type) -> Problem {
        format!("this is {}, where {} is needed", self.ty.describe(), wanted.describe()).into()
    }

    /// Unwraps an output and any `Option`. An enum then becomes its primitive, and a union becomes a `Value`.
    pub fn simplified(self) -> Self {
        let present = self.require_value();
        match &present.ty {
            Type::Item(item) if let Some(base) = item.base() => present.method("value", [], base),
            Type::Item(item) if let ItemKind::Union(_) = item.kind() => present.into_value(),
            _ => present,
        }
    }

    /// Converts the value to a `Str` or a `String`, whichever needs less code.
    pub fn into_text(self) -> Result<Self> {
        let simple = self.simplified();
        match &simple.constant {
            Some(Constant::Bool(flag)) => Ok(Self::text(&flag.to_string()).awaiting(simple.awaits)),
            Some(Constant::Number(number)) => Ok(Self::text(&number.to_string()).awaiting(simple.awaits)),
            _ if simple.ty.is_text() => Ok(simple),
            _ => simple.coerce(&Type::String),
        }
    }

    /// Converts the value to a `Number`, unless it has a numeric type already.
    pub fn into_number(self) -> Result<Self> {
        let simple = self.simplified();
        if simple.ty.is_numeric() { Ok(simple) } else { simple.coerce(&Type::Number) }
    }

    /// Replaces each component's struct, which cannot be serialized, with the component's resource.
    pub fn into_serializable(self) -> Self {
        let to = self
            .ty
            .map_innermost(&|ty| if let Type::Module(_) = ty { Type::Builtin(Builtin::Resource) } else { ty.clone() });
        if to == self.ty { self } else { self.clone().coerce(&to).unwrap_or(self) }
    }

    /// Converts the value, which must hold no output, to a `Value`.
    fn into_value(self) -> Self {
        match self.ty {
            Type::Str | Type::String => self.derive(Type::Value, |it| Code::call("Value::from", [it.as_argument()])),
            Type::Bool | Type::Integer | Type::Usize | Type::Number | Type::Asset | Type::Archive => {
                self.derive(Type::Value, |it| Code::call("Value::from", [it.take()]))
            }
            _ => self
                .into_serializable()
                .derive(Type::Value, |it| Code::call("Value::of", [it.as_argument()]).with_try()),
        }
    }

    fn deserialize_as(self, to: &Type) -> Self {
        self.method(format!("to::<{}>", to.to_rust()), [], to.clone()).with_try()
    }

    fn convert_primitive(self, to: &Type) -> Result<Self> {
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
            (Some(_), Type::String) => Some(self.clone().into_text()?.method("to_owned", [], Type::String)),
            (Some(_), _) => None,
            (None, _) => return self.convert_at_run_time(to),
        };
        let constant = constant.filter(|constant| constant.ty == *to).ok_or_else(|| self.mismatch(to))?;
        Ok(Self { awaits: self.awaits, ..constant })
    }

    fn convert_at_run_time(self, to: &Type) -> Result<Self> {
        Ok(match (&self.ty, to) {
            (_, Type::String) => self.method("to_string", [], Type::String),
            (Type::Integer | Type::Usize, Type::Integer | Type::Number) => {
                self.derive(to.clone(), |it| it.take().cast(&to.to_rust()))
            }
            (Type::Number, Type::Integer) => self.into_value().deserialize_as(to),
            (Type::Str | Type::String, Type::Bool | Type::Integer | Type::Number) => {
                let message = Code::text(&format!("`{}` is not {}", self.name_hint, to.describe()));
                self.method(format!("parse::<{}>", to.to_rust()), [], to.clone())
                    .method("context", [message], to.clone())
                    .with_try()
            }
            _ => return Err(self.mismatch(to)),
        })
    }

    /// Converts each item of a list, each value of a map, or the content of an `Option`.
    pub fn map_items(self, convert: impl FnOnce(Self) -> Result<Self>) -> Result<Self> {
        match self.ty.clone() {
            Type::Map(key, _) => self.map_entries(&key, convert),
            Type::Option(inner) => {
                let is_own = self.ownership == Ownership::Owned || inner.is_copy();
                let variable = Variable::new(&self.name_hint, inner.is_copy(), !is_own);
                let item = convert(Self::variable(&variable, (*inner).clone()))?.wrap_in_map();
                let source = if is_own { self.take() } else { self.code.clone().method("as_ref", []) };
                let body = item.take();
                let is_fallible = body.is_fallible();
                let body = if is_fallible { Code::call("Ok::<_, Error>", [body]) } else { body };
                let code = source.method("map", [Code::closure(Capture::Repeated, variable.bind(), body)]);
                let code = if is_fallible { code.method("transpose", []).with_try() } else { code };
                Ok(self.derive(Type::Option(item.ty.into()), |_| code))
            }
            _ => {
                let iteration = self.iterate(None, "item")?;
                let item = convert(iteration.value.clone())?.wrap_in_map();
                Ok(iteration.collect(None, item.take(), item.ty.list()))
            }
        }
    }

    fn map_entries(self, key: &Type, convert: impl FnOnce(Self) -> Result<Self>) -> Result<Self> {
        let iteration = self.iterate(Some("key"), "item")?;
        let item = convert(iteration.value.clone())?.wrap_in_map();
        let entry = Code::tuple([iteration.key.clone().coerce(key)?.take(), item.take()]);
        Ok(iteration.collect(None, entry, Type::Map(key.clone().into(), item.ty.into())))
    }
}

/// Whether a value of type `from` may turn out to be a valid `to`, which is known only at run time.
fn may_convert(from: &Type, to: &Type) -> bool {
    let is_keyed = |ty: &Type| ty.is_object() || matches!(ty, Type::Map(..));
    is_keyed(from) && is_keyed(to)
        || matches!(from.kind(), Some(ItemKind::Union(_)))
        || matches!(from, Type::Opaque { .. })
}
