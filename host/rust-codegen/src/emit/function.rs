//! Functions and methods.

use super::builder::Product;
use super::literal;
use super::places::with_secrets;
use super::source::{Source, put};
use crate::naming;
use crate::schema::{Function, Kind, Returns};

impl<'a> Source<'a> {
    /// The name by which a program knows the item.
    pub fn spoken_name(&self) -> &'a str {
        if matches!(self.item.kind, Kind::Function(_)) { &self.context.own.places[self.id].file } else { self.name }
    }

    pub fn function(&mut self, function: &'a Function) {
        let name = self.spoken_name();
        let [builder, result, fields] = self.companions(["Builder", "Result", "ResultFields"]);
        let builder = self.builder(builder, Product::Call, &function.inputs, naming::setters(&function.inputs));
        let (call, token) = (self.support("Call"), literal::text(&self.item.token));

        if function.receiver.is_some() {
            let receiver = format!("receiver: &{}", self.import("wardian::Resource"));
            self.capturing_caller();
            let body = self.start_of(&builder, format!("{call}::method(&crate::plugin::PLUGIN, {token}, receiver)"));
            self.function_of("pub(crate) fn start", &[&receiver], &builder.name, &body);
        } else {
            self.docs(&self.item.docs, &["Set its arguments, and finish with `call`.".into()]);
            self.capturing_caller();
            let body = self.start_of(&builder, format!("{call}::function(&crate::plugin::PLUGIN, {token})"));
            self.function_of(&format!("pub fn {name}"), &[], &builder.name, &body);
        }

        let (returns, body) = match &function.returns {
            Returns::Nothing => (format!("{}<()>", self.import("wardian::Output")), "self.0.finish_empty()".into()),
            Returns::Fields(_) => {
                let secrets = with_secrets(self.context.secrets.in_item(self.id));
                (format!("{}<{result}>", self.typed("Structured")), format!("self.0.finish(){secrets}.structured()"))
            }
            Returns::Value(of) => {
                let is_whole = matches!(self.kind_of(of), Some(Kind::Object(_)));
                let (returns, finish) = self.eventual_type(of, true);
                let secrets = with_secrets(self.context.secrets.in_type(of));
                (returns, format!("self.0.finish(){}{secrets}.{finish}()", if is_whole { "" } else { ".only()" }))
            }
        };
        self.write_builder(&builder, &format!("A call of `{name}` that needs its arguments."), |source| {
            source.gap();
            put!(source, "/// Makes the call once its arguments have settled, without waiting.");
            source.finisher(&builder, "call", &returns, &body);
        });

        if let Returns::Fields(properties) = &function.returns {
            self.gap();
            put!(self, "/// What `{name}` returns.");
            self.readable(&result, &fields, properties, |_| {});
        }
    }
}
