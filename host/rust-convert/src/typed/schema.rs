//! A schema's types as its generated crate has them. This must agree with the generator, and with the SDK's `Accepts`.

use wardian_rust_codegen::schema::{self, ItemKind, Section};

use super::{Builtin, Type};
use crate::packages::{ItemRef, Packages};

impl ItemRef {
    /// The primitive of an enum.
    pub fn base(&self) -> Option<Type> {
        if let ItemKind::Enum(enumeration) = self.kind() { primitive(&enumeration.base) } else { None }
    }
}

fn primitive(ty: &schema::Type) -> Option<Type> {
    match ty {
        schema::Type::Bool => Some(Type::Bool),
        schema::Type::Integer => Some(Type::Integer),
        schema::Type::Number => Some(Type::Number),
        schema::Type::String => Some(Type::String),
        _ => None,
    }
}

impl Packages<'_> {
    /// What a setter of `owner` asks for.
    pub fn input_type(&mut self, owner: &ItemRef, ty: &schema::Type) -> Type {
        match ty {
            schema::Type::Asset => Type::AssetOrArchive,
            schema::Type::Archive => Type::Archive,
            schema::Type::AnyResource => Type::Builtin(Builtin::Resource),
            schema::Type::List(item) => self.input_type(owner, item).list(),
            schema::Type::Map(item) => self.input_type(owner, item).map(),
            schema::Type::Item(id) => {
                let item = ItemRef { krate: owner.krate.clone(), id: *id };
                let ItemKind::Union(union) = item.kind() else { return Type::Item(item) };
                let mut foreign = union.members.iter().filter(|member| matches!(member, schema::Type::Foreign { .. }));
                if foreign.any(|member| self.input_type(owner, member) == Type::Value) {
                    Type::Value
                } else {
                    Type::Item(item)
                }
            }
            schema::Type::Foreign { package, section, token } => {
                let reference = owner.krate.package.references().into_iter().find(|other| other.name == *package);
                let krate = self.load(package, reference.and_then(|reference| reference.version)).ok();
                let item = krate.and_then(|krate| Some(ItemRef { id: krate.package.find(*section, token)?, krate }));
                match item {
                    Some(item) => Type::Item(item),
                    None if *section == Section::Resources => Type::Builtin(Builtin::Resource),
                    None => Type::Value,
                }
            }
            other => primitive(other).unwrap_or(Type::Value),
        }
    }

    /// What a getter of a known object gives.
    pub fn value_type(&mut self, owner: &ItemRef, ty: &schema::Type, is_required: bool) -> Type {
        let value = match ty {
            schema::Type::List(item) => self.value_type(owner, item, true).list(),
            schema::Type::Map(item) => self.value_type(owner, item, true).map(),
            _ => {
                let whole = self.input_type(owner, ty);
                let members = self.members(&whole);
                // A union of a primitive and enums of that primitive is read as the primitive.
                let is_within = |base: &Type, member: &Type| {
                    member == base || matches!(member, Type::Item(item) if item.base().as_ref() == Some(base))
                };
                let base = members.iter().find(|base| members.iter().all(|member| is_within(base, member)));
                base.cloned().unwrap_or(whole)
            }
        };
        if is_required { value } else { value.optional() }
    }

    /// What a getter of a resource or of a `Structured` gives.
    pub fn output_type(&mut self, owner: &ItemRef, ty: &schema::Type, is_required: bool) -> Type {
        let value = self.value_type(owner, ty, is_required);
        let holds_objects = self.input_type(owner, ty.element()).is_object();
        if holds_objects { Type::Structured(value.into()) } else { value.output() }
    }

    /// The members of a union. Any other type is its own only member.
    pub fn members(&mut self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Item(item) if let ItemKind::Union(union) = item.kind() => {
                union.members.iter().map(|member| self.input_type(item, member)).collect()
            }
            _ => vec![ty.clone()],
        }
    }

    /// The item type that an input of type `wanted` takes in a list, or in a map if `is_list` is false.
    pub fn item_type(&mut self, wanted: &Type, is_list: bool) -> Option<Type> {
        let mut members = self.members(wanted);
        members.retain(|member| member.is_collection() && matches!(member, Type::List(_)) == is_list);
        match &members[..] {
            [] if *wanted != Type::Value => None,
            [only] => only.inner().cloned(),
            _ => Some(Type::Value),
        }
    }

    /// Whether a setter for `wanted` takes a `given` without conversion.
    pub fn accepts(&mut self, wanted: &Type, given: &Type) -> bool {
        let given = given.unwrapped();
        match given {
            Type::Opaque { .. } => true,
            Type::List(item) | Type::Map(_, item) => {
                self.item_type(wanted, matches!(given, Type::List(_))).is_some_and(|wanted| self.accepts(&wanted, item))
            }
            Type::Record(_) | Type::Module(_) => false,
            Type::Builtin(_) if !given.is_resource() => false,
            _ if *wanted == Type::Value || wanted == given => true,
            Type::Item(item) if item.base().as_ref() == Some(wanted) => true,
            Type::Item(_) if given.is_resource() && *wanted == Type::Builtin(Builtin::Resource) => true,
            _ => self.members(wanted).iter().any(|member| match (member, given) {
                (Type::Integer | Type::Number, Type::Integer | Type::Usize) | (Type::String, Type::Str) => true,
                (Type::AssetOrArchive, Type::Asset | Type::Archive) => true,
                (Type::Builtin(Builtin::Resource), Type::Builtin(_)) => true,
                _ => member == given,
            }),
        }
    }
}
