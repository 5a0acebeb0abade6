//! Object types, and the package's configuration.

use super::builder::BuilderKind;
use super::literal;
use super::source::{SourceFile, put};
use crate::naming;
use crate::schema::Property;

impl<'a> SourceFile<'a> {
    pub fn object(&mut self, properties: &'a [Property]) {
        let name = self.name;
        let [builder, fields] = self.companions(["Builder", "Fields"]);
        let is_buildable = self.context.own.selection.buildable[self.id];
        let builder = if is_buildable {
            Some(self.builder(builder, BuilderKind::Object, properties, naming::fields(properties)))
        } else {
            None
        };

        self.item_docs("The known value of an object, with a method for each field.");
        self.write_value_types(name, &fields, properties, |source| {
            let Some(builder) = &builder else { return };
            put!(source, "/// Starts one to pass as an input.");
            source.inline_track_caller();
            let inputs = format!("{}::new()", source.import_support("Inputs"));
            let body = source.constructor_body(builder, inputs);
            source.write_function("pub fn new", &[], &builder.name, &body);
        });
        if let Some(builder) = &builder {
            self.write_builder(builder, &format!("A `{name}` to pass as an input. Its fields may be outputs."), |_| {});
            self.blank_line();
            put!(
                self,
                "{}!({}{} => {name});",
                self.import_support("object_builder"),
                builder.name,
                builder.complete_generics()
            );
        }
    }

    /// Writes the type of an object's known value, and the type that has its fields as outputs.
    pub fn write_value_types(
        &mut self,
        name: &str,
        fields: &str,
        properties: &[Property],
        constructor: impl FnOnce(&mut Self),
    ) {
        let getters = naming::fields(properties);
        put!(self, "#[derive(Clone, Debug, PartialEq)]");
        put!(self, "pub struct {name}({});", self.import_support("Object"));
        self.blank_line();
        put!(self, "{}!({name}, {fields});", self.import_support("object_type"));
        self.blank_line();
        self.open(&format!("impl {name}"));
        constructor(self);
        for (property, getter) in properties.iter().zip(&getters) {
            self.write_gated_method(getter, &property.ty, |source| {
                source.docs(&property.docs, &[]);
                source.inline_track_caller();
                let returns = source.value_type(&property.ty, property.required);
                let body = format!("self.0.field({})", literal::text(&property.name));
                source.write_function(&format!("pub fn {getter}"), &["&self"], &returns, &[body]);
            });
        }
        self.close("");

        self.blank_line();
        put!(self, "/// The fields of an output that holds a `{name}`, each as an output.");
        put!(self, "#[derive(Clone)]");
        self.allow_dead_code_if_gated(properties);
        put!(self, "pub struct {fields}({});", self.import_support("Part"));
        self.blank_line();
        self.open(&format!("impl {fields}"));
        for (property, getter) in properties.iter().zip(&getters) {
            self.output_getter(getter, property, |_| format!("self.0.field({})", literal::text(&property.name)));
        }
        self.close("");
    }

    fn allow_dead_code_if_gated(&mut self, properties: &[Property]) {
        if properties.iter().all(|property| self.gating_feature(&property.ty).is_some()) {
            put!(self, "#[allow(dead_code)]");
        }
    }

    pub fn config(&mut self, variables: &[Property]) {
        let name = self.name;
        let stack = self.import("wardian::Stack");
        put!(self, "/// The stack's configuration of this package, which its default provider gets.");
        put!(self, "#[derive(Clone)]");
        self.allow_dead_code_if_gated(variables);
        put!(self, "pub struct {name}(wardian::Config);");
        self.blank_line();
        self.open(&format!("impl {name}"));
        put!(self, "/// The configuration in this stack.");
        self.write_function("pub fn new", &[&format!("stack: &{stack}")], "Self", &["Self(stack.config())".into()]);
        for (variable, getter) in variables.iter().zip(naming::fields(variables)) {
            self.write_gated_method(&getter, &variable.ty, |source| {
                source.docs(&variable.docs, &[]);
                source.inline_track_caller();
                let mut value = source.output_type(&variable.ty);
                if variable.secret {
                    value = format!("{}<{value}>", source.import("wardian::Output"));
                }
                let get = if variable.secret { "get_secret" } else { "get" };
                let result = source.import("wardian::Result");
                let option = source.import("std::option::Option");
                let key = literal::text(&format!("{}:{}", source.item.token, variable.name));
                let body = format!("self.0.{get}({key})");
                let returns = format!("{result}<{option}<{value}>>");
                source.write_function(&format!("pub fn {getter}"), &["&self"], &returns, &[body]);
            });
        }
        self.close("");
    }
}
