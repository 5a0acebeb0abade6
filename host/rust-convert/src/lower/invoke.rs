//! Calls of a provider's functions and methods.

use wardian_rust_codegen::naming;
use wardian_rust_codegen::schema::{Function, Kind, Returns, Section};

use super::access::missing;
use super::builder::Builder;
use super::options::{Options, with_options};
use super::{Body, Want};
use crate::diagnostic::Result;
use crate::packages::Item;
use crate::rust::Code;
use crate::syntax::{Expression, Form};
use crate::typed::{Type, Typed};

impl Body<'_, '_> {
    pub fn invoke(&mut self, token: &Expression, arguments: &[Expression]) -> Result<Typed> {
        let item = self.conversion.packages.find(Section::Functions, token)?;
        self.called(Code::call(item.path(), []), &item, arguments)
    }

    pub fn method(&mut self, receiver: &Expression, name: &Expression, arguments: &[Expression]) -> Result<Typed> {
        let mut resource = self.value(receiver)?.simple();
        let (Type::Item(owner), Some(Kind::Resource(schema))) = (&resource.of, resource.of.kind()) else {
            return Err(receiver.span.problem("only a resource of a package has methods"));
        };
        let (text, getters) = (name.text()?, naming::members(schema).into_iter().skip(schema.outputs.len()));
        let Some(((_, id), getter)) = schema.methods.iter().zip(getters).find(|((it, _), _)| it == text) else {
            let known = schema.methods.iter().map(|it| &it.0);
            return Err(missing(&format!("`{}`", owner.schema().token), "method", text, known).near(name.span));
        };
        let item = Item { home: owner.home.clone(), id: *id };
        let waits = std::mem::take(&mut resource.waits);
        Ok(self.called(resource.code.method(getter, []), &item, arguments)?.after(waits))
    }

    /// The arguments are one object, or else one for each input. Options may follow.
    fn called(&mut self, start: Code, item: &Item, arguments: &[Expression]) -> Result<Typed> {
        let Kind::Function(Function { inputs, positional, returns, receiver }) = item.kind() else {
            return Err("this is no function".into());
        };
        let is_positional = !positional.is_empty() && receiver.is_none();
        let (given, rest) = arguments.split_at(arguments.len().min(if is_positional { positional.len() } else { 1 }));
        let (mut builder, mut waits) = (Builder::new(start, item, inputs), Vec::new());
        match given {
            _ if is_positional => {
                positional.iter().zip(given).try_for_each(|(name, value)| self.set(&mut builder, name, value))?;
            }
            [object] if !matches!(object.form, Form::Object(_) | Form::Null) => {
                let source = self.value(object)?.simple().within(&mut waits);
                let fields = source
                    .fields()
                    .ok_or_else(|| object.span.problem("write the arguments out here, as `{ name = value }`"))?;
                self.set_fields(&mut builder, fields).map_err(|problem| problem.near(object.span))?;
            }
            _ => given.iter().try_for_each(|object| self.set_all(&mut builder, object.entries()?))?,
        }
        let options = match rest {
            [] => &[][..],
            [options] => options.entries()?,
            [_, extra, ..] => return Err(extra.span.problem("this is one argument too many")),
        };
        let (start, options) = (self.complete(builder)?, self.options(options.iter(), true)?);
        let call = |set: Option<Code>| with_options(start, set).method("call", []);
        let result = match returns {
            Returns::Fields(_) => options.around(Type::Structured(Type::Item(item.clone()).into()), call),
            Returns::Value(of) => options.around(self.conversion.packages.output_type(item, of, true), call),
            Returns::Nothing => {
                options.around(Type::Value.output(), |set| Code::call("Output::<Value>::gather", [call(set)]))
            }
        };
        Ok(result.after(waits).named("result"))
    }

    pub fn exists(&mut self, token: &Expression, id: &Expression, state: Option<&Expression>) -> Result<Typed> {
        let item = self.conversion.packages.find(Section::Resources, token)?;
        let package = &item.home.package;
        if package.is_parameterized() {
            return Err(token.span.problem("a parameterized package cannot be asked whether a resource exists"));
        }
        let mut code =
            Code::call("Resource::exists", [Code::text(&item.schema().token), self.text(id)?.sealed().pass()]);
        if let Some(state) = state.filter(|state| !state.is_null()) {
            code = code.method("inputs", [self.argument(state, &Want::Any)?.pass()]);
        }
        // With the crate's version and server, it gets the default provider that the crate's resources get.
        let mut options = Options::default();
        for (name, value) in [("version", package.version()), ("pluginDownloadURL", package.server())] {
            value.into_iter().for_each(|value| options.pass(name, Typed::text(value)));
        }
        let call = |set: Option<Code>| with_options(code, set).method("call::<bool>", []);
        Ok(options.around(Type::Bool.output(), call).named("exists"))
    }
}
