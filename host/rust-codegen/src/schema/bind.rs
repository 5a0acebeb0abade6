//! Binds a schema's resources, functions and types.

use std::collections::{BTreeSet, HashMap};

use regex_lite::Regex;
use serde_json::Value as Json;
use wardian_value::Urn;

use super::node::{JsonNode, Result};
use super::{
    Case, Docs, Enum, Function, Item, ItemId, ItemKind, Package, Property, Resource, Returns, Scalar, Section, Type,
    Union, header,
};

/// Each module is a folder, and paths have a limit.
const DEEPEST_MODULE: usize = 16;

pub(super) struct Binder {
    pub package: Package,
    pub unions: HashMap<Union, ItemId>,
}

pub(super) fn package(json: &Json) -> Result<Package> {
    let root = JsonNode::root(json);
    let package = Package {
        header: header::header(&root)?,
        items: Vec::new(),
        index: HashMap::new(),
        references: BTreeSet::new(),
        overlays: Vec::new(),
        undefined: BTreeSet::new(),
    };
    let mut binder = Binder { package, unions: HashMap::new() };

    // Every item gets its ID before any is bound, since references between items may form cycles.
    let declared = binder.declare_all(&root)?;
    let mut receivers = HashMap::new();
    for (id, (section, node)) in declared.iter().enumerate() {
        binder.package.items[id].kind = match section {
            Section::Resources => ItemKind::Resource(binder.resource(id, node, &mut receivers)?),
            Section::Functions => ItemKind::Function(binder.function(receivers.get(&id).copied(), node)?),
            Section::Types => binder.named_type(node)?,
        };
    }
    binder.keep_textual_provider_outputs();
    let variables = binder.properties(&root.get("config")?, "variables", None)?;
    if !variables.is_empty() {
        let token = binder.package.name().into();
        let name = "Config".into();
        let config = Item { token, module: Vec::new(), name, docs: Docs::default(), kind: ItemKind::Config(variables) };
        binder.package.items.push(config);
    }
    binder.leave_optional_constants_to_programs();
    Ok(binder.package)
}

impl Binder {
    /// Resources come first, so that each function is known to be a method or not by the time that it is bound.
    fn declare_all<'a>(&mut self, root: &JsonNode<'a>) -> Result<Vec<(Section, JsonNode<'a>)>> {
        let meta = root.get("meta")?;
        let Ok(format) = meta.text("moduleFormat")?.map(Regex::new).transpose() else {
            return Err(meta.get("moduleFormat")?.error("this is not a regular expression"));
        };
        let mut declared = Vec::new();
        if self.package.header.plugin.extension.is_none() {
            let token = format!("{}{}", Urn::PROVIDER_PREFIX, self.package.name());
            let node = root.get("provider")?;
            self.declare(Section::Resources, &token, Vec::new(), "Provider", &node)?;
            declared.push((Section::Resources, node));
        }
        let sections =
            [(Section::Resources, "resources"), (Section::Functions, "functions"), (Section::Types, "types")];
        for (section, key) in sections {
            for (token, node) in root.get(key)?.entries()? {
                let [package, module, name] = token.split(':').collect::<Vec<_>>()[..] else {
                    return Err(node.error("a token has the form `package:module:name`"));
                };
                if section != Section::Types && node.flag("isOverlay")? {
                    self.package.overlays.push(token.into());
                    continue;
                }
                let module = if package == "pulumi" { Vec::new() } else { module_path(module, format.as_ref()) };
                if module.len() > DEEPEST_MODULE {
                    return Err(node.error(format!("modules nest at most {DEEPEST_MODULE} deep")));
                }
                self.declare(section, token, module, name, &node)?;
                declared.push((section, node));
            }
        }
        Ok(declared)
    }

    fn declare(
        &mut self,
        section: Section,
        token: &str,
        module: Vec<String>,
        name: &str,
        node: &JsonNode,
    ) -> Result<()> {
        if self.package.index.insert((section, token.into()), self.package.items.len()).is_some() {
            return Err(node.error("the package's provider belongs under `provider`"));
        }
        let kind = ItemKind::Object(Vec::new());
        self.package.items.push(Item { token: token.into(), module, name: name.into(), docs: docs(node)?, kind });
        Ok(())
    }

    fn resource(&mut self, id: ItemId, node: &JsonNode, receivers: &mut HashMap<ItemId, ItemId>) -> Result<Resource> {
        let is_component = node.flag("isComponent")?;
        let is_provider = self.package.items[id].token.starts_with(Urn::PROVIDER_PREFIX);
        let mut outputs = self.properties(node, "properties", Some("required"))?;
        outputs.retain(|output| is_component || output.name != "id");

        let mut methods = Vec::new();
        for (name, token) in node.get("methods")?.entries()? {
            let key = (Section::Functions, token.as_text()?.to_owned());
            let function = *self.package.index.get(&key).ok_or_else(|| token.error("there is no such function"))?;
            if receivers.insert(function, id).is_some() {
                return Err(token.error("this function is a method already"));
            }
            methods.push((name.into(), function));
        }
        let mut aliases = Vec::new();
        for alias in node.get("aliases")?.items()? {
            let token = if alias.json.is_string() { alias.json.as_str() } else { alias.text("type")? };
            if let Some(token) = token {
                aliases.push(token.into());
            }
        }
        let lookup = self.properties(&node.get("stateInputs")?, "properties", None)?;
        Ok(Resource {
            inputs: self.properties(node, "inputProperties", Some("requiredInputs"))?,
            lookup: if is_component || is_provider { None } else { Some(lookup) },
            is_component,
            is_provider,
            outputs,
            aliases,
            methods,
        })
    }

    /// A provider may keep its other settings as JSON text, so only strings are sure to come back as the schema says.
    fn keep_textual_provider_outputs(&mut self) {
        let [Item { kind: ItemKind::Resource(provider), .. }, others @ ..] = &mut self.package.items[..] else {
            return;
        };
        if !provider.is_provider {
            return;
        }
        let kind = |id: usize| id.checked_sub(1).map(|index| &others[index].kind);
        provider.outputs.retain(|output| match output.ty {
            Type::Item(id) => matches!(kind(id), Some(ItemKind::Enum(Enum { base: Type::String, .. }))),
            _ => output.ty == Type::String,
        });
    }

    /// Other languages' SDKs fill in only a resource's own constants, and a provider may replace a resource for a field
    /// that has appeared. A union's member keeps its constants, since they say which member it is.
    fn leave_optional_constants_to_programs(&mut self) {
        let members = BTreeSet::from_iter(self.unions.keys().flat_map(|union| &union.members).filter_map(Type::item));
        for (id, item) in self.package.items.iter_mut().enumerate() {
            let ItemKind::Object(fields) = &mut item.kind else { continue };
            if members.contains(&id) {
                continue;
            }
            for field in fields.iter_mut().filter(|field| !field.required) {
                field.optional_constant = field.constant.take();
            }
        }
    }

    fn function(&mut self, receiver: Option<ItemId>, node: &JsonNode) -> Result<Function> {
        let mut inputs = self.properties(&node.get("inputs")?, "properties", Some("required"))?;
        inputs.retain(|input| receiver.is_none() || input.name != "__self__");
        let returned = node.get(if node.json["returnType"].is_null() { "outputs" } else { "returnType" })?;
        let is_type = ["$ref", "oneOf", "additionalProperties"].iter().any(|key| !returned.json[key].is_null())
            || returned.text("type")?.is_some_and(|name| name != "object");
        let returns = if is_type && returned.json["properties"].is_null() {
            Returns::Value(self.type_of(&returned)?)
        } else {
            let fields = self.properties(&returned, "properties", Some("required"))?;
            if fields.is_empty() { Returns::Nothing } else { Returns::Fields(fields) }
        };
        let positional = node.get("multiArgumentInputs")?.items()?;
        let positional = positional.iter().map(|name| name.as_text().map(Into::into)).collect::<Result<_>>()?;
        Ok(Function { receiver, inputs, positional, returns })
    }

    fn named_type(&mut self, node: &JsonNode) -> Result<ItemKind> {
        let cases_node = node.get("enum")?;
        let base = node.text("type")?.unwrap_or("object");
        if cases_node.is_absent() && base == "object" {
            return Ok(ItemKind::Object(self.properties(node, "properties", Some("required"))?));
        }
        let base = match super::types::primitive(base) {
            Some(base) if !cases_node.is_absent() => base,
            _ => return Err(node.error("a named type is an object, or an `enum` of strings, numbers or booleans")),
        };
        let mut cases = Vec::new();
        for case in cases_node.items()? {
            let value_node = case.get("value")?;
            let value = match (&base, scalar(&case, "value")?) {
                (Type::String, Some(value @ Scalar::Text(_)))
                | (Type::Bool, Some(value @ Scalar::Bool(_)))
                | (Type::Number, Some(value @ Scalar::Number(_))) => value,
                (Type::Integer, Some(Scalar::Number(number))) if number.fract() == 0.0 => Scalar::Number(number),
                _ => return Err(value_node.expected("a value of the enum's type")),
            };
            cases.push(Case { name: case.text("name")?.map(Into::into), value, docs: docs(&case)? });
        }
        Ok(ItemKind::Enum(Enum { base, cases }))
    }

    fn properties(&mut self, owner: &JsonNode, key: &str, required: Option<&str>) -> Result<Vec<Property>> {
        let entries = owner.get(key)?.entries()?;
        let mut properties =
            entries.iter().map(|(name, node)| self.property(name, node)).collect::<Result<Vec<_>>>()?;
        let required_names = match required {
            Some(required_key) => owner.get(required_key)?.items()?,
            None => Vec::new(),
        };
        for name in required_names {
            let text = name.as_text()?;
            match entries.binary_search_by_key(&text, |(name, _)| name) {
                Ok(index) => properties[index].required = true,
                Err(_) => return Err(name.error(format!("{text:?} is required, but is not among the `{key}`"))),
            }
        }
        Ok(properties)
    }

    fn property(&mut self, name: &str, node: &JsonNode) -> Result<Property> {
        let mut environment = Vec::new();
        if !node.json["defaultInfo"].is_null() {
            for variable in node.get("defaultInfo")?.get("environment")?.items()? {
                environment.push(variable.as_text()?.into());
            }
        }
        Ok(Property {
            name: name.into(),
            docs: docs(node)?,
            ty: self.type_of(node)?,
            required: false,
            plain: node.flag("plain")?,
            secret: node.flag("secret")?,
            replace_on_changes: node.flag("replaceOnChanges")?,
            constant: scalar(node, "const")?,
            optional_constant: None,
            default: scalar(node, "default")?,
            environment,
        })
    }
}

fn module_path(module: &str, format: Option<&Regex>) -> Vec<String> {
    let module = match format {
        Some(format) => format.captures(module).and_then(|groups| groups.get(1)).map_or("", |group| group.as_str()),
        None => module,
    };
    let mut parts = module.split('/').filter(|part| !part.is_empty()).peekable();
    parts.next_if_eq(&"index");
    parts.map(Into::into).collect()
}

fn docs(node: &JsonNode) -> Result<Docs> {
    let description = node.text("description")?.unwrap_or_default().into();
    Ok(Docs { description, deprecation: node.text("deprecationMessage")?.map(Into::into) })
}

fn scalar(owner: &JsonNode, key: &str) -> Result<Option<Scalar>> {
    match &owner.json[key] {
        Json::Null => Ok(None),
        Json::Bool(flag) => Ok(Some(Scalar::Bool(*flag))),
        Json::Number(number) => Ok(number.as_f64().map(Scalar::Number)),
        Json::String(text) => Ok(Some(Scalar::Text(text.clone()))),
        _ => Err(owner.get(key)?.expected("a string, a number or a boolean")),
    }
}
