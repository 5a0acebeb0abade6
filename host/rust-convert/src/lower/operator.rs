//! Arithmetic, logic and comparison.

use super::Body;
use crate::diagnostic::Result;
use crate::syntax::Expression;
use crate::typed::{Constant, Type, Typed, unify};

impl Body<'_, '_> {
    pub fn unary(&mut self, operator: &'static str, operand: &Expression) -> Result<Typed> {
        if operator == "!" {
            return Ok(self.lower_as(operand, &Type::Bool)?.derive(Type::Bool, |it| it.take().prefix("!")));
        }
        let operand = self.lower_then(operand, into_signed)?;
        Ok(match operand.constant_number() {
            Some(number) => Typed::number(-number).awaiting(operand.awaits),
            None => operand.clone().derive(operand.ty, |it| it.take().prefix("-")),
        })
    }

    pub fn binary(&mut self, operator: &'static str, [left, right]: &[Expression; 2]) -> Result<Typed> {
        match operator {
            "&&" | "||" => {
                let left = self.lower_as(left, &Type::Bool)?;
                let right = self.lower_as(right, &Type::Bool)?;
                Ok(binary_operation(left, operator, right, Type::Bool))
            }
            "==" | "!=" => equality(self.value(left)?, operator, self.value(right)?),
            "<" | "<=" | ">" | ">=" => {
                let left = self.lower_then(left, Typed::into_number)?;
                let right = self.lower_then(right, Typed::into_number)?;
                let (left, right) = into_comparable(left, right)?;
                Ok(binary_operation(left, operator, right, Type::Bool))
            }
            _ => arithmetic(self.lower_then(left, into_signed)?, operator, self.lower_then(right, into_signed)?),
        }
    }
}

/// Converts a value to an `i64` or an `f64`.
pub fn into_signed(value: Typed) -> Result<Typed> {
    let number = value.into_number()?;
    if number.ty == Type::Usize { number.coerce(&Type::Integer) } else { Ok(number) }
}

fn binary_operation(left: Typed, operator: &'static str, right: Typed, ty: Type) -> Typed {
    let code = left.take().infix(operator, right.take());
    Typed::owned(code, ty).awaiting(right.awaits).awaiting(left.awaits)
}

fn arithmetic(left: Typed, operator: &'static str, right: Typed) -> Result<Typed> {
    if matches!(operator, "/" | "%") && right.constant_number() == Some(0.0) {
        return Err("this divides by zero".into());
    }
    let ty = if operator == "/" { Type::Number } else { unify(&left.ty, &right.ty) };
    let left = left.coerce(&ty)?;
    let right = right.coerce(&ty)?;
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
        Some(number) if ty == Type::Integer && number.abs() > f64::from(i32::MAX) => Ok(Typed::number(number)),
        _ => Ok(Typed { constant: folded.map(Constant::Number), ..binary_operation(left, operator, right, ty) }),
    }
}

/// Converts two values to one type, so that they can be compared. A length and an integer literal need no conversion.
fn into_comparable(left: Typed, right: Typed) -> Result<(Typed, Typed)> {
    let fits = |size: &Typed, other: &Typed| {
        let is_small = other.constant_number().is_some_and(|number| (0.0..f64::from(i32::MAX)).contains(&number));
        size.ty == Type::Usize && other.ty == Type::Integer && is_small && other.code.parts.is_empty()
    };
    if fits(&left, &right) || fits(&right, &left) || left.ty.is_text() && right.ty.is_text() {
        return Ok((left, right));
    }
    let ty = unify(&left.ty, &right.ty);
    // Only primitives, and collections and `Option`s of them, are sure to have `PartialEq`.
    let is_comparable = ty.map_innermost(&|ty| if ty.is_primitive() { ty.clone() } else { Type::Value }) == ty;
    let ty = if is_comparable { ty } else { Type::Value };
    Ok((left.coerce(&ty)?, right.coerce(&ty)?))
}

fn equality(left: Typed, operator: &'static str, right: Typed) -> Result<Typed> {
    let is_equal = operator == "==";
    let other = match (&left.ty, &right.ty) {
        (_, Type::Null) => left.await_output(),
        (Type::Null, _) => right.await_output(),
        _ => {
            let (left, right) = into_comparable(left.await_nested_outputs(), right.await_nested_outputs())?;
            let code = left.as_operand().infix(operator, right.as_operand());
            return Ok(Typed::owned(code, Type::Bool).awaiting(right.awaits).awaiting(left.awaits));
        }
    };
    Ok(match &other.ty {
        Type::Option(_) => other.method(if is_equal { "is_none" } else { "is_some" }, [], Type::Bool),
        ty if ty.is_value() => other.derive(Type::Bool, |value| {
            let is_null = value.code.clone().method("is_null", []);
            if is_equal { is_null } else { is_null.prefix("!") }
        }),
        _ => Typed::flag(!is_equal).awaiting(other.awaits),
    })
}
