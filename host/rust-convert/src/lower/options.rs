//! The options of resources and invokes.

use super::{Body, Expectation};
use crate::diagnostic::Result;
use crate::rust::{Capture, Code, CodeKind, Variable, path};
use crate::syntax::{ExprKind, Expression, KeyValue, property_path};
use crate::typed::{AwaitedOutput, Builtin, Type, Typed};

const INVOKE_OPTIONS: [&str; 6] =
    ["dependsOn", "parent", "pluginDownloadURL", "pluginDownloadUrl", "provider", "version"];
const HOOKS: [&str; 7] =
    ["afterCreate", "afterDelete", "afterUpdate", "beforeCreate", "beforeDelete", "beforeUpdate", "onError"];

/// The calls in a closure for `options`.
#[derive(Default)]
pub struct Options {
    calls: Vec<Code>,
    /// The statements that compute fallible values before the closure, since the closure cannot fail.
    before: Vec<Code>,
    awaits: Vec<AwaitedOutput>,
}

impl Options {
    /// Calls `declare` to write the declaration. It is given the closure that sets the options, or `None` if there are
    /// none.
    pub fn apply(self, ty: Type, declare: impl FnOnce(Option<Code>) -> Code) -> Typed {
        let options = Variable::owned("o");
        let set = if self.calls.is_empty() {
            None
        } else {
            let chain = self.calls.into_iter().fold(options.place(), Code::step);
            Some(Code::closure(Capture::Once, options.bind(), chain))
        };
        let code = declare(set);
        Typed::owned(code.preceded_by(self.before), ty).awaiting(self.awaits)
    }

    fn value(&mut self, name: &str, value: Typed) -> Typed {
        let value = value.hoist_awaits(&mut self.awaits);
        if !value.code.is_fallible() {
            return value;
        }
        let variable = value.ty.variable(name);
        self.before.push(value.take().into_let(variable.bind(), None));
        Typed::variable(&variable, value.ty)
    }

    fn call(&mut self, name: &str, arguments: impl IntoIterator<Item = Code>) {
        self.calls.push(Code::new(CodeKind::Method(snake(name)), arguments));
    }

    pub fn set(&mut self, name: &str, value: Typed) {
        let value = self.value(name, value).as_argument();
        self.call(name, [value]);
    }
}

/// Calls a builder's `options` with the closure that [`Options::apply`] gives, if there is one.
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
    pub fn options<'e>(&mut self, entries: impl Iterator<Item = &'e KeyValue>, is_invoke: bool) -> Result<Options> {
        let mut options = Options::default();
        for entry in entries.filter(|entry| !entry.value.is_null()) {
            if is_invoke && !INVOKE_OPTIONS.contains(&entry.name()) {
                return Err(entry.key.span.problem(format!("an invoke has no option `{}`", entry.name())));
            }
            let start = options.calls.len();
            self.option(entry, &mut options).map_err(|problem| problem.or_span(entry.key.span))?;
            if let Some(first) = options.calls.get_mut(start) {
                *first = first.clone().with_comments(&entry.value.comments);
            }
        }
        Ok(options)
    }

    fn option(&mut self, entry: &KeyValue, options: &mut Options) -> Result<()> {
        let name = entry.name();
        let value = &entry.value;
        match name {
            "range" => {}
            "protect" | "retainOnDelete" | "deleteBeforeReplace" => {
                options.set(name, self.lower_as(value, &Type::Bool)?.wrap_in_map())
            }
            "import" | "version" | "pluginDownloadURL" | "pluginDownloadUrl" => {
                options.set(name, self.text(value)?.wrap_in_map())
            }
            "replacementTrigger" => options.set(name, self.argument(value, &Expectation::Any)?),
            "parent" | "deletedWith" => options.set(name, self.lower_then(value, resource)?),
            "provider" => options.set(name, self.lower_then(value, provider)?),
            "replaceWith" => {
                for item in value.items()? {
                    options.set(name, self.lower_then(item, resource)?);
                }
            }
            "dependsOn" => {
                for item in value.items().unwrap_or(std::slice::from_ref(value)) {
                    options.set(name, self.lower_then(item, dependency)?.wrap_in_map());
                }
            }
            "providers" => self.providers(value, options)?,
            _ if entry.lists_paths() => {
                let mut paths = Vec::new();
                for item in value.items()? {
                    paths.push(Code::text(&property_path(item)?));
                }
                if !paths.is_empty() {
                    options.call(name, [Code::group("[", paths, "]")]);
                }
            }
            "aliases" => {
                for alias in value.items()? {
                    let alias = self.alias(alias, options)?;
                    options.call("alias", [alias]);
                }
            }
            "customTimeouts" => {
                for KeyValue { key, value } in value.entries()?.iter().filter(|entry| !entry.value.is_null()) {
                    if !["create", "update", "delete", "read"].contains(&key.text()?) {
                        return Err(key.span.problem("a timeout is for `create`, `update`, `delete` or `read`"));
                    }
                    options.set(&format!("{} timeout", key.text()?), self.text(value)?);
                }
            }
            "envVarMappings" => {
                for KeyValue { key, value } in value.entries()? {
                    let pair =
                        [self.text(key)?, self.text(value)?].map(|text| options.value("variable", text).as_text());
                    options.call("envVarMapping", pair);
                }
            }
            "hooks" => {
                for entry in value.entries()? {
                    self.hooks(entry, options)?;
                }
            }
            _ => return Err(format!("a resource has no option `{name}`").into()),
        }
        Ok(())
    }

    fn providers(&mut self, value: &Expression, options: &mut Options) -> Result<()> {
        let listed: Vec<_> = match &value.kind {
            ExprKind::List(items) => items.iter().collect(),
            ExprKind::Object(entries) => entries.iter().map(|entry| &entry.value).collect(),
            _ => {
                let all = self.lower_then(value, |it| Ok(it.simplified()))?;
                if !all.ty.is_collection() || !all.ty.inner().is_some_and(Type::is_resource) {
                    return Err(value.span.problem("this must be a list or a map of providers"));
                }
                let all = options.value("providers", all);
                let providers = if let Type::Map(..) = all.ty { all.code.method("values", []) } else { all.borrow() };
                options.call("providers", [providers]);
                return Ok(());
            }
        };
        for provider in listed {
            let provider = self.lower_then(provider, resource)?;
            let provider = options.value("provider", provider).as_argument();
            options.call("providers", [Code::group("[", [provider], "]")]);
        }
        Ok(())
    }

    fn alias(&mut self, alias: &Expression, options: &mut Options) -> Result<Code> {
        let ExprKind::Object(parts) = &alias.kind else {
            let urn = self.text(alias)?.wrap_in_map();
            return Ok(Code::call(path("wardian::Alias") + "::urn", [options.value("alias", urn).as_argument()]));
        };
        let mut code = Code::call(path("wardian::Alias") + "::new", []);
        for KeyValue { key, value } in parts.iter().filter(|part| !part.value.is_null()) {
            let (setter, value) = match key.text()? {
                "noParent" if !value.flag()? => continue,
                "noParent" => ("no_parent", None),
                "type" => ("type_token", Some(self.text(value)?)),
                "parent" => ("parent", Some(self.lower(value, &Expectation::Any)?)),
                part @ ("name" | "stack" | "project") => (part, Some(self.text(value)?)),
                _ => {
                    let message = "an alias has a `name`, `type`, `stack`, `project`, `parent` or `noParent`";
                    return Err(key.span.problem(message));
                }
            };
            code = code.method(setter, value.map(|value| options.value(setter, value.wrap_in_map()).as_argument()));
        }
        Ok(code)
    }

    fn hooks(&mut self, KeyValue { key, value }: &KeyValue, options: &mut Options) -> Result<()> {
        let step = key.text()?;
        if !HOOKS.contains(&step) {
            return Err(key.span.problem(format!("a hook runs `{}`", HOOKS.join("`, `"))));
        }
        let kind = Type::Builtin(if step == "onError" { Builtin::ErrorHook } else { Builtin::Hook });
        for hook in value.items()? {
            let hook = self.lower_as(hook, &kind)?;
            let hook = options.value("hook", hook).borrow();
            options.call(step, [hook]);
        }
        Ok(())
    }
}

/// Converts a value to one that is `AsRef<Resource>`.
fn resource(value: Typed) -> Result<Typed> {
    let value = value.simplified();
    if value.ty.is_resource() { Ok(value) } else { value.coerce(&Type::Builtin(Builtin::Resource)) }
}

/// A provider may be an output.
fn provider(value: Typed) -> Result<Typed> {
    let value = resource(value)?;
    Ok(if matches!(value.ty, Type::Module(_)) { value } else { value.wrap_in_map() })
}

/// Converts a value of `dependsOn` to a resource, a list of resources, or an output.
fn dependency(value: Typed) -> Result<Typed> {
    let value = value.into_serializable();
    let innermost =
        value.ty.map_innermost(&|ty| if ty.is_resource() || ty.is_value() { Type::Value } else { Type::Bool });
    match &value.ty {
        Type::Map(_, item) if item.unwrapped().is_resource() => {
            let ty = (**item).clone().list();
            Ok(value.derive(ty, |map| {
                map.code.clone().method("values", []).method("cloned", []).method("collect::<Vec<_>>", [])
            }))
        }
        ty if ty.holds_outputs() || !value.awaits.is_empty() || innermost == ty.map_innermost(&|_| Type::Value) => {
            Ok(value)
        }
        _ => Err(value.mismatch(&Type::Builtin(Builtin::Resource))),
    }
}
