//! Builders. Each wraps one untyped map, and has a type parameter for each input that must be set.

use super::literal;
use super::source::{SourceFile, put};
use crate::naming::Words;
use crate::schema::{Docs, ItemKind, Property, Type};

/// What a builder builds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BuilderKind {
    Resource,
    /// An existing resource, whose inputs have no defaults.
    Lookup,
    Call,
    Object,
}

pub(super) struct Builder<'a> {
    pub name: String,
    kind: BuilderKind,
    /// Each with the name of its setter.
    inputs: Vec<(&'a Property, String)>,
    required_inputs: Vec<RequiredInput>,
}

/// An input that must be set.
struct RequiredInput {
    setter: String,
    /// The builder's type parameter that records whether the input is set.
    state: String,
    /// The marker trait that the parameter implements once the input is set.
    is_set: String,
}

impl Builder<'_> {
    /// The field access that leads from the wrapped value to its map of inputs.
    fn inputs_access(&self) -> &'static str {
        if self.kind == BuilderKind::Object { "" } else { ".inputs" }
    }

    /// The expression that makes this builder from `inner`.
    fn construct(&self, inner: &str, phantom: &str) -> String {
        if self.required_inputs.is_empty() {
            format!("{}({inner})", self.name)
        } else {
            format!("{}({inner}, {phantom})", self.name)
        }
    }

    /// Its list of generics, or an empty string if it has none.
    fn generics(&self, spell: impl Fn(&RequiredInput) -> String) -> String {
        let each: Vec<_> = self.required_inputs.iter().map(spell).collect();
        if each.is_empty() { String::new() } else { format!("<{}>", each.join(", ")) }
    }

    /// Its type parameters, each bounded by its marker trait, so that they match only a complete builder.
    pub fn complete_generics(&self) -> String {
        self.generics(|required| format!("{}: {}", required.state, required.is_set))
    }
}

impl<'a> SourceFile<'a> {
    pub fn builder(
        &mut self,
        name: String,
        kind: BuilderKind,
        inputs: &'a [Property],
        setters: Vec<String>,
    ) -> Builder<'a> {
        let inputs: Vec<_> = inputs.iter().zip(setters).collect();
        let required = |(_, setter): &(_, String)| RequiredInput {
            setter: setter.clone(),
            state: self.fresh_name(Words::of(setter).with("state")),
            is_set: self.fresh_name(Words::of(&format!("has {setter}"))),
        };
        let required_inputs = inputs.iter().filter(|(input, _)| input.must_be_set()).map(required).collect();
        Builder { name, kind, inputs, required_inputs }
    }

    /// The body of the function that starts a builder around `inner`, with the schema's constants and defaults.
    pub fn constructor_body(&mut self, builder: &Builder, inner: String) -> Vec<String> {
        let mut presets = Vec::new();
        if builder.kind != BuilderKind::Lookup {
            for (input, _) in &builder.inputs {
                for call in self.presets(input) {
                    presets.push(format!("inner{}.{call};", builder.inputs_access()));
                }
            }
        }
        let phantom = self.phantom(builder);
        if presets.is_empty() {
            return vec![builder.construct(&inner, &phantom)];
        }
        let mut body = vec![format!("let mut inner = {inner};")];
        body.extend(presets);
        body.push(builder.construct("inner", &phantom));
        body
    }

    fn presets(&mut self, input: &Property) -> Vec<String> {
        let key = literal::text(&input.name);
        let fixed = input.constant.as_ref().or(input.default.as_ref());
        let mut calls = Vec::new();
        if let Some(value) = fixed {
            calls.push(format!("preset({key}, {})", literal::scalar(value)));
        }
        if let Some(primitive) = self.variable_type(input) {
            let variables = literal::texts(&input.environment);
            let primitive = self.import_support("Primitive") + primitive;
            calls.push(format!("preset_from({key}, {variables}, {primitive}, {})", input.secret));
        }
        calls
    }

    /// The variant of `Primitive` that an input's default is parsed as, if it may come from an environment variable.
    fn variable_type(&self, input: &Property) -> Option<&'static str> {
        if input.environment.is_empty() || input.constant.is_some() {
            return None;
        }
        let base =
            if let Some(ItemKind::Enum(enumeration)) = self.kind_of(&input.ty) { &enumeration.base } else { &input.ty };
        match base {
            Type::Bool => Some("::Bool"),
            Type::Integer | Type::Number => Some("::Number"),
            Type::List(_) | Type::Map(_) => None,
            _ => Some("::String"),
        }
    }

    fn phantom(&mut self, builder: &Builder) -> String {
        if builder.required_inputs.is_empty() { String::new() } else { self.import("std::marker::PhantomData") }
    }

    /// Writes the builder's type and its setters. `finish` adds its last methods.
    pub fn write_builder(&mut self, builder: &Builder, about: &str, finish: impl FnOnce(&mut Self)) {
        let (inner, must_use) = match builder.kind {
            BuilderKind::Resource => {
                ("Declaration", "finish it with `.create()`: a resource that is declared and dropped fails the run")
            }
            BuilderKind::Lookup => {
                ("Declaration", "finish it with `.read()`: a resource that is declared and dropped fails the run")
            }
            BuilderKind::Call => {
                ("Call", "finish it with `.call()`: a call that is declared and dropped fails the run")
            }
            BuilderKind::Object => ("Inputs", "this does nothing until it is passed as an input"),
        };
        let name = &builder.name;
        let inner = self.import_support(inner);
        let states = builder.generics(|required| required.state.clone());
        self.blank_line();
        put!(self, "/// {about}");
        if builder.kind == BuilderKind::Object {
            put!(self, "#[derive(Clone)]");
        }
        put!(self, "#[must_use = \"{must_use}\"]");
        if builder.required_inputs.is_empty() {
            put!(self, "pub struct {name}({inner});");
        } else {
            let missing = self.import_typed("Missing");
            let phantom = self.phantom(builder);
            let phantom_type = &states[1..states.len() - 1];
            let phantom_type =
                if builder.required_inputs.len() == 1 { phantom_type.into() } else { format!("({phantom_type})") };
            put!(self, "pub struct {name}{}(", builder.generics(|required| format!("{} = {missing}", required.state)));
            put!(self, "    {inner},");
            put!(self, "    {phantom}<{phantom_type}>,");
            put!(self, ");");
        }

        self.blank_line();
        self.open(&format!("impl{states} {name}{states}"));
        for (input, setter) in builder.inputs.iter().filter(|(input, _)| input.constant.is_none()) {
            self.write_gated_method(setter, &input.ty, |source| source.setter(builder, input, setter));
        }
        if builder.kind != BuilderKind::Object {
            self.options_setter(builder);
        }
        finish(self);
        self.close("");
        for required in &builder.required_inputs {
            self.write_marker_trait(required);
        }
    }

    fn setter(&mut self, builder: &Builder, input: &Property, setter: &str) {
        let notes = if builder.kind == BuilderKind::Lookup { Vec::new() } else { notes(input) };
        self.docs(&input.docs, &notes);
        let mut value = format!("value: impl {}<{}>", self.import_typed("IntoInput"), self.input_type(&input.ty));
        if input.plain {
            value += &format!(" + {}", self.import_typed("Plain"));
        }
        let (returns, result) = if input.must_be_set() {
            let given = self.import_typed("Given");
            let states =
                builder.generics(|required| if required.setter == setter { &given } else { &required.state }.clone());
            (format!("{}{states}", builder.name), builder.construct("self.0", &self.phantom(builder)))
        } else {
            ("Self".into(), "self".into())
        };
        let set = if input.secret { "set_secret" } else { "set" };
        let body = [format!("self.0{}.{set}({}, value);", builder.inputs_access(), literal::text(&input.name)), result];
        self.write_function(&format!("pub fn {setter}"), &["mut self", &value], &returns, &body);
    }

    fn options_setter(&mut self, builder: &Builder) {
        let (options, example) = match builder.kind {
            BuilderKind::Resource => ("wardian::Options", "protect(true)"),
            BuilderKind::Lookup => ("wardian::Options", "provider(&europe)"),
            _ => ("wardian::InvokeOptions", "provider(&europe)"),
        };
        let options = self.import(options);
        let function = self.import("std::ops::FnOnce");
        self.blank_line();
        put!(self, "/// Sets options, as in `.options(|o| o.{example})`.");
        let set = format!("set: impl {function}(&mut {options}) -> &mut {options}");
        let body = ["self.0 = self.0.options(set);".into(), "self".into()];
        self.write_function("pub fn options", &["mut self", &set], "Self", &body);
    }

    /// Writes a method that can be called only once every required input is set.
    pub fn write_final_method(&mut self, builder: &Builder, name: &str, returns: &str, body: &str) {
        self.inline_track_caller();
        if builder.required_inputs.is_empty() {
            self.open(&format!("pub fn {name}(self) -> {returns}"));
        } else {
            put!(self, "pub fn {name}(self) -> {returns}");
            put!(self, "where");
            for required in &builder.required_inputs {
                put!(self, "    {}: {},", required.state, required.is_set);
            }
            self.open("");
        }
        self.line(body);
        self.close("");
    }

    fn write_marker_trait(&mut self, RequiredInput { setter, is_set, .. }: &RequiredInput) {
        let owner = self.public_name();
        let given = self.import_typed("Given");
        self.blank_line();
        put!(self, "/// Says that `{setter}` is set.");
        put!(self, "#[diagnostic::on_unimplemented(");
        put!(self, "    message = \"the required input `{setter}` of `{owner}` is missing\",");
        put!(self, "    label = \"this needs `.{setter}(..)` first\"");
        put!(self, ")]");
        put!(self, "pub trait {is_set} {{}}");
        self.blank_line();
        put!(self, "impl {is_set} for {given} {{}}");
    }

    /// Writes the item's docs, with `otherwise` as the description if the schema has none.
    pub fn item_docs(&mut self, otherwise: &str) {
        let Docs { description, deprecation } = self.item.docs.clone();
        let description = if description.trim().is_empty() { otherwise.into() } else { description };
        self.docs(&Docs { description, deprecation }, &[]);
    }
}

/// The paragraph that follows an input's description, or an empty list if there is nothing to add.
fn notes(input: &Property) -> Vec<String> {
    let code = |text: &str| format!("`{}`", text.replace('`', "'"));
    let mut notes = Vec::new();
    if input.must_be_set() {
        notes.push("Required.".into());
    }
    if let Some(value) = &input.default {
        notes.push(format!("The default is {}.", code(&literal::scalar(value))));
    }
    if !input.environment.is_empty() {
        let variables = input.environment.iter().map(|name| code(name)).collect::<Vec<_>>().join(" or ");
        notes.push(format!("If it is not set, {variables} stands in for it."));
    }
    if let Some(value) = &input.optional_constant {
        notes.push(format!("Its one value is {}, which is sent only if it is set.", code(&literal::scalar(value))));
    }
    if input.secret {
        notes.push("It is sent as a secret.".into());
    }
    if notes.is_empty() { notes } else { vec![notes.join(" ")] }
}
