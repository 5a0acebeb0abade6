//! `resource` and `read` blocks.

use wardian_rust_codegen::schema::{ItemKind, Section};

use super::builder::Builder;
use super::options::with_options;
use super::{Body, Expectation};
use crate::diagnostic::Result;
use crate::packages::split;
use crate::rust::Code;
use crate::syntax::Block;
use crate::typed::{Builtin, Type, Typed};

impl Body<'_, '_> {
    pub fn resource(&mut self, block: &Block, name: Typed) -> Result<Typed> {
        let token = &block.labels[1];
        let is_read = block.kind == "read";
        let (start, ty, finish) = match split(token) {
            Some(("pulumi", "index", "Stash")) if !is_read => {
                block.allow(&["input"])?;
                let input =
                    self.argument(block.attribute("input").ok_or("a stash needs an `input`")?, &Expectation::Any)?;
                let start = Code::call("Stash::new", [name.as_argument()]).method("input", [input.as_argument()]);
                (start, Type::Builtin(Builtin::Stash), "create")
            }
            Some(("pulumi", "pulumi", "StackReference")) => {
                block.allow(&["name", "id"])?;
                let mut start = Code::call("StackReference::new", [name.as_argument()]);
                if let Some(stack) = block.attribute("name").or(block.attribute("id")) {
                    start = start.method("stack", [self.text(stack)?.wrap_in_map().as_argument()]);
                }
                (start, Type::Builtin(Builtin::StackReference), "create")
            }
            Some(("pulumi", module, _)) if module != "providers" => {
                return Err(format!("the engine has no resource `{token}`").into());
            }
            _ => {
                let item = self.conversion.packages.find_text(Section::Resources, token)?;
                let ItemKind::Resource(resource) = item.kind() else { return Err("this is no resource".into()) };
                let mut builder = if is_read {
                    let lookup = resource.lookup.as_ref().ok_or("a provider or a component cannot be read")?;
                    let id = block.attribute("id").ok_or("a `read` needs an `id`")?;
                    let id = self.argument(id, &Expectation::Input(Type::String))?;
                    Builder::new(
                        Code::call(item.path() + "::get", [name.as_argument(), id.as_argument()]),
                        &item,
                        lookup,
                    )
                } else {
                    Builder::new(Code::call(item.path() + "::new", [name.as_argument()]), &item, &resource.inputs)
                };
                self.set_all(&mut builder, block.inputs().filter(|input| !is_read || input.name() != "id"))?;
                (self.complete(builder)?, Type::Item(item.clone()), if is_read { "read" } else { "create" })
            }
        };
        let options = self.options(block.options(), false)?;
        Ok(options.apply(ty, |set| with_options(start, set).method(finish, [])))
    }
}
