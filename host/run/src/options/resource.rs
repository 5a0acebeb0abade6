//! A resource's options, between the guest's map and the engine's message. Transforms need the conversion in both
//! directions.

use std::collections::BTreeMap;

use wardian_proto::register_resource_request::{CustomTimeouts, ResourceHooksBinding};
use wardian_proto::{Alias, DecodeError, Dependencies, Intern, TransformResourceOptions, WireValue, alias};
use wardian_value::View;

use super::{Options, entity, reference, text};
use crate::contract::{CallbackKind, Identity, Node, Reference, Value};
use crate::failure::Rejection;
use crate::features::{Feature, Features};
use crate::naming::{Naming, parse_provider_reference};
use crate::preview_hook::unbind_update_hook;

impl Options<'_> {
    /// Reads the options that a transform can see and change.
    ///
    /// A component's `provider` joins its `providers`, unless it is `given_provider`, which the engine passed to a
    /// transform.
    pub fn for_resource(
        &mut self,
        custom: bool,
        given_provider: &str,
        features: &Features,
    ) -> Result<TransformResourceOptions, Rejection> {
        let naming = self.naming;
        let urn = move |value: View| Some(reference(naming, value)?.urn);
        let provider = self.provider()?;
        let mut providers = self.providers()?;
        let plugin = self.plugin()?;
        if !custom
            && let Some((package, reference)) = &provider
            && reference != given_provider
        {
            providers.insert(package.clone(), reference.clone());
        }
        let trigger =
            self.take("replacementTrigger").map(|value| WireValue::encode(value, &naming, Dependencies::Drop));
        let options = TransformResourceOptions {
            depends_on: self.depends_on()?,
            protect: self.flag("protect")?,
            ignore_changes: self.list("ignoreChanges", "strings", text)?,
            replace_on_changes: self.list("replaceOnChanges", "strings", text)?,
            version: plugin.version,
            aliases: self
                .list("aliases", "URNs and descriptions of earlier names", |value| read_alias(naming, value))?,
            provider: provider.unwrap_or_default().1,
            custom_timeouts: self.timeouts()?,
            plugin_download_url: plugin.download_url,
            retain_on_delete: self.flag("retainOnDelete")?,
            deleted_with: self.one("deletedWith", "a resource", urn)?.unwrap_or_default(),
            delete_before_replace: self.flag("deleteBeforeReplace")?,
            additional_secret_outputs: self.list("additionalSecretOutputs", "strings", text)?,
            providers,
            plugin_checksums: plugin.checksums,
            hooks: self.hooks()?,
            // The engine would ignore it on a component.
            import: if custom { self.text("import")? } else { String::new() },
            hide_diff: self.list("hideDiffs", "strings", text)?,
            replace_with: self.list("replaceWith", "resources", urn)?,
            replacement_trigger: trigger.transpose()?,
        };
        features.require_if(!options.aliases.is_empty(), Feature::AliasSpecs)?;
        features.require_if(!options.deleted_with.is_empty(), Feature::DeletedWith)?;
        features.require_if(!options.replace_with.is_empty(), Feature::ReplaceWith)?;
        features.require_if(options.replacement_trigger.is_some(), Feature::ReplacementTrigger)?;
        let has_read_timeout = options.custom_timeouts.as_ref().is_some_and(|timeouts| !timeouts.read.is_empty());
        features.require_if(has_read_timeout, Feature::ReadTimeout)?;
        Ok(options)
    }

    fn nested(&mut self, key: &str) -> Result<Option<Self>, Rejection> {
        self.take(key).map(|map| Options::new(map, self.naming)).transpose()
    }

    fn timeouts(&mut self) -> Result<Option<CustomTimeouts>, Rejection> {
        let Some(mut map) = self.nested("customTimeouts")? else { return Ok(None) };
        let timeouts = CustomTimeouts {
            create: map.text("create")?,
            update: map.text("update")?,
            delete: map.text("delete")?,
            read: map.text("read")?,
        };
        map.finish()?;
        Ok(Some(timeouts))
    }

    fn hooks(&mut self) -> Result<Option<ResourceHooksBinding>, Rejection> {
        let entities = self.naming.entities;
        let Some(mut map) = self.nested("hooks")? else { return Ok(None) };
        // The engine knows hooks by name, and so that is how a transform gets them and hands them back.
        let mut names = |key, kind| {
            let name = |value| {
                let hook = || entities[entity(value)?].callback().filter(|hook| hook.kind == kind);
                text(value).or_else(|| Some(hook()?.name.clone()))
            };
            map.list(key, "hooks of that kind", name)
        };
        let hooks = ResourceHooksBinding {
            before_create: names("beforeCreate", CallbackKind::Hook)?,
            after_create: names("afterCreate", CallbackKind::Hook)?,
            before_update: names("beforeUpdate", CallbackKind::Hook)?,
            after_update: names("afterUpdate", CallbackKind::Hook)?,
            before_delete: names("beforeDelete", CallbackKind::Hook)?,
            after_delete: names("afterDelete", CallbackKind::Hook)?,
            on_error: names("onError", CallbackKind::ErrorHook)?,
        };
        map.finish()?;
        Ok(Some(hooks))
    }
}

fn read_alias(naming: Naming, value: View) -> Option<Alias> {
    if let Some(urn) = text(value) {
        return Some(Alias { alias: Some(alias::Alias::Urn(urn)) });
    }
    let mut map = Options::new(value, naming).ok()?;
    let parent = map.one("parent", "", |parent| match parent.root() {
        Node::Bool(false) => Some(alias::spec::Parent::NoParent(true)),
        _ => text(parent).or_else(|| Some(reference(naming, parent)?.urn)).map(alias::spec::Parent::ParentUrn),
    });
    let spec = alias::Spec {
        name: map.text("name").ok()?,
        r#type: map.text("type").ok()?,
        stack: map.text("stack").ok()?,
        project: map.text("project").ok()?,
        parent: parent.ok()?,
    };
    map.finish().ok()?;
    Some(Alias { alias: Some(alias::Alias::Spec(spec)) })
}

/// The options that are set, as the map that [`Options::for_resource`] reads.
pub(crate) fn describe_options(
    mut options: TransformResourceOptions,
    names: &mut dyn Intern,
) -> Result<Value, DecodeError> {
    unbind_update_hook(&mut options.hooks);
    let resource = |urn| Value::from(Reference { urn, id: Identity::Absent, package_version: String::new() });
    let provider = |text: String| Value::from(parse_provider_reference(&text));
    let timeouts = options.custom_timeouts.map(|CustomTimeouts { create, update, delete, read }| {
        map_of_present([("create", create), ("update", update), ("delete", delete), ("read", read)].map(as_text))
    });
    let hooks = options.hooks.map(|hooks| {
        map_of_present([
            ("beforeCreate", list(hooks.before_create, Value::from)),
            ("afterCreate", list(hooks.after_create, Value::from)),
            ("beforeUpdate", list(hooks.before_update, Value::from)),
            ("afterUpdate", list(hooks.after_update, Value::from)),
            ("beforeDelete", list(hooks.before_delete, Value::from)),
            ("afterDelete", list(hooks.after_delete, Value::from)),
            ("onError", list(hooks.on_error, Value::from)),
        ])
    });
    Ok(map_of_present([
        ("dependsOn", list(options.depends_on, resource)),
        ("protect", options.protect.map(Value::from)),
        ("ignoreChanges", list(options.ignore_changes, Value::from)),
        ("replaceOnChanges", list(options.replace_on_changes, Value::from)),
        as_text(("version", options.version)),
        ("aliases", list(options.aliases, describe_alias)),
        ("provider", non_empty(options.provider).map(provider)),
        ("customTimeouts", timeouts),
        as_text(("pluginDownloadURL", options.plugin_download_url)),
        ("retainOnDelete", options.retain_on_delete.map(Value::from)),
        ("deletedWith", non_empty(options.deleted_with).map(resource)),
        ("deleteBeforeReplace", options.delete_before_replace.map(Value::from)),
        ("additionalSecretOutputs", list(options.additional_secret_outputs, Value::from)),
        ("providers", list(options.providers.into_values().collect(), provider)),
        ("pluginChecksums", checksums(options.plugin_checksums)),
        ("hooks", hooks),
        as_text(("import", options.import)),
        ("hideDiffs", list(options.hide_diff, Value::from)),
        ("replaceWith", list(options.replace_with, resource)),
        ("replacementTrigger", options.replacement_trigger.map(|trigger| trigger.decode(names)).transpose()?),
    ]))
}

fn describe_alias(alias: Alias) -> Value {
    let spec = match alias.alias {
        Some(alias::Alias::Urn(urn)) => return urn.into(),
        Some(alias::Alias::Spec(spec)) => spec,
        None => alias::Spec::default(),
    };
    let parent = match spec.parent {
        Some(alias::spec::Parent::ParentUrn(urn)) => non_empty(urn).map(Value::from),
        Some(alias::spec::Parent::NoParent(true)) => Some(false.into()),
        Some(alias::spec::Parent::NoParent(false)) | None => None,
    };
    let parts = [("name", spec.name), ("type", spec.r#type), ("stack", spec.stack), ("project", spec.project)];
    map_of_present(parts.map(as_text).into_iter().chain([("parent", parent)]))
}

fn map_of_present<'a>(entries: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> Value {
    Value::map(entries.into_iter().filter_map(|(key, value)| Some((key, value?))))
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

fn as_text((key, text): (&str, String)) -> (&str, Option<Value>) {
    (key, non_empty(text).map(Value::from))
}

fn list<T>(items: Vec<T>, describe: impl Fn(T) -> Value) -> Option<Value> {
    (!items.is_empty()).then(|| Value::list(items.into_iter().map(describe)))
}

fn checksums(checksums: BTreeMap<String, Vec<u8>>) -> Option<Value> {
    (!checksums.is_empty()).then(|| Value::map(checksums.into_iter().map(|(key, sum)| (key, Value::bytes(sum)))))
}
