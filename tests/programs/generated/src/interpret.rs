//! Declares a program's resources with the SDK, as the same program written by hand would.

use std::collections::BTreeMap;

use wardian::prelude::*;
use wardian::{Alias, Options, Transform};

use super::declaration::{Declaration, Former, Id, Kind};

#[derive(Default)]
struct Declared(BTreeMap<Id, Resource>);

pub fn interpret(program: &[Declaration]) -> Result<()> {
    Declared::default().block(program)
}

impl Declared {
    fn block(&mut self, declarations: &[Declaration]) -> Result<()> {
        declarations.iter().try_for_each(|declaration| self.declare(declaration))
    }

    fn declare(&mut self, declaration: &Declaration) -> Result<()> {
        let Declaration { id, token, name, .. } = declaration;
        let builder = match declaration.kind {
            Kind::Component => {
                return Component::new(token, name).options(|o| self.options(o, declaration)).create(|component| {
                    self.0.insert(*id, component.as_ref().clone());
                    self.block(&declaration.body)
                });
            }
            Kind::Provider => Resource::provider(token, name).input("prefix", format!("p{id}")),
            Kind::Custom => Resource::custom(token, name).input("value", self.value(declaration)),
            Kind::Read => Resource::read(token, name, "found").input("value", self.value(declaration)),
            Kind::Remote => Resource::remote(token, name).input("value", self.value(declaration)),
        };
        let resource = builder.options(|o| self.options(o, declaration)).create();
        self.0.insert(*id, resource);
        Ok(())
    }

    /// The literal is shorter than any secret that the host looks for, so only the SDK's marks are compared.
    fn value(&self, declaration: &Declaration) -> Output<String> {
        let value = declaration.value_of.map_or_else(|| Output::from("v"), |source| self.0[&source].output("value"));
        if declaration.is_secret { value.to_secret() } else { value }
    }

    fn options<'a>(&self, options: &'a mut Options, declaration: &Declaration) -> &'a mut Options {
        if let Some(parent) = &declaration.parent {
            options.parent(&self.0[parent]);
        }
        if let Some(provider) = &declaration.provider {
            options.provider(&self.0[provider]);
        }
        if !declaration.providers.is_empty() {
            options.providers(declaration.providers.iter().map(|provider| &self.0[provider]));
        }
        for dependency in &declaration.depends_on {
            options.depends_on(&self.0[dependency]);
        }
        if let Some(protect) = declaration.protect {
            options.protect(protect);
        }
        if let Some(retain) = declaration.retain_on_delete {
            options.retain_on_delete(retain);
        }
        if let Some(container) = &declaration.deleted_with {
            options.deleted_with(&self.0[container]);
        }
        if declaration.has_secret_output {
            options.additional_secret_outputs(["value"]);
        }
        for former in &declaration.aliases {
            options.alias(self.alias(former));
        }
        if declaration.has_transform {
            let id = declaration.id;
            options.transform(Transform::new(async move |resource| {
                log::info(format!("<{}> is transformed by {id}", resource.name));
                Ok(())
            }));
        }
        options
    }

    fn alias(&self, former: &Former) -> Alias {
        let alias = former.name.iter().fold(Alias::new(), Alias::name);
        let alias = former.token.iter().fold(alias, Alias::type_token);
        let alias = former.parent.iter().fold(alias, |alias, parent| alias.parent(&self.0[parent]));
        if former.had_no_parent { alias.no_parent() } else { alias }
    }
}
