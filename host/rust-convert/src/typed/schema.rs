//! A schema's types as its generated crate has them. This must agree with the generator, and with the SDK's `Accepts`.

use wardian_rust_codegen::schema::{self, Kind, Section};

use super::{Builtin, Type};
use crate::packages::{Item, Packages};

impl Item {
    /// The primitive of an enum.
    pub fn base(&self) -> Option<Type> {
        if let Kind::Enum(listed) = self.kind() { primitive(&listed.base) } else { None }
    }
}

fn primitive(of: &schema::Type) -> Option<Type> {
    match of {
        schema::Type::Bool => Some(Type::Bool),
        schema::Type::Integer => Some(Type::Integer),
        schema::Type::Number => Some(Type::Number),
        schema::Type::String => Some(Type::String),
        _ => None,
    }
}

impl Packages<'_> {
    /// What a setter of `owner` asks for.
    pub fn input_type(&mut self, owner: &Item, of: &schema::Type) -> Type {
        match of {
            schema::Type::Asset => Type::AssetOrArchive,
            schema::Type::Archive => Type::Archive,
            schema::Type::AnyResource => Type::Builtin(Builtin::Resource),
            schema::Type::List(item) => self.input_type(owner, item).list(),
            schema::Type::Map(item) => self.input_type(owner, item).map(),
            schema::Type::Item(id) => {
                let item = Item { home: owner.home.clone(), id: *id };
                let Kind::Union(union) = item.kind() else { return Type::Item(item) };
                let mut foreign = union.members.iter().filter(|it| matches!(it, schema::Type::Foreign { .. }));
                if foreign.any(|member| self.input_type(owner, member) == Type::Value) {
                    Type::Value
                } else {
                    Type::Item(item)
                }
            }
            schema::Type::Foreign { package, section, token } => {
                let reference = owner.home.package.references().into_iter().find(|it| it.name == *package);
                let home = self.load(package, reference.and_then(|it| it.version)).ok();
                match home.and_then(|home| Some(Item { id: home.package.find(*section, token)?, home })) {
                    Some(item) => Type::Item(item),
                    None if *section == Section::Resources => Type::Builtin(Builtin::Resource),
                    None => Type::Value,
                }
            }
            other => primitive(other).unwrap_or(Type::Value),
        }
    }

    /// What a getter of a known object gives.
    pub fn value_type(&mut self, owner: &Item, of: &schema::Type, is_required: bool) -> Type {
        let value = match of {
            schema::Type::List(item) => self.value_type(owner, item, true).list(),
            schema::Type::Map(item) => self.value_type(owner, item, true).map(),
            _ => {
                let whole = self.input_type(owner, of);
                let members = self.members(&whole);
                let is_within = |base: &Type, it: &Type| {
                    it == base || matches!(it, Type::Item(it) if it.base().as_ref() == Some(base))
                };
                members.iter().find(|base| members.iter().all(|it| is_within(base, it))).cloned().unwrap_or(whole)
            }
        };
        if is_required { value } else { value.optional() }
    }

    /// What a getter of a resource or of a `Structured` gives.
    pub fn output_type(&mut self, owner: &Item, of: &schema::Type, is_required: bool) -> Type {
        let value = self.value_type(owner, of, is_required);
        let holds_objects = self.input_type(owner, of.element()).is_object();
        if holds_objects { Type::Structured(value.into()) } else { value.output() }
    }

    /// The members of a union. Any other type is its own only member.
    pub fn members(&mut self, of: &Type) -> Vec<Type> {
        match of {
            Type::Item(item) if let Kind::Union(union) = item.kind() => {
                union.members.iter().map(|member| self.input_type(item, member)).collect()
            }
            _ => vec![of.clone()],
        }
    }

    /// The type of the items of a list, or else of a map, that is given for an input.
    pub fn item_type(&mut self, wanted: &Type, is_list: bool) -> Option<Type> {
        let mut members = self.members(wanted);
        members.retain(|it| it.is_collection() && matches!(it, Type::List(_)) == is_list);
        match &members[..] {
            [] if *wanted != Type::Value => None,
            [only] => only.inner().cloned(),
            _ => Some(Type::Value),
        }
    }

    /// Whether a setter takes this as it is.
    pub fn accepts(&mut self, wanted: &Type, given: &Type) -> bool {
        let given = given.core();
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
                (Type::Integer | Type::Number, Type::Integer | Type::Size) | (Type::String, Type::Str) => true,
                (Type::AssetOrArchive, Type::Asset | Type::Archive) => true,
                (Type::Builtin(Builtin::Resource), Type::Builtin(_)) => true,
                _ => member == given,
            }),
        }
    }
}
