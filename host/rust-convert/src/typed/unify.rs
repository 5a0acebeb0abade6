//! Finds one type for two values.

use super::Type;

/// A type to which both convert without changing. Where there is no other, it is `Value`.
pub fn unify(a: &Type, b: &Type) -> Type {
    match (a, b) {
        _ if a == b => a.clone(),
        (Type::Nothing, other) | (other, Type::Nothing) => other.clone(),
        _ if a.is_output() || b.is_output() => unify(a.known(), b.known()).output(),
        (Type::Null, Type::Value) | (Type::Value, Type::Null) => Type::Value,
        (Type::Null, other) | (other, Type::Null) => other.clone().optional(),
        (Type::Option(a), Type::Option(b)) => unify(a, b).optional(),
        (Type::Option(a), b) | (b, Type::Option(a)) if *b != Type::Value => unify(a, b).optional(),
        (Type::List(a), Type::List(b)) => unify(a, b).list(),
        (Type::Map(a_key, a), Type::Map(b_key, b)) => Type::Map(unify(a_key, b_key).into(), unify(a, b).into()),
        (Type::Integer, Type::Size) | (Type::Size, Type::Integer) => Type::Integer,
        _ if a.is_numeric() && b.is_numeric() => Type::Number,
        _ if a.is_text() && b.is_text() => Type::String,
        _ if a.is_resource() && b.is_resource() => Type::Builtin(super::Builtin::Resource),
        (Type::Item(item), other) | (other, Type::Item(item)) if let Some(base) = item.base() => unify(&base, other),
        _ if a.holds_outputs() || b.holds_outputs() => Type::Value.output(),
        _ => Type::Value,
    }
}

/// As a conditional does it: beside a string, a number or a boolean becomes a string.
pub fn unify_loosely(a: &Type, b: &Type) -> Type {
    let as_text = |of: &Type, other: &Type| {
        if of.core().is_primitive() && !of.core().is_text() && other.core().is_text() {
            of.around(&|_| Type::String)
        } else {
            of.clone()
        }
    };
    unify(&as_text(a, b), &as_text(b, a))
}
