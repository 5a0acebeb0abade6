//! A schema's types in Rust.

use super::Target;
use super::source::{Source, put};
use crate::schema::{Enum, Kind, Property, Section, Type, Union};

impl<'a> Source<'a> {
    /// The type that an input asks for.
    pub fn input_type(&mut self, of: &Type) -> String {
        self.rust_type(of, Self::input_type)
    }

    /// The type that an output has. An enum beside its own primitive adds nothing to read.
    pub fn output_type(&mut self, of: &Type) -> String {
        if let Some(Kind::Union(union)) = self.kind_of(of) {
            let covers = |base: &&Type| {
                let is_enum_of =
                    |member| matches!(self.kind_of(member), Some(Kind::Enum(Enum { base: it, .. })) if it == *base);
                union.members.iter().all(|member| member == *base || is_enum_of(member))
            };
            if let Some(base) = union.members.iter().find(covers) {
                return self.output_type(base);
            }
        }
        self.rust_type(of, Self::output_type)
    }

    pub fn kind_of(&self, of: &Type) -> Option<&'a Kind> {
        self.context.target(of).map(|target| &target.item().kind)
    }

    fn rust_type(&mut self, of: &Type, inner_type: fn(&mut Self, &Type) -> String) -> String {
        match of {
            Type::Bool => "bool".into(),
            Type::Integer => "i64".into(),
            Type::Number => "f64".into(),
            Type::String => self.import("std::string::String"),
            Type::Asset => self.typed("AssetOrArchive"),
            Type::Archive => self.import("wardian::Archive"),
            Type::List(inner) => format!("{}<{}>", self.import("std::vec::Vec"), inner_type(self, inner)),
            Type::Map(inner) => {
                let (map, key) = (self.import("std::collections::BTreeMap"), self.import("std::string::String"));
                format!("{map}<{key}, {}>", inner_type(self, inner))
            }
            _ => match self.context.target(of).filter(|target| !self.is_untyped(*target)) {
                Some(target) => self.import(&target.path()),
                None if matches!(of, Type::AnyResource | Type::Foreign { section: Section::Resources, .. }) => {
                    self.import("wardian::Resource")
                }
                None => self.import("wardian::Value"),
            },
        }
    }

    /// A union that may be a type of which nothing is known may be anything.
    fn is_untyped(&self, target: Target) -> bool {
        let Kind::Union(Union { members, .. }) = &target.item().kind else { return false };
        let is_missing =
            |it| matches!(it, &Type::Foreign { section: Section::Types, .. }) && self.kind_of(it).is_none();
        members.iter().any(is_missing)
    }

    /// The type of a property's known value.
    pub fn value_type(&mut self, of: &Type, required: bool) -> String {
        let value = self.output_type(of);
        if required { value } else { format!("{}<{value}>", self.import("std::option::Option")) }
    }

    /// The type of an output, and the method of `Part` that makes one.
    pub fn eventual_type(&mut self, of: &Type, required: bool) -> (String, &'static str) {
        let value = self.value_type(of, required);
        match self.kind_of(of.element()) {
            Some(Kind::Object(_)) => (format!("{}<{value}>", self.typed("Structured")), "structured"),
            _ => (format!("{}<{value}>", self.import("wardian::Output")), "output"),
        }
    }

    /// Writes the method that gives a property as an output. `part` is the expression for its place in the reply.
    pub fn output_getter(&mut self, name: &str, property: &Property, part: impl FnOnce(&mut Self) -> String) {
        self.method_for(&property.of, |source| {
            source.docs(&property.docs, &[]);
            source.capturing_caller();
            let (returns, finish) = source.eventual_type(&property.of, property.required);
            let body = format!("{}{}.{finish}()", part(source), if property.secret { ".secret()" } else { "" });
            source.function_of(&format!("pub fn {name}"), &["&self"], &returns, &[body]);
        });
    }

    /// An inline function is compiled only where it is used, and a program uses few.
    pub fn capturing_caller(&mut self) {
        put!(self, "#[inline]");
        put!(self, "#[track_caller]");
    }
}
