//! The options of resources and invokes.

use super::{Body, Want};
use crate::diagnostic::Result;
use crate::rust::{Capture, Code, Kind, Variable, path};
use crate::syntax::{Entry, Expression, Form, property_path};
use crate::typed::{Builtin, Type, Typed, Wait};

const OF_INVOKES: [&str; 6] = ["dependsOn", "parent", "pluginDownloadURL", "pluginDownloadUrl", "provider", "version"];
const HOOKS: [&str; 7] =
    ["afterCreate", "afterDelete", "afterUpdate", "beforeCreate", "beforeDelete", "beforeUpdate", "onError"];

/// The calls in a closure for `options`.
#[derive(Default)]
pub struct Options {
    calls: Vec<Code>,
    /// That closure cannot fail, so what may is computed before it.
    before: Vec<Code>,
    waits: Vec<Wait>,
}

impl Options {
    /// The declaration that `declare` writes, given the closure if there is any option.
    pub fn around(self, of: Type, declare: impl FnOnce(Option<Code>) -> Code) -> Typed {
        let options = Variable::owned("o");
        let set = |calls: Vec<Code>| {
            Code::closure(Capture::Once, options.bind(), calls.into_iter().fold(options.place(), Code::step))
        };
        let code = declare((!self.calls.is_empty()).then(|| set(self.calls)));
        Typed::owned(code.after(self.before), of).after(self.waits)
    }

    fn value(&mut self, name: &str, value: Typed) -> Typed {
        let value = value.within(&mut self.waits);
        if !value.code.is_fallible() {
            return value;
        }
        let variable = value.of.variable(name);
        self.before.push(value.take().assigned(variable.bind(), None));
        Typed::variable(&variable, value.of)
    }

    fn call(&mut self, name: &str, arguments: impl IntoIterator<Item = Code>) {
        self.calls.push(Code::new(Kind::Method(snake(name)), arguments));
    }

    pub fn pass(&mut self, name: &str, value: Typed) {
        let value = self.value(name, value).pass();
        self.call(name, [value]);
    }
}

/// Calls a builder's `options` with the closure that [`Options::around`] gives, if it gives one.
pub fn with_options(builder: Code, set: Option<Code>) -> Code {
    match set {
        Some(set) => builder.method("options", [set]),
        None => builder,
    }
}

fn snake(name: &str) -> String {
    wardian_rust_codegen::naming::Words::of(name).snake(&[])
}

impl Body<'_, '_> {
    pub fn options<'e>(&mut self, entries: impl Iterator<Item = &'e Entry>, is_invoke: bool) -> Result<Options> {
        let mut options = Options::default();
        for entry in entries.filter(|entry| !entry.value.is_null()) {
            if is_invoke && !OF_INVOKES.contains(&entry.name()) {
                return Err(entry.key.span.problem(format!("an invoke has no option `{}`", entry.name())));
            }
            let start = options.calls.len();
            self.option(entry, &mut options).map_err(|problem| problem.near(entry.key.span))?;
            if let Some(first) = options.calls.get_mut(start) {
                *first = first.clone().noted(&entry.value.notes);
            }
        }
        Ok(options)
    }

    fn option(&mut self, entry: &Entry, options: &mut Options) -> Result<()> {
        let (name, value) = (entry.name(), &entry.value);
        match name {
            "range" => {}
            "protect" | "retainOnDelete" | "deleteBeforeReplace" => {
                options.pass(name, self.exactly(value, &Type::Bool)?.sealed())
            }
            "import" | "version" | "pluginDownloadURL" | "pluginDownloadUrl" => {
                options.pass(name, self.text(value)?.sealed())
            }
            "replacementTrigger" => options.pass(name, self.argument(value, &Want::Any)?),
            "parent" | "deletedWith" => options.pass(name, self.converted(value, resource)?),
            "provider" => options.pass(name, self.converted(value, provider)?),
            "replaceWith" => {
                for item in value.items()? {
                    options.pass(name, self.converted(item, resource)?);
                }
            }
            "dependsOn" => {
                for item in value.items().unwrap_or(std::slice::from_ref(value)) {
                    options.pass(name, self.converted(item, dependency)?.sealed());
                }
            }
            "providers" => self.providers(value, options)?,
            _ if entry.lists_paths() => {
                let paths =
                    value.items()?.iter().map(|it| Ok(Code::text(&property_path(it)?))).collect::<Result<Vec<_>>>()?;
                options.calls.extend(
                    (!paths.is_empty()).then(|| Code::new(Kind::Method(snake(name)), [Code::group("[", paths, "]")])),
                );
            }
            "aliases" => {
                for alias in value.items()? {
                    let alias = self.alias(alias, options)?;
                    options.call("alias", [alias]);
                }
            }
            "customTimeouts" => {
                for Entry { key, value } in value.entries()?.iter().filter(|it| !it.value.is_null()) {
                    if !["create", "update", "delete", "read"].contains(&key.text()?) {
                        return Err(key.span.problem("a timeout is for `create`, `update`, `delete` or `read`"));
                    }
                    options.pass(&format!("{} timeout", key.text()?), self.text(value)?);
                }
            }
            "envVarMappings" => {
                for Entry { key, value } in value.entries()? {
                    let pair = [self.text(key)?, self.text(value)?].map(|it| options.value("variable", it).as_text());
                    options.call("envVarMapping", pair);
                }
            }
            "hooks" => value.entries()?.iter().try_for_each(|entry| self.hooks(entry, options))?,
            _ => return Err(format!("a resource has no option `{name}`").into()),
        }
        Ok(())
    }

    fn providers(&mut self, value: &Expression, options: &mut Options) -> Result<()> {
        let listed: Vec<_> = match &value.form {
            Form::List(items) => items.iter().collect(),
            Form::Object(entries) => entries.iter().map(|entry| &entry.value).collect(),
            _ => {
                let all = self.converted(value, |it| Ok(it.simple()))?;
                if !all.of.is_collection() || !all.of.inner().is_some_and(Type::is_resource) {
                    return Err(value.span.problem("this must be a list or a map of providers"));
                }
                let all = options.value("providers", all);
                options.call(
                    "providers",
                    [if let Type::Map(..) = all.of { all.code.method("values", []) } else { all.borrow() }],
                );
                return Ok(());
            }
        };
        for provider in listed {
            let provider = self.converted(provider, resource)?;
            let provider = options.value("provider", provider).pass();
            options.call("providers", [Code::group("[", [provider], "]")]);
        }
        Ok(())
    }

    fn alias(&mut self, alias: &Expression, options: &mut Options) -> Result<Code> {
        let Form::Object(parts) = &alias.form else {
            let urn = self.text(alias)?.sealed();
            return Ok(Code::call(path("wardian::Alias") + "::urn", [options.value("alias", urn).pass()]));
        };
        let mut code = Code::call(path("wardian::Alias") + "::new", []);
        for Entry { key, value } in parts.iter().filter(|part| !part.value.is_null()) {
            let (setter, value) = match key.text()? {
                "noParent" if !value.flag()? => continue,
                "noParent" => ("no_parent", None),
                "type" => ("type_token", Some(self.text(value)?)),
                "parent" => ("parent", Some(self.lower(value, &Want::Any)?)),
                part @ ("name" | "stack" | "project") => (part, Some(self.text(value)?)),
                _ => {
                    return Err(key
                        .span
                        .problem("an alias has a `name`, `type`, `stack`, `project`, `parent` or `noParent`"));
                }
            };
            code = code.method(setter, value.map(|value| options.value(setter, value.sealed()).pass()));
        }
        Ok(code)
    }

    fn hooks(&mut self, Entry { key, value }: &Entry, options: &mut Options) -> Result<()> {
        let step = key.text()?;
        if !HOOKS.contains(&step) {
            return Err(key.span.problem(format!("a hook runs `{}`", HOOKS.join("`, `"))));
        }
        let kind = Type::Builtin(if step == "onError" { Builtin::ErrorHook } else { Builtin::Hook });
        for hook in value.items()? {
            let hook = self.exactly(hook, &kind)?;
            let hook = options.value("hook", hook).borrow();
            options.call(step, [hook]);
        }
        Ok(())
    }
}

/// As something that is `AsRef<Resource>`.
fn resource(value: Typed) -> Result<Typed> {
    let value = value.simple();
    if value.of.is_resource() { Ok(value) } else { value.coerce(&Type::Builtin(Builtin::Resource)) }
}

/// A provider may be an output.
fn provider(value: Typed) -> Result<Typed> {
    let value = resource(value)?;
    Ok(if matches!(value.of, Type::Module(_)) { value } else { value.sealed() })
}

/// As a resource, a list of them, or an output.
fn dependency(value: Typed) -> Result<Typed> {
    let value = value.sendable();
    let innermost = value.of.around(&|it| if it.is_resource() || it.is_value() { Type::Value } else { Type::Bool });
    match &value.of {
        Type::Map(_, item) if item.core().is_resource() => {
            let of = (**item).clone().list();
            Ok(value.derive(of, |it| {
                it.code.clone().method("values", []).method("cloned", []).method("collect::<Vec<_>>", [])
            }))
        }
        of if of.holds_outputs() || !value.waits.is_empty() || innermost == of.around(&|_| Type::Value) => Ok(value),
        _ => Err(value.mismatch(&Type::Builtin(Builtin::Resource))),
    }
}
