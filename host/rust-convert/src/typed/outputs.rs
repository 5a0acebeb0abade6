//! Computing with outputs.
//!
//! An operation on an output is written as if on the output's value, and the output is recorded in `Typed::awaits`.
//! The code is put in a closure only where an output is needed again, so a whole expression needs one `map`.

use super::{Ownership, Type, Typed};
use crate::rust::{Capture, Code, CodeKind, Variable};

/// The most outputs that `combine` takes in one tuple.
const WIDEST_TUPLE: usize = 8;

/// An output, and the variable for its value.
#[derive(Clone)]
pub struct AwaitedOutput {
    pub output: Typed,
    pub variable: Variable,
}

impl Typed {
    /// Adds outputs that the code awaits, ahead of those that it awaits already.
    pub fn awaiting(mut self, mut awaits: Vec<AwaitedOutput>) -> Self {
        awaits.append(&mut self.awaits);
        Self { awaits, ..self }
    }

    /// Moves the outputs that it awaits to the list of the enclosing expression.
    pub fn hoist_awaits(mut self, awaits: &mut Vec<AwaitedOutput>) -> Self {
        awaits.append(&mut self.awaits);
        self
    }

    /// If this is an output, awaits it and returns a variable for its value.
    pub fn await_output(self) -> Self {
        if !self.ty.is_output() {
            return self;
        }
        let output = self.wrap_in_map();
        let variable = output.ty.without_output().variable(&output.name_hint);
        Self::variable(&variable, output.ty.without_output().clone()).awaiting(vec![AwaitedOutput { output, variable }])
    }

    /// Awaits an output and unwraps any `Option`. The generated code fails if the value is `None`.
    pub fn require_value(self) -> Self {
        let known = self.await_output();
        let Type::Option(inner) = known.ty.clone() else { return known };
        let message = format!("`{}` is null", known.name_hint);
        let is_own = match &known.ownership {
            Ownership::Variable(variable) => known.awaits.iter().any(|awaited| awaited.variable == *variable),
            _ => false,
        };
        if is_own || known.ownership == Ownership::Owned || inner.is_copy() {
            known.derive((*inner).clone(), |it| it.take().with_context(&message)).require_value()
        } else {
            let borrowed = known
                .derive((*inner).clone(), |option| option.code.clone().method("as_ref", []).with_context(&message));
            borrowed.with_ownership(Ownership::Reference).require_value()
        }
    }

    /// Awaits the value and every output inside it, at any depth.
    pub fn await_nested_outputs(self) -> Self {
        let known = self.await_output();
        match known.ty.clone() {
            Type::List(item) if item.is_output() && !item.without_output().holds_outputs() => {
                let combined = item.without_output().clone().list().output();
                known.derive(combined, |list| Code::call("combine", [list.as_argument()])).await_output()
            }
            ty if ty.holds_outputs() => {
                let gather = |value: &Self| Code::call("Output::<Value>::gather", [value.as_argument()]);
                known.into_serializable().derive(Type::Value.output(), gather).await_output()
            }
            _ => known,
        }
    }

    /// Converts a `Structured` to a plain `Output`.
    pub fn unstructured(self) -> Self {
        if let Type::Structured(inner) = self.ty.clone() {
            self.method("output", [], Type::Output(inner))
        } else {
            self
        }
    }

    /// If the code awaits any outputs, wraps it in a `map` over them. The result is then an output, and awaits nothing.
    pub fn wrap_in_map(self) -> Self {
        if self.awaits.is_empty() {
            return self;
        }
        let (awaits, body) = self.unstructured().split_awaits();
        let ty = body.ty.clone().output();
        let code = body.take();
        if let [awaited] = &awaits[..]
            && let Some(output) = awaited.without_closure(&code, &body.ty)
        {
            return output;
        }
        if let Some(code) = interpolated(&awaits, &code) {
            return Self::owned(code, ty).with_name_hint(&body.name_hint);
        }
        if code.is_fallible() {
            body.wrap_in_closure(&awaits, "try_map", code.ok())
        } else {
            body.wrap_in_closure(&awaits, "map", code)
        }
    }

    /// Like `wrap_in_map`, for code that declares resources.
    pub fn wrap_in_then(self) -> Self {
        if self.awaits.is_empty() {
            return self;
        }
        let (awaits, body) = self.split_awaits();
        let code = body.take().ok();
        body.wrap_in_closure(&awaits, "then", code)
    }

    fn wrap_in_closure(self, awaits: &[AwaitedOutput], method: &str, body: Code) -> Self {
        let (output, pattern) = match awaits {
            [only] => (only.output.code.clone(), only.variable.bind()),
            _ => {
                combined(awaits.iter().map(|awaited| (awaited.output.as_argument(), awaited.variable.bind())).collect())
            }
        };
        let code = output.method(method, [Code::closure(Capture::Moved, pattern, body)]);
        let code = if self.ty.is_output() { code.method("flatten", []) } else { code };
        Self::owned(code, self.ty.output()).with_name_hint(&self.name_hint)
    }

    /// Splits off the outputs that the code awaits, with duplicates merged.
    fn split_awaits(mut self) -> (Vec<AwaitedOutput>, Self) {
        let mut awaits = Vec::<AwaitedOutput>::new();
        let mut same = std::collections::HashMap::new();
        for awaited in std::mem::take(&mut self.awaits) {
            match awaits.iter().rev().take(WIDEST_TUPLE).find(|earlier| earlier.output.code == awaited.output.code) {
                Some(earlier) => drop(same.insert(awaited.variable, earlier.variable.clone())),
                None => awaits.push(awaited),
            }
        }
        let mut code = self.take();
        code.visit_mut(&mut |code| {
            if let CodeKind::Use(variable, _) = &mut code.kind
                && let Some(earlier) = same.get(variable)
            {
                *variable = earlier.clone();
            }
        });
        (awaits, Self { code, ownership: Ownership::Owned, ..self })
    }
}

impl AwaitedOutput {
    /// If `code` only returns this output's value, or only unwraps it, returns an equivalent output that needs no
    /// closure.
    fn without_closure(&self, code: &Code, ty: &Type) -> Option<Typed> {
        if code.is_use_of(&self.variable) {
            return Some(self.output.clone());
        }
        let (receiver, step) = code.split_step()?;
        let is_required =
            receiver.is_use_of(&self.variable) && matches!(step.kind, CodeKind::Context(_)) && !ty.is_output();
        if !is_required {
            return None;
        }
        Some(self.output.clone().unstructured().method("required", [], ty.clone().output()))
    }
}

/// Rewrites a `format!` of the outputs' values as an `interpolate!` of the outputs.
fn interpolated(awaits: &[AwaitedOutput], code: &Code) -> Option<Code> {
    let CodeKind::Format(_, texts) = &code.kind else { return None };
    if awaits.len() > WIDEST_TUPLE * WIDEST_TUPLE {
        return None;
    }
    let hole = |part: &Code| match awaits.iter().find(|awaited| part.mentions(&awaited.variable)) {
        Some(awaited) => awaited.without_closure(part, &Type::String).map(|output| output.code),
        None => Some(part.clone()),
    };
    let holes = code.parts.iter().map(hole).collect::<Option<Vec<_>>>()?;
    if !awaits.iter().all(|awaited| code.mentions(&awaited.variable)) {
        return None;
    }
    Some(Code::new(CodeKind::Format("interpolate!", texts.clone()), holes))
}

/// Combines pairs of an output and a pattern into one output and one pattern.
fn combined(mut parts: Vec<(Code, Code)>) -> (Code, Code) {
    let joined = |parts: &[(Code, Code)]| match parts {
        [only] => only.clone(),
        _ => {
            let (outputs, patterns): (Vec<_>, Vec<_>) = parts.iter().cloned().unzip();
            (Code::call("combine", [Code::tuple(outputs)]), Code::tuple(patterns))
        }
    };
    while parts.len() > WIDEST_TUPLE {
        parts = parts.chunks(WIDEST_TUPLE).map(joined).collect();
    }
    joined(&parts)
}
