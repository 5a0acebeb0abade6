//! Resources, providers and remote components.

use super::builder::Product;
use super::literal;
use super::places::with_secrets;
use super::source::{Source, put};
use crate::naming;
use crate::schema::{ItemId, Resource};

impl<'a> Source<'a> {
    pub fn resource(&mut self, resource: &'a Resource, replace_on_changes: &[String]) {
        let name = self.name;
        let [builder, lookup] = self.companions(["Builder", "Lookup"]);
        let builder = self.builder(builder, Product::Resource, &resource.inputs, naming::setters(&resource.inputs));
        let lookup = resource.lookup.as_ref().map(|it| self.builder(lookup, Product::Lookup, it, naming::setters(it)));
        let (into, string) = (self.import("std::convert::Into"), self.import("std::string::String"));
        let name_parameter = format!("name: impl {into}<{string}>");

        self.item_docs(if resource.is_provider {
            "A provider for this package."
        } else {
            "A resource of this package."
        });
        put!(self, "#[derive(Clone, Debug, PartialEq)]");
        put!(self, "pub struct {name}({});", self.import("wardian::Resource"));
        self.gap();
        put!(self, "{}!({name});", self.support("resource_type"));
        self.gap();
        self.open(&format!("impl {name}"));
        self.kind(resource, replace_on_changes);

        self.gap();
        put!(self, "/// Declares the resource. Set its inputs, and finish with `create`.");
        put!(self, "#[track_caller]");
        let constants = self.context.constants.in_item(self.id).map(|it| format!(".with_constants({it})"));
        let body = self.start_of(&builder, format!("Self::KIND.declare(name.into()){}", constants.unwrap_or_default()));
        self.function_of("pub fn new", &[&name_parameter], &builder.name, &body);
        if let Some(lookup) = &lookup {
            self.gap();
            put!(self, "/// Declares an existing resource, which is read and never changed. Finish with `read`.");
            put!(self, "#[track_caller]");
            let id = format!("id: impl {}<{string}>", self.typed("IntoInput"));
            let body = self.start_of(lookup, "Self::KIND.read(name.into(), id.to_input())".into());
            self.function_of("pub fn get", &[&name_parameter, &id], &lookup.name, &body);
        }
        self.identity("urn", "The resource's URN.");
        if !resource.is_component {
            self.identity("id", "The ID that its provider gave it, which is unknown until it is created.");
        }
        let mut members = naming::members(resource).into_iter();
        for (output, getter) in resource.outputs.iter().zip(&mut members) {
            let key = literal::text(&output.name);
            let secrets = with_secrets(self.context.secrets.in_type(&output.of).filter(|_| !output.secret));
            let part = |source: &mut Self| format!("{}::of(&self.0, {key}){secrets}", source.support("Part"));
            self.output_getter(&getter, output, part);
        }
        resource.methods.iter().zip(members).for_each(|((_, function), name)| self.method(&name, *function));
        self.close("");

        let finish = format!("{name}(self.0.finish())");
        self.write_builder(&builder, &format!("A `{name}` that is declared and needs its inputs."), |source| {
            source.gap();
            put!(
                source,
                "/// Finishes the declaration, without waiting. The engine gets it when its inputs have settled."
            );
            source.finisher(&builder, "create", name, &finish);
        });
        if let Some(lookup) = &lookup {
            self.write_builder(
                lookup,
                &format!("An existing `{name}`. Its inputs help the provider to find it."),
                |source| {
                    source.gap();
                    put!(source, "/// Finishes the declaration, without waiting.");
                    source.finisher(lookup, "read", name, &finish);
                },
            );
        }
    }

    fn kind(&mut self, resource: &Resource, replace_on_changes: &[String]) {
        let kind = self.support("Kind");
        self.open(&format!("const KIND: {kind} = {kind}"));
        put!(self, "plugin: &crate::plugin::PLUGIN,");
        put!(self, "token: {},", literal::text(&self.item.token));
        put!(self, "is_component: {},", resource.is_component);
        put!(self, "aliases: {},", literal::texts(&resource.aliases));
        let secrets = resource.outputs.iter().filter(|output| output.secret).map(|output| &output.name);
        put!(self, "secret_outputs: {},", literal::texts(secrets));
        put!(self, "replace_on_changes: {},", literal::texts(replace_on_changes));
        self.close(";");
    }

    fn identity(&mut self, name: &str, about: &str) {
        let returns = format!("{}<{}>", self.import("wardian::Output"), self.import("std::string::String"));
        self.gap();
        put!(self, "/// {about}");
        self.capturing_caller();
        self.function_of(&format!("pub fn {name}"), &["&self"], &returns, &[format!("self.0.{name}()")]);
    }

    fn method(&mut self, name: &str, function: ItemId) {
        let own = &self.context.own;
        let (place, module) = (&own.places[function], format!("crate::{}", own.places[function].path("::")));
        let builder = self.import(&format!("{module}::{}", place.companion("Builder")));
        self.gap();
        self.docs(&own.package.items[function].docs, &["Set its arguments, and finish with `call`.".into()]);
        self.capturing_caller();
        self.function_of(&format!("pub fn {name}"), &["&self"], &builder, &[format!("{module}::start(&self.0)")]);
    }
}
