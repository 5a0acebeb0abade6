//! Conditionals.

use super::{Body, Expectation};
use crate::diagnostic::Result;
use crate::rust::{Code, CodeKind};
use crate::syntax::Expression;
use crate::typed::{Type, Typed, unify_loosely};

impl Body<'_, '_> {
    pub fn conditional(
        &mut self,
        [condition, then, otherwise]: &[Expression; 3],
        expected: &Expectation,
    ) -> Result<Typed> {
        let mut awaits = Vec::new();
        let condition = self.lower_as(condition, &Type::Bool)?.hoist_awaits(&mut awaits);
        let is_awaiting = !awaits.is_empty();
        let expected = match expected {
            Expectation::Exactly(ty) => &Expectation::Exactly(ty.without_output().clone()),
            other => other,
        };
        let mut arm = |expression| -> Result<Typed> {
            let arm = self.lower(expression, expected)?;
            // An arm that is not taken must not fail, so it shares the condition's closure only if its outputs cannot
            // fail.
            let known = arm.clone().await_output();
            let shares = is_awaiting && known.awaits.iter().all(|awaited| !awaited.output.code.is_fallible());
            Ok(if shares { known.hoist_awaits(&mut awaits) } else { arm.wrap_in_map() })
        };
        let then = arm(then)?;
        let otherwise = arm(otherwise)?;

        let is_opaque = |ty: &Type| {
            ty.map_innermost(&|inner| if let Type::Opaque { .. } = inner { Type::Value } else { inner.clone() }) != *ty
        };
        let common = unify_loosely(&then.ty, &otherwise.ty);
        let holds_outputs = then.ty.holds_outputs() || otherwise.ty.holds_outputs();
        let is_simple = |arm: &Typed| arm.ty.is_primitive() || arm.ty == Type::Null;
        let are_alike = is_simple(&then) && is_simple(&otherwise) && then.ty.is_text() == otherwise.ty.is_text();
        let wrapper = match expected {
            _ if then.ty == otherwise.ty && then.ty.is_concrete() => None,
            Expectation::Input(_) if !are_alike => Some("Input::new"),
            Expectation::Any if is_opaque(&then.ty) || is_opaque(&otherwise.ty) => Some("Input::<Value>::untyped"),
            _ => None,
        };
        let (ty, arms) = match wrapper {
            Some(wrapper) => {
                let is_input = |arm: &Typed| match &arm.code.kind {
                    CodeKind::Group(open, _) => wrapper == "Input::new" && open.starts_with("Input::"),
                    _ => false,
                };
                let wrapped =
                    |arm: Typed| if is_input(&arm) { arm.take() } else { Code::call(wrapper, [arm.as_argument()]) };
                (Type::opaque(holds_outputs), [wrapped(then), wrapped(otherwise)])
            }
            None => {
                let arms = [
                    then.coerce(&common)?.hoist_awaits(&mut awaits),
                    otherwise.coerce(&common)?.hoist_awaits(&mut awaits),
                ];
                (common, arms.map(|arm| arm.take()))
            }
        };
        let [then, otherwise] = arms;
        Ok(Typed::owned(Code::branch(condition.take(), then, Some(otherwise)), ty).awaiting(awaits))
    }
}
