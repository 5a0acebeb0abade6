//! Builders. Each wraps one untyped map, and has a type parameter for each input that must be set.

use super::literal;
use super::source::{Source, put};
use crate::naming::Words;
use crate::schema::{Docs, Kind, Property, Type};

/// What a builder builds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Product {
    Resource,
    /// An existing resource, whose inputs have no defaults.
    Lookup,
    Call,
    Object,
}

pub(super) struct Builder<'a> {
    pub name: String,
    product: Product,
    /// Each with the name of its setter.
    inputs: Vec<(&'a Property, String)>,
    needs: Vec<Need>,
}

/// An input that must be set.
struct Need {
    setter: String,
    state: String,
    is_set: String,
}

impl Builder<'_> {
    fn map(&self) -> &'static str {
        if self.product == Product::Object { "" } else { ".inputs" }
    }

    fn wrapping(&self, inner: &str, phantom: &str) -> String {
        if self.needs.is_empty() {
            format!("{}({inner})", self.name)
        } else {
            format!("{}({inner}, {phantom})", self.name)
        }
    }

    /// Its list of generics, which is nothing if it has none.
    fn generics(&self, spell: impl Fn(&Need) -> String) -> String {
        let each: Vec<_> = self.needs.iter().map(spell).collect();
        if each.is_empty() { String::new() } else { format!("<{}>", each.join(", ")) }
    }

    /// Its parameters with the bounds that say that it is complete.
    pub fn completed(&self) -> String {
        self.generics(|need| format!("{}: {}", need.state, need.is_set))
    }
}

impl<'a> Source<'a> {
    pub fn builder(
        &mut self,
        name: String,
        product: Product,
        inputs: &'a [Property],
        setters: Vec<String>,
    ) -> Builder<'a> {
        let inputs: Vec<_> = inputs.iter().zip(setters).collect();
        let need = |(_, setter): &(_, String)| Need {
            setter: setter.clone(),
            state: self.fresh(Words::of(setter).with("state")),
            is_set: self.fresh(Words::of(&format!("has {setter}"))),
        };
        let needs = inputs.iter().filter(|(input, _)| input.is_needed()).map(need).collect();
        Builder { name, product, inputs, needs }
    }

    /// The body of the function that starts a builder around `inner`, with the schema's constants and defaults.
    pub fn start_of(&mut self, builder: &Builder, inner: String) -> Vec<String> {
        let inputs = builder.inputs.iter().filter(|_| builder.product != Product::Lookup);
        let calls = inputs.flat_map(|(input, _)| self.presets(input));
        let presets: Vec<_> = calls.map(|call| format!("inner{}.{call};", builder.map())).collect();
        let phantom = self.phantom(builder);
        if presets.is_empty() {
            return vec![builder.wrapping(&inner, &phantom)];
        }
        [format!("let mut inner = {inner};")]
            .into_iter()
            .chain(presets)
            .chain([builder.wrapping("inner", &phantom)])
            .collect()
    }

    fn presets(&mut self, input: &Property) -> Vec<String> {
        let key = literal::text(&input.name);
        let fixed = input.constant.as_ref().or(input.default.as_ref());
        let mut calls = Vec::from_iter(fixed.map(|value| format!("preset({key}, {})", literal::scalar(value))));
        if let Some(primitive) = self.variable_type(input) {
            let (variables, primitive) = (literal::texts(&input.environment), self.support("Primitive") + primitive);
            calls.push(format!("preset_from({key}, {variables}, {primitive}, {})", input.secret));
        }
        calls
    }

    /// What an input's default is read as, if it may come from an environment variable.
    fn variable_type(&self, input: &Property) -> Option<&'static str> {
        if input.environment.is_empty() || input.constant.is_some() {
            return None;
        }
        match if let Some(Kind::Enum(listed)) = self.kind_of(&input.of) { &listed.base } else { &input.of } {
            Type::Bool => Some("::Bool"),
            Type::Integer | Type::Number => Some("::Number"),
            Type::List(_) | Type::Map(_) => None,
            _ => Some("::String"),
        }
    }

    fn phantom(&mut self, builder: &Builder) -> String {
        if builder.needs.is_empty() { String::new() } else { self.import("std::marker::PhantomData") }
    }

    /// Writes the builder's type and its setters. `finish` adds its last methods.
    pub fn write_builder(&mut self, builder: &Builder, about: &str, finish: impl FnOnce(&mut Self)) {
        let (inner, must_use) = match builder.product {
            Product::Resource => {
                ("Declaration", "finish it with `.create()`: a resource that is declared and dropped fails the run")
            }
            Product::Lookup => {
                ("Declaration", "finish it with `.read()`: a resource that is declared and dropped fails the run")
            }
            Product::Call => ("Call", "finish it with `.call()`: a call that is declared and dropped fails the run"),
            Product::Object => ("Inputs", "this does nothing until it is passed as an input"),
        };
        let (name, inner, states) = (&builder.name, self.support(inner), builder.generics(|need| need.state.clone()));
        self.gap();
        put!(self, "/// {about}");
        if builder.product == Product::Object {
            put!(self, "#[derive(Clone)]");
        }
        put!(self, "#[must_use = \"{must_use}\"]");
        if builder.needs.is_empty() {
            put!(self, "pub struct {name}({inner});");
        } else {
            let (missing, phantom) = (self.typed("Missing"), self.phantom(builder));
            let held = &states[1..states.len() - 1];
            let held = if builder.needs.len() == 1 { held.into() } else { format!("({held})") };
            put!(self, "pub struct {name}{}(", builder.generics(|need| format!("{} = {missing}", need.state)));
            put!(self, "    {inner},");
            put!(self, "    {phantom}<{held}>,");
            put!(self, ");");
        }

        self.gap();
        self.open(&format!("impl{states} {name}{states}"));
        for (input, setter) in builder.inputs.iter().filter(|(input, _)| input.constant.is_none()) {
            self.method_for(&input.of, |source| source.setter(builder, input, setter));
        }
        if builder.product != Product::Object {
            self.options_setter(builder);
        }
        finish(self);
        self.close("");
        builder.needs.iter().for_each(|need| self.marker(need));
    }

    fn setter(&mut self, builder: &Builder, input: &Property, setter: &str) {
        let notes = if builder.product == Product::Lookup { Vec::new() } else { notes(input) };
        self.docs(&input.docs, &notes);
        let mut value = format!("value: impl {}<{}>", self.typed("IntoInput"), self.input_type(&input.of));
        if input.plain {
            value += &format!(" + {}", self.typed("Plain"));
        }
        let (returns, result) = if input.is_needed() {
            let given = self.typed("Given");
            let states = builder.generics(|need| if need.setter == setter { &given } else { &need.state }.clone());
            (format!("{}{states}", builder.name), builder.wrapping("self.0", &self.phantom(builder)))
        } else {
            ("Self".into(), "self".into())
        };
        let set = if input.secret { "set_secret" } else { "set" };
        let body = [format!("self.0{}.{set}({}, value);", builder.map(), literal::text(&input.name)), result];
        self.function_of(&format!("pub fn {setter}"), &["mut self", &value], &returns, &body);
    }

    fn options_setter(&mut self, builder: &Builder) {
        let (options, example) = match builder.product {
            Product::Resource => ("wardian::Options", "protect(true)"),
            Product::Lookup => ("wardian::Options", "provider(&europe)"),
            _ => ("wardian::InvokeOptions", "provider(&europe)"),
        };
        let (options, function) = (self.import(options), self.import("std::ops::FnOnce"));
        self.gap();
        put!(self, "/// Sets options, as in `.options(|o| o.{example})`.");
        let set = format!("set: impl {function}(&mut {options}) -> &mut {options}");
        let body = ["self.0 = self.0.options(set);".into(), "self".into()];
        self.function_of("pub fn options", &["mut self", &set], "Self", &body);
    }

    /// Writes a method that can be called only once every required input is set.
    pub fn finisher(&mut self, builder: &Builder, name: &str, returns: &str, body: &str) {
        self.capturing_caller();
        if builder.needs.is_empty() {
            self.open(&format!("pub fn {name}(self) -> {returns}"));
        } else {
            put!(self, "pub fn {name}(self) -> {returns}");
            put!(self, "where");
            builder.needs.iter().for_each(|need| put!(self, "    {}: {},", need.state, need.is_set));
            self.open("");
        }
        self.line(body);
        self.close("");
    }

    fn marker(&mut self, Need { setter, is_set, .. }: &Need) {
        let (owner, given) = (self.spoken_name(), self.typed("Given"));
        self.gap();
        put!(self, "/// Says that `{setter}` is set.");
        put!(self, "#[diagnostic::on_unimplemented(");
        put!(self, "    message = \"the required input `{setter}` of `{owner}` is missing\",");
        put!(self, "    label = \"this needs `.{setter}(..)` first\"");
        put!(self, ")]");
        put!(self, "pub trait {is_set} {{}}");
        self.gap();
        put!(self, "impl {is_set} for {given} {{}}");
    }

    /// The item's docs, or else a sentence of ours.
    pub fn item_docs(&mut self, otherwise: &str) {
        let Docs { description, deprecation } = self.item.docs.clone();
        let description = if description.trim().is_empty() { otherwise.into() } else { description };
        self.docs(&Docs { description, deprecation }, &[]);
    }
}

fn notes(input: &Property) -> Vec<String> {
    let code = |text: &str| format!("`{}`", text.replace('`', "'"));
    let mut notes = Vec::new();
    notes.extend(input.is_needed().then(|| "Required.".into()));
    notes.extend(input.default.iter().map(|value| format!("The default is {}.", code(&literal::scalar(value)))));
    if !input.environment.is_empty() {
        let variables = input.environment.iter().map(|it| code(it)).collect::<Vec<_>>().join(" or ");
        notes.push(format!("If it is not set, {variables} stands in for it."));
    }
    let only = |value| format!("Its one value is {}, which is sent only if it is set.", code(&literal::scalar(value)));
    notes.extend(input.optional_constant.iter().map(only));
    notes.extend(input.secret.then(|| "It is sent as a secret.".into()));
    if notes.is_empty() { notes } else { vec![notes.join(" ")] }
}
