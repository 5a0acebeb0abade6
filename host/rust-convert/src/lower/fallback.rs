//! `try`, `can`, `recover` and `lookup`: what to have in place of a value that is not there.

use super::access::map_key;
use super::{Body, Meaning, builtins};
use crate::diagnostic::Result;
use crate::rust::{Capture, Code, Kind, Variable};
use crate::syntax::Expression;
use crate::typed::{Held, Type, Typed, unify};

impl Typed {
    /// What an `Option` has, or else the fallback.
    pub fn or_else(self, fallback: Typed) -> Result<Typed> {
        let Type::Option(inner) = self.of.clone() else { return Ok(self) };
        let of = unify(&inner, &fallback.of);
        let variable = inner.variable("value");
        let (value, fallback) =
            (Typed::variable(&variable, (*inner).clone()).coerce(&of)?.sealed(), fallback.coerce(&of)?);
        let (some, none) = (value.take(), fallback.take());
        let is_cheap = none.parts.is_empty() && (of.is_copy() || matches!(none.kind, Kind::Atom(_)));
        let is_empty = matches!(&none.kind, Kind::Group(open, _) if open.ends_with("::new(") && none.parts.is_empty());
        let code = |it: &Typed| match () {
            () if of != *inner || none.is_fallible() => it.take().some_or(&variable, some, none),
            () if is_empty => it.take().method("unwrap_or_default", []),
            () if is_cheap => it.take().method("unwrap_or", [none]),
            () => it.take().method("unwrap_or_else", [Code::closure(Capture::Once, Code::atom(""), none)]),
        };
        Ok(self.derive(of.clone(), code).after(fallback.waits))
    }

    /// An `Option` that is `None` if this fails.
    fn attempted(self) -> Typed {
        let of = Type::Option(self.of.clone().into());
        self.derive(of, |it| {
            let is_borrowed = it.held == Held::Reference;
            let option = match it.code.split_step() {
                Some((receiver, step)) if !receiver.is_fallible() && matches!(step.kind, Kind::Need(_)) => receiver,
                Some((receiver, step)) if !receiver.is_fallible() && step.kind == Kind::Try => {
                    match receiver.split_step() {
                        Some((value, at)) if at.kind == Kind::Method("at".into()) => {
                            value.method("get", at.parts.clone())
                        }
                        _ => receiver.method("ok", []),
                    }
                }
                _ => {
                    return Code::call(
                        builtins::path("attempt"),
                        [Code::closure(Capture::Repeated, Code::atom(""), it.take().ok())],
                    );
                }
            };
            if is_borrowed { option.method(if it.of.is_copy() { "copied" } else { "cloned" }, []) } else { option }
        })
    }
}

impl Body<'_, '_> {
    /// Lowers an expression so that all the ways in which it can fail are in its own code.
    fn tried(&mut self, expression: &Expression) -> Result<Typed> {
        let before = std::mem::replace(&mut self.is_tried, true);
        let value = self.value(expression);
        self.is_tried = before;
        value.map(|it| if it.waits.iter().any(|wait| wait.output.code.is_fallible()) { it.sealed() } else { it })
    }

    /// Like `tried`, where what is sure to fail gives nothing. A name that means nothing is still an error.
    fn hoped(&mut self, expression: &Expression) -> Result<Option<Typed>> {
        match self.tried(expression) {
            Err(problem) if problem.is_absence => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn first_success(&mut self, attempts: &[Expression], last: &Expression) -> Result<Typed> {
        let attempts = attempts.iter().map(|attempt| self.hoped(attempt)).collect::<Result<Vec<_>>>()?;
        attempts.into_iter().flatten().try_rfold(self.value(last)?, |fallback, attempt| {
            match attempt.code.is_fallible() {
                true => attempt.attempted().or_else(fallback.sealed()),
                false => Ok(attempt),
            }
        })
    }

    pub fn can(&mut self, attempt: &Expression) -> Result<Typed> {
        let Some(attempt) = self.hoped(attempt)? else { return Ok(Typed::flag(false)) };
        if !attempt.code.is_fallible() {
            return Ok(attempt.known().derive(Type::Bool, |_| Code::atom("true")));
        }
        // Only a map is asked with a string, and gives an `Option`.
        let is_entry = matches!(&attempt.code.parts[..], [.., get, Code { kind: Kind::Need(_), .. }]
            if matches!(&get.parts[..], [Code { kind: Kind::Atom(key), .. }] if key.starts_with('"')));
        Ok(attempt.attempted().derive(Type::Bool, |it| {
            let is_copy =
                |step: &Code| matches!(&step.kind, Kind::Method(name) if name == "cloned" || name == "copied");
            let option = it.code.split_step().filter(|(_, step)| is_copy(step)).map_or(it.code.clone(), |it| it.0);
            match option.split_step() {
                Some((result, step)) if step.kind == Kind::Method("ok".into()) => result.method("is_ok", []),
                Some((map, step)) if is_entry && step.kind == Kind::Method("get".into()) => {
                    map.method("contains_key", step.parts.clone())
                }
                _ => option.method("is_some", []),
            }
        }))
    }

    pub fn recover(&mut self, attempt: &Expression, fallback: &Expression) -> Result<Typed> {
        let mut attempt = self.tried(attempt)?;
        if attempt.waits.is_empty() && attempt.code.is_fallible() {
            // Its error becomes that of an output, from which the SDK can recover.
            attempt =
                attempt.after(Typed::owned(Code::atom("Output::new(())"), Type::opaque(false).output()).known().waits);
        }
        let (attempt, error) = (attempt.sealed(), Variable::new("error", false, true));
        let message = Typed::owned(error.place().method("to_string", []), Type::String).named("error");
        let fallback = self.naming("error", Meaning::Value(message.into()), |body| body.value(fallback))?.sealed();
        if !attempt.of.is_output() {
            return Ok(attempt);
        }
        let of = unify(attempt.of.known(), &fallback.of);
        let handler = Code::closure(Capture::Moved, error.bind(), fallback.coerce(&of)?.take().ok());
        let attempt = attempt.coerce(&of.clone().output())?;
        Ok(attempt.derive(of.clone().output(), |it| match of.is_output() {
            true => it
                .code
                .clone()
                .method("map", [Code::atom("Output::new")])
                .method("recover", [handler])
                .method("flatten", []),
            false => it.code.clone().method("recover", [handler]),
        }))
    }

    pub fn lookup(&mut self, map: &Expression, key: &Expression, default: Option<&Expression>) -> Result<Typed> {
        let (source, key) = (self.value(map)?, self.text(key)?);
        let Some(default) = default else { return self.index(source, key) };
        let source = source.simple();
        let source = if source.of.is_object() { source.coerce(&Type::Value)? } else { source };
        let (item, argument) = match &source.of {
            Type::Map(of, item) => ((**item).clone(), map_key(of, &key)),
            Type::Value | Type::Nothing => (Type::Value, key.pass()),
            _ => return Err(source.mismatch(&Type::Value.map()).near(map.span)),
        };
        let copy = if item.is_copy() { "copied" } else { "cloned" };
        let found =
            source.derive(Type::Option(item.into()), |it| it.code.clone().method("get", [argument]).method(copy, []));
        found.after(key.waits).or_else(self.value(default)?.sealed())
    }
}
