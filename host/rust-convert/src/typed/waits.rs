//! Computing with outputs.
//!
//! An operation on an output is written as if on its value, and the output is noted beside the code. Only where an
//! output is wanted again is the code put in a closure, so a whole expression needs one `map`.

use super::{Held, Type, Typed};
use crate::rust::{Capture, Code, Kind, Variable};

/// The most outputs that `combine` takes in one tuple.
const WIDEST_TUPLE: usize = 8;

/// An output, and the variable for its value.
#[derive(Clone)]
pub struct Wait {
    pub output: Typed,
    pub variable: Variable,
}

impl Typed {
    pub fn after(mut self, mut waits: Vec<Wait>) -> Self {
        waits.append(&mut self.waits);
        Self { waits, ..self }
    }

    /// Leaves its waits to whatever it becomes a part of.
    pub fn within(mut self, waits: &mut Vec<Wait>) -> Self {
        waits.append(&mut self.waits);
        self
    }

    /// Its value, if it is an output.
    pub fn known(self) -> Self {
        if !self.of.is_output() {
            return self;
        }
        let output = self.sealed();
        let variable = output.of.known().variable(&output.hint);
        Self::variable(&variable, output.of.known().clone()).after(vec![Wait { output, variable }])
    }

    /// Its value, which must be there.
    pub fn present(self) -> Self {
        let known = self.known();
        let Type::Option(inner) = known.of.clone() else { return known };
        let message = format!("`{}` is null", known.hint);
        let is_own = matches!(&known.held, Held::Variable(it) if known.waits.iter().any(|wait| wait.variable == *it));
        if is_own || known.held == Held::Owned || inner.is_copy() {
            known.derive((*inner).clone(), |it| it.take().needed(&message)).present()
        } else {
            known
                .derive((*inner).clone(), |it| it.code.clone().method("as_ref", []).needed(&message))
                .held(Held::Reference)
                .present()
        }
    }

    /// Its value, with no output left in it at any depth.
    pub fn resolved(self) -> Self {
        let known = self.known();
        match known.of.clone() {
            Type::List(item) if item.is_output() && !item.known().holds_outputs() => {
                known.derive(item.known().clone().list().output(), |it| Code::call("combine", [it.pass()])).known()
            }
            of if of.holds_outputs() => known
                .sendable()
                .derive(Type::Value.output(), |it| Code::call("Output::<Value>::gather", [it.pass()]))
                .known(),
            _ => known,
        }
    }

    /// An `Output` in place of a `Structured`.
    pub fn whole(self) -> Self {
        if let Type::Structured(inner) = self.of.clone() {
            self.method("output", [], Type::Output(inner))
        } else {
            self
        }
    }

    /// The same with no waits: an output, if it had any.
    pub fn sealed(self) -> Self {
        if self.waits.is_empty() {
            return self;
        }
        let (waits, body) = self.whole().parted();
        let (of, code) = (body.of.clone().output(), body.take());
        if let [wait] = &waits[..]
            && let Some(output) = wait.itself(&code, &body.of)
        {
            return output;
        }
        if let Some(code) = interpolated(&waits, &code) {
            return Self::owned(code, of).named(&body.hint);
        }
        let is_fallible = code.is_fallible();
        body.closed(&waits, if is_fallible { "try_map" } else { "map" }, if is_fallible { code.ok() } else { code })
    }

    /// Like `sealed`, for code that declares resources.
    pub fn declared(self) -> Self {
        if self.waits.is_empty() {
            return self;
        }
        let (waits, body) = self.parted();
        let code = body.take().ok();
        body.closed(&waits, "then", code)
    }

    fn closed(self, waits: &[Wait], method: &str, body: Code) -> Self {
        let (output, pattern) = match waits {
            [only] => (only.output.code.clone(), only.variable.bind()),
            _ => combined(waits.iter().map(|wait| (wait.output.pass(), wait.variable.bind())).collect()),
        };
        let code = output.method(method, [Code::closure(Capture::Moved, pattern, body)]);
        Self::owned(if self.of.is_output() { code.method("flatten", []) } else { code }, self.of.output())
            .named(&self.hint)
    }

    /// Its waits, with each output only once, and the rest of it.
    fn parted(mut self) -> (Vec<Wait>, Self) {
        let (mut waits, mut same) = (Vec::<Wait>::new(), std::collections::HashMap::new());
        for wait in std::mem::take(&mut self.waits) {
            match waits.iter().rev().take(WIDEST_TUPLE).find(|earlier| earlier.output.code == wait.output.code) {
                Some(earlier) => drop(same.insert(wait.variable, earlier.variable.clone())),
                None => waits.push(wait),
            }
        }
        let mut code = self.take();
        code.visit_mut(&mut |code| {
            if let Kind::Use(variable, _) = &mut code.kind
                && let Some(earlier) = same.get(variable)
            {
                *variable = earlier.clone();
            }
        });
        (waits, Self { code, held: Held::Owned, ..self })
    }
}

impl Wait {
    /// The output for code that only gives its value, so that no closure is needed.
    fn itself(&self, code: &Code, of: &Type) -> Option<Typed> {
        if code.is_use_of(&self.variable) {
            return Some(self.output.clone());
        }
        let (receiver, step) = code.split_step()?;
        let is_required = receiver.is_use_of(&self.variable) && matches!(step.kind, Kind::Need(_)) && !of.is_output();
        is_required.then(|| self.output.clone().whole().method("required", [], of.clone().output()))
    }
}

/// A `format!` of the outputs' values as an `interpolate!` of the outputs.
fn interpolated(waits: &[Wait], code: &Code) -> Option<Code> {
    let Kind::Format(_, texts) = &code.kind else { return None };
    if waits.len() > WIDEST_TUPLE * WIDEST_TUPLE {
        return None;
    }
    let hole = |part: &Code| match waits.iter().find(|wait| part.mentions(&wait.variable)) {
        Some(wait) => wait.itself(part, &Type::String).map(|output| output.code),
        None => Some(part.clone()),
    };
    let holes = code.parts.iter().map(hole).collect::<Option<Vec<_>>>()?;
    waits
        .iter()
        .all(|wait| code.mentions(&wait.variable))
        .then(|| Code::new(Kind::Format("interpolate!", texts.clone()), holes))
}

/// Outputs and their patterns as one of each.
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
