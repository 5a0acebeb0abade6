//! A provider's components, as a Pulumi schema.

use std::any::TypeId;
use std::collections::BTreeMap;

use super::{Construct, Field, Named, Object, Shape, with_description};
use crate::data::Data;
use crate::{Properties, object};

/// The languages whose code generators give an SDK the schema's version only if `respectSchemaVersion` is set.
const LANGUAGES: [&str; 5] = ["csharp", "go", "java", "nodejs", "python"];

/// A package's schema that is being built. Its errors report mistakes by the provider's author.
pub(super) struct PackageSchema {
    name: String,
    resources: BTreeMap<String, Properties>,
    functions: Properties,
    types: BTreeMap<String, TypeDefinition>,
}

struct TypeDefinition {
    id: TypeId,
    usage: Usage,
    spec: Properties,
}

/// How a type is used. A type with several uses is described for the latest of these variants, which is the strictest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Usage {
    Result,
    /// An input inside an `Output`.
    Input,
    /// An input outside any `Output`.
    PlainInput,
}

type Fallible<T> = Result<T, String>;

impl PackageSchema {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), resources: BTreeMap::new(), functions: Properties::new(), types: BTreeMap::new() }
    }

    pub fn add_component<T: Construct>(&mut self) -> Fallible<()> {
        let token = T::TYPE;
        let package = &self.name;
        let parts: Vec<_> = token.split(':').collect();
        if parts.len() != 3 || parts[0] != package || parts.contains(&"") {
            return Err(format!(
                "the type `{token}` is not in this provider\nhelp: write it as `{package}:index:Name`"
            ));
        }
        let mut spec = with_description(self.object(T::fields(), Usage::Result)?, T::DOCS);
        let (inputs, required) = self.properties(T::Args::fields(), Usage::PlainInput)?;
        spec.set("isComponent", true).set("inputProperties", inputs).set("requiredInputs", required);
        match self.resources.insert(token.into(), spec) {
            Some(_) => Err(format!("two components have the type `{token}`")),
            None => Ok(()),
        }
    }

    pub fn add_method<Args: Object, Outputs: Object>(&mut self, token: &str, description: &str) -> Fallible<()> {
        let (mut inputs, mut required) = self.properties(Args::fields(), Usage::PlainInput)?;
        let outputs = self.object(Outputs::fields(), Usage::Result)?;
        let (owner, name) = token.rsplit_once('/').unwrap_or_default();
        let Some(methods) = self.resources.get_mut(owner).and_then(|component| component.map_mut("methods")) else {
            let help = "help: write it as `COMPONENT_TYPE/name`, and list it after its component";
            return Err(format!("the method `{token}` belongs to no component of this provider\n{help}"));
        };
        if methods.contains(name) {
            return Err(format!("two methods have the token `{token}`"));
        }
        methods.set(name, token);
        inputs.set("__self__", object! { "$ref" => format!("#/resources/{}", owner.replace('/', "%2F")) });
        required.push("__self__");
        let inputs = object! { "properties" => inputs, "required" => required };
        let function = object! { "inputs" => inputs, "outputs" => outputs };
        self.functions.set(token, with_description(function, &[description]));
        Ok(())
    }

    pub fn finish(self, version: &str, description: &str) -> Properties {
        let types: BTreeMap<_, _> =
            self.types.into_iter().map(|(token, definition)| (token, definition.spec)).collect();
        let mut languages = Properties::new();
        for language in LANGUAGES {
            languages.set(language, object! { "respectSchemaVersion" => true });
        }
        // Without this, Go's SDK names a type for each plain struct and does not define it.
        if let Some(go) = languages.map_mut("go") {
            go.set("generateExtraInputTypes", true);
        }
        let schema = object! {
            "name" => self.name,
            "version" => version,
            "resources" => self.resources,
            "functions" => self.functions,
            "types" => types,
            "language" => languages,
        };
        with_description(schema, &[description])
    }

    fn object(&mut self, fields: Vec<Field>, usage: Usage) -> Fallible<Properties> {
        let (properties, required) = self.properties(fields, usage)?;
        Ok(object! { "type" => "object", "properties" => properties, "required" => required })
    }

    /// The schemas of these fields, and the names of the required fields.
    fn properties(&mut self, fields: Vec<Field>, usage: Usage) -> Fallible<(Properties, Vec<&'static str>)> {
        let mut properties = Properties::new();
        let mut required = Vec::new();
        for field in fields {
            let mut spec = with_description(self.reference(&field.shape, usage)?, field.docs);
            if field.secret && spec.contains("plain") {
                return Err(format!("the input `{}` is secret and plain\nhelp: make it an `Output`", field.key));
            }
            if field.secret {
                spec.set("secret", true);
            }
            let is_required = if usage == Usage::Result { field.is_always_present() } else { field.must_be_given() };
            if is_required {
                required.push(field.key);
            }
            // Pulumi's schemas allow defaults only for scalars. Other defaults are still filled in when inputs are
            // read.
            if let Some(default @ (Data::Bool(_) | Data::Number(_) | Data::Text(_))) = field.default {
                spec.0.insert("default".into(), default);
            }
            if properties.0.insert(field.key.into(), Data::Map(spec)).is_some() {
                return Err(format!("two fields of one struct have the name `{}`", field.key));
            }
        }
        Ok((properties, required))
    }

    fn reference(&mut self, shape: &Shape, usage: Usage) -> Fallible<Properties> {
        let mut spec = match shape {
            Shape::Optional(inner) => return self.reference(inner, usage),
            Shape::Output(inner) if usage == Usage::Result => return self.reference(inner, usage),
            Shape::Output(inner) => return self.reference(inner, Usage::Input),
            Shape::Primitive(name) => object! { "type" => name },
            Shape::Builtin(name) => object! { "$ref" => format!("pulumi.json#/{name}") },
            Shape::List(item) => object! { "type" => "array", "items" => self.reference(item, usage)? },
            Shape::Map(item) => object! { "type" => "object", "additionalProperties" => self.reference(item, usage)? },
            Shape::Object(named, fields) => self.define(named, usage, |package| package.object(fields(), usage))?,
            Shape::Enum(named, cases) => {
                let cases = cases
                    .iter()
                    .map(|case| with_description(object! { "name" => case.name, "value" => case.value }, case.docs));
                self.define(named, usage, |_| {
                    Ok(object! { "type" => "string", "enum" => Vec::from_iter(cases.clone()) })
                })?
            }
        };
        if usage == Usage::PlainInput {
            spec.set("plain", true);
        }
        Ok(spec)
    }

    /// Returns a reference to a named type. The type is described first, unless it is already described, or is being
    /// described, for a usage that is at least as strict.
    fn define(
        &mut self,
        named: &Named,
        usage: Usage,
        describe: impl FnOnce(&mut Self) -> Fallible<Properties>,
    ) -> Fallible<Properties> {
        let token = format!("{}:index:{}", self.name, named.name);
        match self.types.get(&token) {
            Some(known) if known.id != named.id => {
                return Err(format!("two types have the name `{}`\nhelp: rename one of them", named.name));
            }
            Some(known) if known.usage >= usage => {}
            _ => {
                self.types.insert(token.clone(), TypeDefinition { id: named.id, usage, spec: Properties::new() });
                let spec = with_description(describe(self)?, named.docs);
                self.types.insert(token.clone(), TypeDefinition { id: named.id, usage, spec });
            }
        }
        Ok(object! { "$ref" => format!("#/types/{token}") })
    }
}
