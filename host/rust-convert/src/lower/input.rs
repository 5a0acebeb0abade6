//! Makes a value fit a typed setter.

use wardian_rust_codegen::naming;
use wardian_rust_codegen::schema::{Kind, Scalar};

use super::Body;
use crate::diagnostic::Result;
use crate::packages::Item;
use crate::rust::Code;
use crate::syntax::Entry;
use crate::typed::{Builtin, Constant, Type, Typed};

impl Typed {
    /// For a setter of any type, unchecked.
    pub fn untyped(self) -> Self {
        let of = Type::opaque(self.of.holds_outputs());
        self.sendable().derive(of, |it| Code::call("Input::untyped", [it.pass()]))
    }
}

impl Body<'_, '_> {
    pub fn fit(&mut self, given: Typed, wanted: &Type) -> Result<Typed> {
        if given.of == Type::Null {
            return Ok(given.derive(Type::opaque(false), |_| Code::atom("Input::untyped(())")));
        }
        let members = self.conversion.packages.members(wanted);
        if let Some(case) = members.iter().find_map(|member| case(member, &given)) {
            return Ok(case.after(given.waits));
        }
        let given = given.sendable();
        if self.conversion.packages.accepts(wanted, &given.of) {
            return Ok(given);
        }
        let (core, is_optional) = (given.of.core().clone(), matches!(given.of.known(), Type::Option(_)));
        let is_scalar = core.is_primitive() || matches!(core.kind(), Some(Kind::Enum(_)));
        let item = self.conversion.packages.item_type(wanted, matches!(core, Type::List(_)));
        match (wanted, &core) {
            // The provider judges a fraction, where a cast would drop it.
            (Type::Integer, Type::Number) if given.constant.is_none() => Ok(given.sealed().untyped()),
            (_, Type::Value) if wanted.is_primitive() => given.coerce(&wanted.clone().optional()),
            _ if is_scalar && is_optional && members.len() == 1 => given.known().each(|it| self.fit(it, wanted)),
            (Type::String, _) if is_scalar => given.textual(),
            _ if is_scalar && wanted.is_primitive() => given.coerce(wanted),
            (Type::Item(listed), _) if is_scalar && let Some(base) = listed.base() => {
                let value = given.coerce(&base)?;
                Ok(case(wanted, &value).unwrap_or_else(|| {
                    value.derive(wanted.clone(), |it| Code::call(listed.path() + "::from_value", [it.take()]))
                }))
            }
            (Type::Item(object), _)
                if wanted.is_object()
                    && let Some(fields) = given.fields() =>
            {
                Ok(self.spread(object, fields)?.after(given.waits))
            }
            (_, Type::List(inner) | Type::Map(_, inner))
                if let Some(item) = &item
                    && !is_optional
                    && is_converted(inner, item) =>
            {
                given.known().each(|it| self.fit(it, item))
            }
            _ if members.len() > 1 || may_be(&core, wanted) => Ok(given.sealed().untyped()),
            _ => Err(given.mismatch(wanted)),
        }
    }

    /// The object type that an input of this type means by these entries.
    pub fn object_type(&mut self, wanted: &Type, entries: &[Entry]) -> Option<Item> {
        let members = self.conversion.packages.members(wanted);
        let tag = |key: &str| entries.iter().find(|entry| entry.name() == key)?.value.as_text();
        let named = match wanted.kind() {
            Some(Kind::Union(union)) => union
                .mapping
                .iter()
                .find(|it| union.discriminator.as_deref().and_then(tag) == Some(&it.0))
                .map(|it| &it.1),
            _ => None,
        };
        let fits = |item: &&Item| {
            let Kind::Object(fields) = item.kind() else { return false };
            let is_given = |name: &str| entries.iter().any(|entry| entry.name() == name);
            let agrees = |field: &wardian_rust_codegen::schema::Property| match (&field.constant, tag(&field.name)) {
                (Some(Scalar::Text(constant)), Some(text)) => constant == text,
                _ => !field.is_needed() || is_given(&field.name),
            };
            match named {
                _ if members.len() == 1 => true,
                Some(token) => [&item.schema().token, &item.schema().name].contains(&token),
                None => {
                    fields.iter().all(agrees)
                        && entries.iter().all(|it| fields.iter().any(|field| field.name == it.name()))
                }
            }
        };
        members
            .iter()
            .filter_map(|member| if let Type::Item(item) = member { Some(item) } else { None })
            .find(fits)
            .cloned()
    }
}

/// The variant of an enum that a constant is.
fn case(of: &Type, given: &Typed) -> Option<Typed> {
    let (Type::Item(item), Some(Kind::Enum(listed))) = (of, of.kind()) else { return None };
    let value = match given.constant.clone()? {
        Constant::Bool(flag) => Scalar::Bool(flag),
        Constant::Number(number) => Scalar::Number(number),
        Constant::Text(text) => Scalar::Text(text),
        Constant::Keys(_) => return None,
    };
    let (_, name) = listed.cases.iter().zip(naming::cases(&listed.cases)).find(|(case, _)| case.value == value)?;
    Some(Typed::owned(Code::atom(format!("{}::{name}", item.path())), of.clone()))
}

/// Whether items are worth converting one by one, as opposed to passing them all unchecked.
fn is_converted(given: &Type, wanted: &Type) -> bool {
    match (given.core(), wanted) {
        (Type::Number, Type::Integer) | (_, Type::Value) => false,
        (Type::List(given), Type::List(wanted)) | (Type::Map(_, given), Type::Map(_, wanted)) => {
            is_converted(given, wanted)
        }
        (given, _) => given.is_primitive() || matches!(given, Type::Record(_)),
    }
}

/// Whether a value of one type may be what another means, which then only the provider can tell.
fn may_be(given: &Type, wanted: &Type) -> bool {
    let is_keyed = |of: &Type| of.is_object() || matches!(of, Type::Map(..) | Type::Builtin(Builtin::Properties));
    given.is_value()
        || wanted.is_value()
        || matches!(given.kind(), Some(Kind::Union(_)))
        || is_keyed(given) && is_keyed(wanted)
        || given.is_resource() && wanted.is_resource()
        || matches!((given, wanted), (Type::List(_), Type::List(_)) | (Type::AssetOrArchive, Type::Archive))
}
