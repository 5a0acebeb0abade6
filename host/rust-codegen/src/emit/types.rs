//! A schema's types in Rust.

use super::Target;
use super::source::{SourceFile, put};
use crate::schema::{ItemKind, Property, Section, Type, Union};

impl<'a> SourceFile<'a> {
    /// The type that an input asks for.
    pub fn input_type(&mut self, ty: &Type) -> String {
        self.rust_type(ty, Self::input_type)
    }

    /// The type that an output has. A union of a primitive and enums of that primitive is read as the primitive.
    pub fn output_type(&mut self, ty: &Type) -> String {
        if let Some(ItemKind::Union(union)) = self.kind_of(ty) {
            let covers = |base: &&Type| {
                let is_enum_of = |member| match self.kind_of(member) {
                    Some(ItemKind::Enum(enumeration)) => enumeration.base == **base,
                    _ => false,
                };
                union.members.iter().all(|member| member == *base || is_enum_of(member))
            };
            if let Some(base) = union.members.iter().find(covers) {
                return self.output_type(base);
            }
        }
        self.rust_type(ty, Self::output_type)
    }

    pub fn kind_of(&self, ty: &Type) -> Option<&'a ItemKind> {
        self.context.target(ty).map(|target| &target.item().kind)
    }

    fn rust_type(&mut self, ty: &Type, inner_type: fn(&mut Self, &Type) -> String) -> String {
        match ty {
            Type::Bool => "bool".into(),
            Type::Integer => "i64".into(),
            Type::Number => "f64".into(),
            Type::String => self.import("std::string::String"),
            Type::Asset => self.import_typed("AssetOrArchive"),
            Type::Archive => self.import("wardian::Archive"),
            Type::List(inner) => format!("{}<{}>", self.import("std::vec::Vec"), inner_type(self, inner)),
            Type::Map(inner) => {
                let map = self.import("std::collections::BTreeMap");
                let key = self.import("std::string::String");
                format!("{map}<{key}, {}>", inner_type(self, inner))
            }
            _ => match self.context.target(ty).filter(|target| !self.is_untyped(*target)) {
                Some(target) => self.import(&target.path()),
                None if matches!(ty, Type::AnyResource | Type::Foreign { section: Section::Resources, .. }) => {
                    self.import("wardian::Resource")
                }
                None => self.import("wardian::Value"),
            },
        }
    }

    /// Whether this is a union with a foreign member that is not available. Such a union may hold any value.
    fn is_untyped(&self, target: Target) -> bool {
        let ItemKind::Union(Union { members, .. }) = &target.item().kind else { return false };
        let is_missing =
            |member| matches!(member, &Type::Foreign { section: Section::Types, .. }) && self.kind_of(member).is_none();
        members.iter().any(is_missing)
    }

    /// The type of a property's known value.
    pub fn value_type(&mut self, ty: &Type, required: bool) -> String {
        let value = self.output_type(ty);
        if required { value } else { format!("{}<{value}>", self.import("std::option::Option")) }
    }

    /// The type of an output, and the method of `Part` that makes one.
    pub fn output_wrapper_type(&mut self, ty: &Type, required: bool) -> (String, &'static str) {
        let value = self.value_type(ty, required);
        match self.kind_of(ty.element()) {
            Some(ItemKind::Object(_)) => (format!("{}<{value}>", self.import_typed("Structured")), "structured"),
            _ => (format!("{}<{value}>", self.import("wardian::Output")), "output"),
        }
    }

    /// Writes the method that gives a property as an output. `part` returns the expression that finds the property in
    /// the reply.
    pub fn output_getter(&mut self, name: &str, property: &Property, part: impl FnOnce(&mut Self) -> String) {
        self.write_gated_method(name, &property.ty, |source| {
            source.docs(&property.docs, &[]);
            source.inline_track_caller();
            let (returns, finish) = source.output_wrapper_type(&property.ty, property.required);
            let body = format!("{}{}.{finish}()", part(source), if property.secret { ".secret()" } else { "" });
            source.write_function(&format!("pub fn {name}"), &["&self"], &returns, &[body]);
        });
    }

    /// Writes `#[inline]` and `#[track_caller]`. An inline function is compiled only where it is used, and a program
    /// uses few of a crate's functions.
    pub fn inline_track_caller(&mut self) {
        put!(self, "#[inline]");
        put!(self, "#[track_caller]");
    }
}
