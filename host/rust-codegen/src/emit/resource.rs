//! Resources, providers and remote components.

use super::automaton::with_secrets;
use super::builder::BuilderKind;
use super::literal;
use super::source::{SourceFile, put};
use crate::naming;
use crate::schema::{ItemId, Resource};

impl<'a> SourceFile<'a> {
    pub fn resource(&mut self, resource: &'a Resource, replace_on_changes: &[String]) {
        let name = self.name;
        let [builder, lookup] = self.companions(["Builder", "Lookup"]);
        let builder = self.builder(builder, BuilderKind::Resource, &resource.inputs, naming::setters(&resource.inputs));
        let lookup = resource
            .lookup
            .as_ref()
            .map(|inputs| self.builder(lookup, BuilderKind::Lookup, inputs, naming::setters(inputs)));
        let into = self.import("std::convert::Into");
        let string = self.import("std::string::String");
        let name_parameter = format!("name: impl {into}<{string}>");

        let about = if resource.is_provider { "A provider for this package." } else { "A resource of this package." };
        self.item_docs(about);
        put!(self, "#[derive(Clone, Debug, PartialEq)]");
        put!(self, "pub struct {name}({});", self.import("wardian::Resource"));
        self.blank_line();
        put!(self, "{}!({name});", self.import_support("resource_type"));
        self.blank_line();
        self.open(&format!("impl {name}"));
        self.write_kind_constant(resource, replace_on_changes);

        self.blank_line();
        put!(self, "/// Declares the resource. Set its inputs, and finish with `create`.");
        put!(self, "#[track_caller]");
        let constants =
            self.context.constants.in_item(self.id).map(|arguments| format!(".with_constants({arguments})"));
        let declaration = "Self::KIND.declare(name.into()).with_inputs(crate::plugin::INPUTS)";
        let body = self.constructor_body(&builder, format!("{declaration}{}", constants.unwrap_or_default()));
        self.write_function("pub fn new", &[&name_parameter], &builder.name, &body);
        if let Some(lookup) = &lookup {
            self.blank_line();
            put!(self, "/// Declares an existing resource, which is read and never changed. Finish with `read`.");
            put!(self, "#[track_caller]");
            let id = format!("id: impl {}<{string}>", self.import_typed("IntoInput"));
            let body = self.constructor_body(lookup, "Self::KIND.read(name.into(), id.to_input())".into());
            self.write_function("pub fn get", &[&name_parameter, &id], &lookup.name, &body);
        }
        self.identity_getter("urn", "The resource's URN.");
        if !resource.is_component {
            self.identity_getter("id", "The ID that its provider gave it, which is unknown until it is created.");
        }
        let mut members = naming::members(resource).into_iter();
        for (output, getter) in resource.outputs.iter().zip(&mut members) {
            let key = literal::text(&output.name);
            // An output that is secret as a whole needs no list of its secret fields.
            let secret_fields = if output.secret { None } else { self.context.secrets.in_type(&output.ty) };
            let secrets = with_secrets(secret_fields);
            let part = |source: &mut Self| format!("{}::of(&self.0, {key}){secrets}", source.import_support("Part"));
            self.output_getter(&getter, output, part);
        }
        for ((_, function), name) in resource.methods.iter().zip(members) {
            self.method(&name, *function);
        }
        self.close("");

        let finish = format!("{name}(self.0.finish())");
        self.write_builder(&builder, &format!("A `{name}` that is declared and needs its inputs."), |source| {
            source.blank_line();
            put!(
                source,
                "/// Finishes the declaration, without waiting. The engine gets it when its inputs have settled."
            );
            source.write_final_method(&builder, "create", name, &finish);
        });
        if let Some(lookup) = &lookup {
            let about = format!("An existing `{name}`. Its inputs help the provider to find it.");
            self.write_builder(lookup, &about, |source| {
                source.blank_line();
                put!(source, "/// Finishes the declaration, without waiting.");
                source.write_final_method(lookup, "read", name, &finish);
            });
        }
    }

    fn write_kind_constant(&mut self, resource: &Resource, replace_on_changes: &[String]) {
        let kind = self.import_support("Kind");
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

    fn identity_getter(&mut self, name: &str, about: &str) {
        let returns = format!("{}<{}>", self.import("wardian::Output"), self.import("std::string::String"));
        self.blank_line();
        put!(self, "/// {about}");
        self.inline_track_caller();
        self.write_function(&format!("pub fn {name}"), &["&self"], &returns, &[format!("self.0.{name}()")]);
    }

    fn method(&mut self, name: &str, function: ItemId) {
        let own = &self.context.own;
        let item_path = &own.item_paths[function];
        let module = format!("crate::{}", own.item_paths[function].path("::"));
        let builder = self.import(&format!("{module}::{}", item_path.companion("Builder")));
        self.blank_line();
        self.docs(&own.package.items[function].docs, &["Set its arguments, and finish with `call`.".into()]);
        self.inline_track_caller();
        self.write_function(&format!("pub fn {name}"), &["&self"], &builder, &[format!("{module}::start(&self.0)")]);
    }
}
