//! `try`, `can`, `recover` and `lookup`: fallbacks for a value that is missing or fails.

use super::access::map_key;
use super::{Body, Symbol, builtins};
use crate::diagnostic::Result;
use crate::rust::{Capture, Code, CodeKind, Variable};
use crate::syntax::Expression;
use crate::typed::{Ownership, Type, Typed, unify};

impl Typed {
    /// The content of an `Option`, or the fallback if it is `None`.
    pub fn or_else(self, fallback: Typed) -> Result<Typed> {
        let Type::Option(inner) = self.ty.clone() else { return Ok(self) };
        let ty = unify(&inner, &fallback.ty);
        let variable = inner.variable("value");
        let value = Typed::variable(&variable, (*inner).clone()).coerce(&ty)?.wrap_in_map();
        let fallback = fallback.coerce(&ty)?;
        let some = value.take();
        let none = fallback.take();
        let is_cheap = none.parts.is_empty() && (ty.is_copy() || matches!(none.kind, CodeKind::Atom(_)));
        let is_empty =
            matches!(&none.kind, CodeKind::Group(open, _) if open.ends_with("::new(") && none.parts.is_empty());
        let code = |option: &Typed| {
            if ty != *inner || none.is_fallible() {
                option.take().match_option(&variable, some, none)
            } else if is_empty {
                option.take().method("unwrap_or_default", [])
            } else if is_cheap {
                option.take().method("unwrap_or", [none])
            } else {
                option.take().method("unwrap_or_else", [Code::closure(Capture::Once, Code::atom(""), none)])
            }
        };
        Ok(self.derive(ty.clone(), code).awaiting(fallback.awaits))
    }

    /// An `Option` that is `None` if this fails.
    fn into_option(self) -> Typed {
        let ty = Type::Option(self.ty.clone().into());
        self.derive(ty, |attempt| {
            let is_borrowed = attempt.ownership == Ownership::Reference;
            let option = match attempt.code.split_step() {
                Some((receiver, step)) if !receiver.is_fallible() && matches!(step.kind, CodeKind::Context(_)) => {
                    receiver
                }
                Some((receiver, step)) if !receiver.is_fallible() && step.kind == CodeKind::Try => {
                    match receiver.split_step() {
                        Some((value, at)) if at.kind == CodeKind::Method("at".into()) => {
                            value.method("get", at.parts.clone())
                        }
                        _ => receiver.method("ok", []),
                    }
                }
                _ => {
                    let closure = Code::closure(Capture::Repeated, Code::atom(""), attempt.take().ok());
                    return Code::call(builtins::path("attempt"), [closure]);
                }
            };
            let copy = if attempt.ty.is_copy() { "copied" } else { "cloned" };
            if is_borrowed { option.method(copy, []) } else { option }
        })
    }
}

impl Body<'_, '_> {
    /// Lowers an expression so that all the ways in which it can fail are in its own code.
    fn lower_in_try(&mut self, expression: &Expression) -> Result<Typed> {
        let before = std::mem::replace(&mut self.in_try, true);
        let value = self.value(expression);
        self.in_try = before;
        let value = value?;
        let has_fallible_output = value.awaits.iter().any(|awaited| awaited.output.code.is_fallible());
        Ok(if has_fallible_output { value.wrap_in_map() } else { value })
    }

    /// Like `lower_in_try`, but returns `None` if an attribute or an item is sure to be missing. An undefined name is
    /// still an error.
    fn lower_attempt(&mut self, expression: &Expression) -> Result<Option<Typed>> {
        match self.lower_in_try(expression) {
            Err(problem) if problem.is_missing_attribute => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn first_success(&mut self, attempts: &[Expression], last: &Expression) -> Result<Typed> {
        let attempts = attempts.iter().map(|attempt| self.lower_attempt(attempt)).collect::<Result<Vec<_>>>()?;
        let mut result = self.value(last)?;
        for attempt in attempts.into_iter().flatten().rev() {
            result =
                if attempt.code.is_fallible() { attempt.into_option().or_else(result.wrap_in_map())? } else { attempt };
        }
        Ok(result)
    }

    pub fn can(&mut self, attempt: &Expression) -> Result<Typed> {
        let Some(attempt) = self.lower_attempt(attempt)? else { return Ok(Typed::flag(false)) };
        if !attempt.code.is_fallible() {
            return Ok(attempt.await_output().derive(Type::Bool, |_| Code::atom("true")));
        }
        // A call that takes a string literal and returns an `Option` can only be a map's `get`.
        let is_entry = matches!(&attempt.code.parts[..], [.., get, Code { kind: CodeKind::Context(_), .. }]
            if matches!(&get.parts[..], [Code { kind: CodeKind::Atom(key), .. }] if key.starts_with('"')));
        Ok(attempt.into_option().derive(Type::Bool, |attempt| {
            let is_copy =
                |step: &Code| matches!(&step.kind, CodeKind::Method(name) if name == "cloned" || name == "copied");
            let option = match attempt.code.split_step() {
                Some((receiver, step)) if is_copy(step) => receiver,
                _ => attempt.code.clone(),
            };
            match option.split_step() {
                Some((result, step)) if step.kind == CodeKind::Method("ok".into()) => result.method("is_ok", []),
                Some((map, step)) if is_entry && step.kind == CodeKind::Method("get".into()) => {
                    map.method("contains_key", step.parts.clone())
                }
                _ => option.method("is_some", []),
            }
        }))
    }

    pub fn recover(&mut self, attempt: &Expression, fallback: &Expression) -> Result<Typed> {
        let mut attempt = self.lower_in_try(attempt)?;
        if attempt.awaits.is_empty() && attempt.code.is_fallible() {
            // Awaiting a dummy output turns the error into a failed output, from which the SDK can recover.
            let dummy = Typed::owned(Code::atom("Output::new(())"), Type::opaque(false).output());
            attempt = attempt.awaiting(dummy.await_output().awaits);
        }
        let attempt = attempt.wrap_in_map();
        let error = Variable::new("error", false, true);
        let message = Typed::owned(error.place().method("to_string", []), Type::String).with_name_hint("error");
        let fallback =
            self.with_symbol("error", Symbol::Value(message.into()), |body| body.value(fallback))?.wrap_in_map();
        if !attempt.ty.is_output() {
            return Ok(attempt);
        }
        let ty = unify(attempt.ty.without_output(), &fallback.ty);
        let handler = Code::closure(Capture::Moved, error.bind(), fallback.coerce(&ty)?.take().ok());
        let attempt = attempt.coerce(&ty.clone().output())?;
        Ok(attempt.derive(ty.clone().output(), |attempt| {
            let output = attempt.code.clone();
            if ty.is_output() {
                output.method("map", [Code::atom("Output::new")]).method("recover", [handler]).method("flatten", [])
            } else {
                output.method("recover", [handler])
            }
        }))
    }

    pub fn lookup(&mut self, map: &Expression, key: &Expression, default: Option<&Expression>) -> Result<Typed> {
        let source = self.value(map)?;
        let key = self.text(key)?;
        let Some(default) = default else { return self.index(source, key) };
        let source = source.simplified();
        let source = if source.ty.is_object() { source.coerce(&Type::Value)? } else { source };
        let (item, argument) = match &source.ty {
            Type::Map(ty, item) => ((**item).clone(), map_key(ty, &key)),
            Type::Value | Type::Unconstrained => (Type::Value, key.as_argument()),
            _ => return Err(source.mismatch(&Type::Value.map()).or_span(map.span)),
        };
        let copy = if item.is_copy() { "copied" } else { "cloned" };
        let get = |map: &Typed| map.code.clone().method("get", [argument]).method(copy, []);
        let found = source.derive(Type::Option(item.into()), get);
        found.awaiting(key.awaits).or_else(self.value(default)?.wrap_in_map())
    }
}
