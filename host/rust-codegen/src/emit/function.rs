//! Functions and methods.

use super::automaton::with_secrets;
use super::builder::BuilderKind;
use super::literal;
use super::source::{SourceFile, put};
use crate::naming;
use crate::schema::{Function, ItemKind, Returns};

impl<'a> SourceFile<'a> {
    /// The name by which a program knows the item.
    pub fn public_name(&self) -> &'a str {
        if matches!(self.item.kind, ItemKind::Function(_)) {
            &self.context.own.item_paths[self.id].file
        } else {
            self.name
        }
    }

    pub fn function(&mut self, function: &'a Function) {
        let name = self.public_name();
        let [builder, result, fields] = self.companions(["Builder", "Result", "ResultFields"]);
        let builder = self.builder(builder, BuilderKind::Call, &function.inputs, naming::setters(&function.inputs));
        let call = self.import_support("Call");
        let token = literal::text(&self.item.token);

        if function.receiver.is_some() {
            let receiver = format!("receiver: &{}", self.import("wardian::Resource"));
            self.inline_track_caller();
            let body =
                self.constructor_body(&builder, format!("{call}::method(&crate::plugin::PLUGIN, {token}, receiver)"));
            self.write_function("pub(crate) fn start", &[&receiver], &builder.name, &body);
        } else {
            self.docs(&self.item.docs, &["Set its arguments, and finish with `call`.".into()]);
            self.inline_track_caller();
            let body = self.constructor_body(&builder, format!("{call}::function(&crate::plugin::PLUGIN, {token})"));
            self.write_function(&format!("pub fn {name}"), &[], &builder.name, &body);
        }

        let (returns, body) = match &function.returns {
            Returns::Nothing => (format!("{}<()>", self.import("wardian::Output")), "self.0.finish_empty()".into()),
            Returns::Fields(_) => {
                let secrets = with_secrets(self.context.secrets.in_item(self.id));
                (
                    format!("{}<{result}>", self.import_typed("Structured")),
                    format!("self.0.finish(){secrets}.structured()"),
                )
            }
            Returns::Value(ty) => {
                let is_whole = matches!(self.kind_of(ty), Some(ItemKind::Object(_)));
                let (returns, finish) = self.output_wrapper_type(ty, true);
                let secrets = with_secrets(self.context.secrets.in_type(ty));
                (returns, format!("self.0.finish(){}{secrets}.{finish}()", if is_whole { "" } else { ".only()" }))
            }
        };
        self.write_builder(&builder, &format!("A call of `{name}` that needs its arguments."), |source| {
            source.blank_line();
            put!(source, "/// Makes the call once its arguments have settled, without waiting.");
            source.write_final_method(&builder, "call", &returns, &body);
        });

        if let Returns::Fields(properties) = &function.returns {
            self.blank_line();
            put!(self, "/// What `{name}` returns.");
            self.write_value_types(&result, &fields, properties, |_| {});
        }
    }
}
