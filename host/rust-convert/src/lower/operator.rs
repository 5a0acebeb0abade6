//! Arithmetic, logic and comparison.

use super::Body;
use crate::diagnostic::Result;
use crate::syntax::Expression;
use crate::typed::{Constant, Type, Typed, unify};

impl Body<'_, '_> {
    pub fn unary(&mut self, operator: &'static str, operand: &Expression) -> Result<Typed> {
        if operator == "!" {
            return Ok(self.exactly(operand, &Type::Bool)?.derive(Type::Bool, |it| it.take().prefix("!")));
        }
        let operand = self.converted(operand, signed)?;
        Ok(match operand.constant_number() {
            Some(number) => Typed::number(-number).after(operand.waits),
            None => operand.clone().derive(operand.of, |it| it.take().prefix("-")),
        })
    }

    pub fn binary(&mut self, operator: &'static str, [left, right]: &[Expression; 2]) -> Result<Typed> {
        match operator {
            "&&" | "||" => {
                let (left, right) = (self.exactly(left, &Type::Bool)?, self.exactly(right, &Type::Bool)?);
                Ok(applied(left, operator, right, Type::Bool))
            }
            "==" | "!=" => equality(self.value(left)?, operator, self.value(right)?),
            "<" | "<=" | ">" | ">=" => {
                let (left, right) = (self.converted(left, Typed::numeric)?, self.converted(right, Typed::numeric)?);
                let (left, right) = alike(left, right)?;
                Ok(applied(left, operator, right, Type::Bool))
            }
            _ => arithmetic(self.converted(left, signed)?, operator, self.converted(right, signed)?),
        }
    }
}

/// As an `i64` or an `f64`.
pub fn signed(value: Typed) -> Result<Typed> {
    let number = value.numeric()?;
    if number.of == Type::Size { number.coerce(&Type::Integer) } else { Ok(number) }
}

fn applied(left: Typed, operator: &'static str, right: Typed, of: Type) -> Typed {
    let code = left.take().infix(operator, right.take());
    Typed::owned(code, of).after(right.waits).after(left.waits)
}

fn arithmetic(left: Typed, operator: &'static str, right: Typed) -> Result<Typed> {
    if matches!(operator, "/" | "%") && right.constant_number() == Some(0.0) {
        return Err("this divides by zero".into());
    }
    let of = if operator == "/" { Type::Number } else { unify(&left.of, &right.of) };
    let (left, right) = (left.coerce(&of)?, right.coerce(&of)?);
    let folded = left.constant_number().zip(right.constant_number()).map(|(left, right)| match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => left % right,
    });
    match folded {
        Some(number) if !number.is_finite() => Err("this number is too large".into()),
        // Literals alone are `i32`s, which would overflow.
        Some(number) if of == Type::Integer && number.abs() > f64::from(i32::MAX) => Ok(Typed::number(number)),
        _ => Ok(Typed { constant: folded.map(Constant::Number), ..applied(left, operator, right, of) }),
    }
}

/// Two values as one type. A length is compared with a literal as it is.
fn alike(left: Typed, right: Typed) -> Result<(Typed, Typed)> {
    let fits = |size: &Typed, other: &Typed| {
        let is_small = other.constant_number().is_some_and(|number| (0.0..f64::from(i32::MAX)).contains(&number));
        size.of == Type::Size && other.of == Type::Integer && is_small && other.code.parts.is_empty()
    };
    if fits(&left, &right) || fits(&right, &left) || left.of.is_text() && right.of.is_text() {
        return Ok((left, right));
    }
    let of = unify(&left.of, &right.of);
    // Only these have `PartialEq` for sure.
    let of =
        if of.around(&|it| if it.is_primitive() { it.clone() } else { Type::Value }) == of { of } else { Type::Value };
    Ok((left.coerce(&of)?, right.coerce(&of)?))
}

fn equality(left: Typed, operator: &'static str, right: Typed) -> Result<Typed> {
    let is_equal = operator == "==";
    let other = match (&left.of, &right.of) {
        (_, Type::Null) => left.known(),
        (Type::Null, _) => right.known(),
        _ => {
            let (left, right) = alike(left.resolved(), right.resolved())?;
            let code = left.compared().infix(operator, right.compared());
            return Ok(Typed::owned(code, Type::Bool).after(right.waits).after(left.waits));
        }
    };
    Ok(match &other.of {
        Type::Option(_) => other.method(if is_equal { "is_none" } else { "is_some" }, [], Type::Bool),
        of if of.is_value() => other.derive(Type::Bool, |it| {
            let is_null = it.code.clone().method("is_null", []);
            if is_equal { is_null } else { is_null.prefix("!") }
        }),
        _ => Typed::flag(!is_equal).after(other.waits),
    })
}
