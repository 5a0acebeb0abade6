//! Conditionals.

use super::{Body, Want};
use crate::diagnostic::Result;
use crate::rust::{Code, Kind};
use crate::syntax::Expression;
use crate::typed::{Type, Typed, unify_loosely};

impl Body<'_, '_> {
    pub fn conditional(&mut self, [condition, then, otherwise]: &[Expression; 3], want: &Want) -> Result<Typed> {
        let mut waits = Vec::new();
        let condition = self.exactly(condition, &Type::Bool)?.within(&mut waits);
        let is_waiting = !waits.is_empty();
        let want = match want {
            Want::Exactly(of) => &Want::Exactly(of.known().clone()),
            other => other,
        };
        let mut arm = |expression| -> Result<Typed> {
            let arm = self.lower(expression, want)?;
            // An arm that is not taken must not fail, so it shares the condition's closure only if it cannot.
            let known = arm.clone().known();
            let shares = is_waiting && known.waits.iter().all(|wait| !wait.output.code.is_fallible());
            Ok(if shares { known.within(&mut waits) } else { arm.sealed() })
        };
        let (then, otherwise) = (arm(then)?, arm(otherwise)?);

        let is_opaque =
            |of: &Type| of.around(&|it| if let Type::Opaque { .. } = it { Type::Value } else { it.clone() }) != *of;
        let common = unify_loosely(&then.of, &otherwise.of);
        let holds_outputs = then.of.holds_outputs() || otherwise.of.holds_outputs();
        let is_simple = |it: &Typed| it.of.is_primitive() || it.of == Type::Null;
        let wrapper = match want {
            _ if then.of == otherwise.of && then.of.is_definite() => None,
            Want::Input(_)
                if !(is_simple(&then) && is_simple(&otherwise) && then.of.is_text() == otherwise.of.is_text()) =>
            {
                Some("Input::new")
            }
            Want::Any if is_opaque(&then.of) || is_opaque(&otherwise.of) => Some("Input::<Value>::untyped"),
            _ => None,
        };
        let (of, arms) = match wrapper {
            Some(wrapper) => {
                let is_input = |it: &Typed| match &it.code.kind {
                    Kind::Group(open, _) => wrapper == "Input::new" && open.starts_with("Input::"),
                    _ => false,
                };
                let wrapped = |it: Typed| if is_input(&it) { it.take() } else { Code::call(wrapper, [it.pass()]) };
                (Type::opaque(holds_outputs), [wrapped(then), wrapped(otherwise)])
            }
            None => {
                let arms = [then.coerce(&common)?.within(&mut waits), otherwise.coerce(&common)?.within(&mut waits)];
                (common, arms.map(|arm| arm.take()))
            }
        };
        let [then, otherwise] = arms;
        Ok(Typed::owned(Code::branch(condition.take(), then, Some(otherwise)), of).after(waits))
    }
}
