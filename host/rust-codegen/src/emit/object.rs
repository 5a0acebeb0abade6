//! Object types, and the package's configuration.

use super::builder::Product;
use super::literal;
use super::source::{Source, put};
use crate::naming;
use crate::schema::Property;

impl<'a> Source<'a> {
    pub fn object(&mut self, properties: &'a [Property]) {
        let name = self.name;
        let [builder, fields] = self.companions(["Builder", "Fields"]);
        let is_buildable = self.context.own.selection.buildable[self.id];
        let builder =
            is_buildable.then(|| self.builder(builder, Product::Object, properties, naming::fields(properties)));

        self.item_docs("The known value of an object, with a method for each field.");
        self.readable(name, &fields, properties, |source| {
            let Some(builder) = &builder else { return };
            put!(source, "/// Starts one to pass as an input.");
            source.capturing_caller();
            let inputs = format!("{}::new()", source.support("Inputs"));
            let body = source.start_of(builder, inputs);
            source.function_of("pub fn new", &[], &builder.name, &body);
        });
        if let Some(builder) = &builder {
            self.write_builder(builder, &format!("A `{name}` to pass as an input. Its fields may be outputs."), |_| {});
            self.gap();
            put!(self, "{}!({}{} => {name});", self.support("object_builder"), builder.name, builder.completed());
        }
    }

    /// Writes the type of an object's known value, and the type that has its fields as outputs.
    pub fn readable(&mut self, name: &str, fields: &str, properties: &[Property], constructor: impl FnOnce(&mut Self)) {
        let getters = naming::fields(properties);
        put!(self, "#[derive(Clone, Debug, PartialEq)]");
        put!(self, "pub struct {name}({});", self.support("Object"));
        self.gap();
        put!(self, "{}!({name}, {fields});", self.support("object_type"));
        self.gap();
        self.open(&format!("impl {name}"));
        constructor(self);
        for (property, getter) in properties.iter().zip(&getters) {
            self.method_for(&property.of, |source| {
                source.docs(&property.docs, &[]);
                source.capturing_caller();
                let returns = source.value_type(&property.of, property.required);
                let body = format!("self.0.field({})", literal::text(&property.name));
                source.function_of(&format!("pub fn {getter}"), &["&self"], &returns, &[body]);
            });
        }
        self.close("");

        self.gap();
        put!(self, "/// The fields of an output that holds a `{name}`, each as an output.");
        put!(self, "#[derive(Clone)]");
        self.allow_unread(properties);
        put!(self, "pub struct {fields}({});", self.support("Part"));
        self.gap();
        self.open(&format!("impl {fields}"));
        for (property, getter) in properties.iter().zip(&getters) {
            self.output_getter(getter, property, |_| format!("self.0.field({})", literal::text(&property.name)));
        }
        self.close("");
    }

    fn allow_unread(&mut self, properties: &[Property]) {
        if properties.iter().all(|property| self.gate_of(&property.of).is_some()) {
            put!(self, "#[allow(dead_code)]");
        }
    }

    pub fn config(&mut self, variables: &[Property]) {
        let (name, stack) = (self.name, self.import("wardian::Stack"));
        put!(self, "/// The stack's configuration of this package, which its default provider gets.");
        put!(self, "#[derive(Clone)]");
        self.allow_unread(variables);
        put!(self, "pub struct {name}(wardian::Config);");
        self.gap();
        self.open(&format!("impl {name}"));
        put!(self, "/// The configuration in this stack.");
        self.function_of("pub fn new", &[&format!("stack: &{stack}")], "Self", &["Self(stack.config())".into()]);
        for (variable, getter) in variables.iter().zip(naming::fields(variables)) {
            self.method_for(&variable.of, |source| {
                source.docs(&variable.docs, &[]);
                source.capturing_caller();
                let (mut value, mut get) = (source.output_type(&variable.of), "get");
                if variable.secret {
                    (value, get) = (format!("{}<{value}>", source.import("wardian::Output")), "get_secret");
                }
                let (result, option) = (source.import("wardian::Result"), source.import("std::option::Option"));
                let body =
                    format!("self.0.{get}({})", literal::text(&format!("{}:{}", source.item.token, variable.name)));
                source.function_of(
                    &format!("pub fn {getter}"),
                    &["&self"],
                    &format!("{result}<{option}<{value}>>"),
                    &[body],
                );
            });
        }
        self.close("");
    }
}
