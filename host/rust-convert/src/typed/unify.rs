//! Finds one type for two values.

use super::Type;

/// A type to which both types convert without a change of value. It is `Value` if nothing more precise fits.
pub fn unify(a: &Type, b: &Type) -> Type {
    match (a, b) {
        _ if a == b => a.clone(),
        (Type::Unconstrained, other) | (other, Type::Unconstrained) => other.clone(),
        _ if a.is_output() || b.is_output() => unify(a.without_output(), b.without_output()).output(),
        (Type::Null, Type::Value) | (Type::Value, Type::Null) => Type::Value,
        (Type::Null, other) | (other, Type::Null) => other.clone().optional(),
        (Type::Option(a), Type::Option(b)) => unify(a, b).optional(),
        (Type::Option(a), b) | (b, Type::Option(a)) if *b != Type::Value => unify(a, b).optional(),
        (Type::List(a), Type::List(b)) => unify(a, b).list(),
        (Type::Map(a_key, a), Type::Map(b_key, b)) => Type::Map(unify(a_key, b_key).into(), unify(a, b).into()),
        (Type::Integer, Type::Usize) | (Type::Usize, Type::Integer) => Type::Integer,
        _ if a.is_numeric() && b.is_numeric() => Type::Number,
        _ if a.is_text() && b.is_text() => Type::String,
        _ if a.is_resource() && b.is_resource() => Type::Builtin(super::Builtin::Resource),
        (Type::Item(item), other) | (other, Type::Item(item)) if let Some(base) = item.base() => unify(&base, other),
        _ if a.holds_outputs() || b.holds_outputs() => Type::Value.output(),
        _ => Type::Value,
    }
}

/// Unifies the types of a conditional's arms. A number or a boolean becomes a string if the other arm is a string.
pub fn unify_loosely(a: &Type, b: &Type) -> Type {
    let as_text = |ty: &Type, other: &Type| {
        if ty.unwrapped().is_primitive() && !ty.unwrapped().is_text() && other.unwrapped().is_text() {
            ty.map_innermost(&|_| Type::String)
        } else {
            ty.clone()
        }
    };
    unify(&as_text(a, b), &as_text(b, a))
}
