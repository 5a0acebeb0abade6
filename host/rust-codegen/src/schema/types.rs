//! Binds the type of a property.

use percent_encoding::percent_decode_str;
use wardian_value::Urn;

use super::bind::Binder;
use super::header::{is_package_name, semantic_version};
use super::node::{JsonNode, Result};
use super::{Docs, Item, ItemKind, Reference, Section, Type, Union};

pub(super) fn primitive(name: &str) -> Option<Type> {
    match name {
        "boolean" => Some(Type::Bool),
        "integer" => Some(Type::Integer),
        "number" => Some(Type::Number),
        "string" => Some(Type::String),
        _ => None,
    }
}

impl Binder {
    /// The JSON parser bounds how deep this recurses.
    pub(super) fn type_of(&mut self, node: &JsonNode) -> Result<Type> {
        if let Some(reference) = node.text("$ref")? {
            return self.referenced_type(node, reference);
        }
        if !node.json["oneOf"].is_null() {
            return self.union(node);
        }
        match node.text("type")? {
            Some("array") => Ok(Type::List(self.type_of(&node.get("items")?)?.into())),
            Some("object") => match node.get("additionalProperties")? {
                values if values.is_absent() => Ok(Type::Map(Type::String.into())),
                values => Ok(Type::Map(self.type_of(&values)?.into())),
            },
            Some(name) => match primitive(name) {
                Some(ty) => Ok(ty),
                None => Err(node.get("type")?.error(format!(
                    "{name:?} is not one of `boolean`, `integer`, `number`, `string`, `array` and `object`"
                ))),
            },
            None => Err(node.error("expected a type, which has a `type`, a `$ref` or a `oneOf`")),
        }
    }

    fn referenced_type(&mut self, node: &JsonNode, reference: &str) -> Result<Type> {
        match reference {
            "pulumi.json#/Any" | "pulumi.json#/Json" => return Ok(Type::Any),
            "pulumi.json#/Asset" => return Ok(Type::Asset),
            "pulumi.json#/Archive" => return Ok(Type::Archive),
            "pulumi.json#/Resource" => return Ok(Type::AnyResource),
            _ => {}
        }
        let Some((package, section, token)) = parse_reference(reference, self.package.name()) else {
            let forms =
                "`#/types/TOKEN`, `#/resources/TOKEN` or `#/provider`, perhaps after `/NAME/vVERSION/schema.json`";
            return Err(node.get("$ref")?.error(format!("{reference:?} is not a reference, which is {forms}")));
        };
        let key = (section, token);
        if package.name == self.package.name()
            && let Some(id) = self.package.index.get(&key)
        {
            return Ok(Type::Item(*id));
        }
        let untyped = if section == Section::Resources { Type::AnyResource } else { Type::Any };
        if package.name == "pulumi" || self.package.overlays.contains(&key.1) {
            return Ok(untyped);
        }
        if package.name != self.package.name() {
            self.package.references.insert(package.clone());
            return Ok(Type::Foreign { package: package.name, section, token: key.1 });
        }
        // Older providers name types that only one language's SDK has, and give the primitive beside the name.
        if let Some(ty) = node.text("type")?.and_then(primitive) {
            return Ok(ty);
        }
        self.package.undefined.insert(key.1);
        Ok(untyped)
    }

    fn union(&mut self, node: &JsonNode) -> Result<Type> {
        let members_node = node.get("oneOf")?;
        let mut members = Vec::new();
        for member in members_node.items()? {
            let member = self.type_of(&member)?;
            let flattened = match &member {
                Type::Item(id) if let ItemKind::Union(inner) = &self.package.items[*id].kind => inner.members.clone(),
                _ => vec![member],
            };
            for member in flattened {
                if !members.contains(&member) {
                    members.push(member);
                }
            }
        }
        match &members[..] {
            [] => return Err(members_node.error("a union needs at least one type")),
            [only] => return Ok(only.clone()),
            _ if members.contains(&Type::Any) => return Ok(Type::Any),
            _ => {}
        }
        let discriminator = node.get("discriminator")?;
        let mut mapping = Vec::new();
        for (tag, target) in discriminator.get("mapping")?.entries()? {
            let target = target.as_text()?;
            let token = parse_reference(target, "").map_or(target.into(), |(.., token)| token);
            mapping.push((tag.into(), token));
        }
        let union = Union { members, discriminator: discriminator.text("propertyName")?.map(Into::into), mapping };
        if let Some(id) = self.unions.get(&union) {
            return Ok(Type::Item(*id));
        }

        let items = &self.package.items;
        let name =
            union.members.iter().map(|member| self.package.type_in_words(member)).collect::<Vec<_>>().join(" or ");
        let module = union.members.iter().find_map(Type::item).map(|id| items[id].module.clone()).unwrap_or_default();
        self.unions.insert(union.clone(), items.len());
        self.package.items.push(Item {
            token: String::new(),
            module,
            name,
            docs: Docs::default(),
            kind: ItemKind::Union(union),
        });
        Ok(Type::Item(self.package.items.len() - 1))
    }
}

impl super::Package {
    /// A type in words, such as "string list", from which unions and their variants take their names.
    pub(crate) fn type_in_words(&self, ty: &Type) -> String {
        match ty {
            Type::Bool => "bool".into(),
            Type::Integer => "integer".into(),
            Type::Number => "number".into(),
            Type::String => "string".into(),
            Type::Any => "value".into(),
            Type::Asset => "asset".into(),
            Type::Archive => "archive".into(),
            Type::AnyResource => "resource".into(),
            Type::List(inner) => self.type_in_words(inner) + " list",
            Type::Map(inner) => self.type_in_words(inner) + " map",
            Type::Item(id) => self.items[*id].name.clone(),
            Type::Foreign { token, .. } => token.rsplit(':').next().unwrap_or_default().into(),
        }
    }
}

fn parse_reference(reference: &str, own_name: &str) -> Option<(Reference, Section, String)> {
    let (document, fragment) = reference.split_once('#')?;
    let package = if document.is_empty() {
        Reference { name: own_name.into(), version: None }
    } else {
        let document = percent_decode_str(document).decode_utf8().ok()?;
        let mut parts = document.strip_suffix("/schema.json")?.rsplit('/');
        let version = semantic_version(parts.next()?)?;
        let name = parts.next().filter(|name| is_package_name(name))?;
        Reference { name: name.into(), version: Some(version) }
    };
    let fragment = fragment.trim_start_matches('/');
    let (section, token) = match fragment.split_once('/') {
        None if fragment == "provider" => (Section::Resources, format!("{}{}", Urn::PROVIDER_PREFIX, package.name)),
        Some(("resources", token)) => (Section::Resources, percent_decode_str(token).decode_utf8().ok()?.into()),
        Some(("types", token)) => (Section::Types, percent_decode_str(token).decode_utf8().ok()?.into()),
        _ => return None,
    };
    Some((package, section, token))
}
