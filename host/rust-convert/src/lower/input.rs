//! Makes a value fit a typed setter.

use wardian_rust_codegen::naming;
use wardian_rust_codegen::schema::{ItemKind, Property, Scalar};

use super::Body;
use crate::diagnostic::Result;
use crate::packages::ItemRef;
use crate::rust::Code;
use crate::syntax::KeyValue;
use crate::typed::{Builtin, Constant, Type, Typed};

impl Typed {
    /// Wraps the value so that a setter of any type takes it, with no check of its type.
    pub fn untyped(self) -> Self {
        let ty = Type::opaque(self.ty.holds_outputs());
        self.into_serializable().derive(ty, |it| Code::call("Input::untyped", [it.as_argument()]))
    }
}

impl Body<'_, '_> {
    pub fn fit(&mut self, given: Typed, wanted: &Type) -> Result<Typed> {
        if given.ty == Type::Null {
            return Ok(given.derive(Type::opaque(false), |_| Code::atom("Input::untyped(())")));
        }
        let members = self.conversion.packages.members(wanted);
        if let Some(case) = members.iter().find_map(|member| case(member, &given)) {
            return Ok(case.awaiting(given.awaits));
        }
        let given = given.into_serializable();
        if self.conversion.packages.accepts(wanted, &given.ty) {
            return Ok(given);
        }
        let core = given.ty.unwrapped().clone();
        let is_optional = matches!(given.ty.without_output(), Type::Option(_));
        let is_scalar = core.is_primitive() || matches!(core.kind(), Some(ItemKind::Enum(_)));
        let item = self.conversion.packages.item_type(wanted, matches!(core, Type::List(_)));
        match (wanted, &core) {
            // A cast would drop a fraction, so the number is sent as it is for the provider to check.
            (Type::Integer, Type::Number) if given.constant.is_none() => Ok(given.wrap_in_map().untyped()),
            (_, Type::Value) if wanted.is_primitive() => given.coerce(&wanted.clone().optional()),
            _ if is_scalar && is_optional && members.len() == 1 => {
                given.await_output().map_items(|value| self.fit(value, wanted))
            }
            (Type::String, _) if is_scalar => given.into_text(),
            _ if is_scalar && wanted.is_primitive() => given.coerce(wanted),
            (Type::Item(enumeration), _) if is_scalar && let Some(base) = enumeration.base() => {
                let value = given.coerce(&base)?;
                Ok(case(wanted, &value).unwrap_or_else(|| {
                    value.derive(wanted.clone(), |it| Code::call(enumeration.path() + "::from_value", [it.take()]))
                }))
            }
            (Type::Item(object), _)
                if wanted.is_object()
                    && let Some(fields) = given.fields() =>
            {
                Ok(self.spread(object, fields)?.awaiting(given.awaits))
            }
            (_, Type::List(inner) | Type::Map(_, inner))
                if let Some(item) = &item
                    && !is_optional
                    && is_worth_converting(inner, item) =>
            {
                given.await_output().map_items(|value| self.fit(value, item))
            }
            _ if members.len() > 1 || may_fit(&core, wanted) => Ok(given.wrap_in_map().untyped()),
            _ => Err(given.mismatch(wanted)),
        }
    }

    /// The object type that these entries stand for, when they are given for an input of type `wanted`.
    pub fn object_type(&mut self, wanted: &Type, entries: &[KeyValue]) -> Option<ItemRef> {
        let members = self.conversion.packages.members(wanted);
        let tag = |key: &str| entries.iter().find(|entry| entry.name() == key)?.value.as_text();
        let named = match wanted.kind() {
            Some(ItemKind::Union(union)) => {
                let given_tag = union.discriminator.as_deref().and_then(tag);
                union.mapping.iter().find(|(tag, _)| given_tag == Some(tag)).map(|(_, token)| token)
            }
            _ => None,
        };
        let fits = |item: &&ItemRef| {
            let ItemKind::Object(fields) = item.kind() else { return false };
            let is_given = |name: &str| entries.iter().any(|entry| entry.name() == name);
            let agrees = |field: &Property| match (&field.constant, tag(&field.name)) {
                (Some(Scalar::Text(constant)), Some(text)) => constant == text,
                _ => !field.must_be_set() || is_given(&field.name),
            };
            match named {
                _ if members.len() == 1 => true,
                Some(token) => [&item.schema().token, &item.schema().name].contains(&token),
                None => {
                    let is_field = |entry: &KeyValue| fields.iter().any(|field| field.name == entry.name());
                    fields.iter().all(agrees) && entries.iter().all(is_field)
                }
            }
        };
        let mut items =
            members.iter().filter_map(|member| if let Type::Item(item) = member { Some(item) } else { None });
        items.find(fits).cloned()
    }
}

/// The enum's variant whose value is the constant `given`, if there is one.
fn case(ty: &Type, given: &Typed) -> Option<Typed> {
    let Type::Item(item) = ty else { return None };
    let ItemKind::Enum(enumeration) = item.kind() else { return None };
    let value = match given.constant.clone()? {
        Constant::Bool(flag) => Scalar::Bool(flag),
        Constant::Number(number) => Scalar::Number(number),
        Constant::Text(text) => Scalar::Text(text),
        Constant::Keys(_) => return None,
    };
    let (_, name) =
        enumeration.cases.iter().zip(naming::cases(&enumeration.cases)).find(|(case, _)| case.value == value)?;
    Some(Typed::owned(Code::atom(format!("{}::{name}", item.path())), ty.clone()))
}

/// Whether items are worth converting one by one, as opposed to passing them all unchecked.
fn is_worth_converting(given: &Type, wanted: &Type) -> bool {
    match (given.unwrapped(), wanted) {
        (Type::Number, Type::Integer) | (_, Type::Value) => false,
        (Type::List(given), Type::List(wanted)) | (Type::Map(_, given), Type::Map(_, wanted)) => {
            is_worth_converting(given, wanted)
        }
        (given, _) => given.is_primitive() || matches!(given, Type::Record(_)),
    }
}

/// Whether a `given` may be a valid `wanted`, which only the provider can check.
fn may_fit(given: &Type, wanted: &Type) -> bool {
    let is_keyed = |ty: &Type| ty.is_object() || matches!(ty, Type::Map(..) | Type::Builtin(Builtin::Properties));
    given.is_value()
        || wanted.is_value()
        || matches!(given.kind(), Some(ItemKind::Union(_)))
        || is_keyed(given) && is_keyed(wanted)
        || given.is_resource() && wanted.is_resource()
        || matches!((given, wanted), (Type::List(_), Type::List(_)) | (Type::AssetOrArchive, Type::Archive))
}
