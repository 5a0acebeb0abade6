//! Which stored resources the engine finds through the aliases in a guest's requests.

use std::collections::{BTreeSet, HashMap, HashSet};

use prost::Message;
use wardian_proto::alias::spec::Parent;
use wardian_proto::{Alias, alias};
use wardian_value::Urn;

use crate::contract::EntityId;
use crate::entity::Resource;
use crate::naming::child_urn;
use crate::run::Run;

/// The URN under which the engine has found a resource, by the resource's new URN.
type FormerUrns<'a> = HashMap<&'a str, String>;

impl Run {
    /// Keeps a resource's aliases, in place of those that it had.
    pub(super) fn note_aliases(&mut self, id: EntityId, aliases: Vec<Alias>) {
        if aliases.is_empty() {
            self.wire.aliases.remove(&id);
            return;
        }
        let bytes: usize = aliases.iter().map(|alias| size_of::<Alias>() + alias.encoded_len()).sum();
        self.entities.bytes += bytes as u64;
        self.wire.aliases.insert(id, aliases);
    }

    /// The URNs in `stored` that a resource of this run has taken over.
    pub(crate) fn former_urns(&self, stored: &BTreeSet<String>) -> HashSet<String> {
        let mut former = FormerUrns::new();
        // A parent is declared before its children.
        for (id, entity) in self.entities.iter() {
            let Some((resource, urn)) = entity.resource().zip(entity.urn()) else { continue };
            // The engine tries a resource's own URN first, and then takes the first alias that it has stored.
            if !stored.contains(urn)
                && let Some(found) = self.alias_urns(id, resource, &former).into_iter().find(|urn| stored.contains(urn))
            {
                former.insert(urn, found);
            }
        }
        former.into_values().collect()
    }

    /// A resource's own aliases as URNs, and then those that follow from its parent's former URN.
    fn alias_urns(&self, id: EntityId, resource: &Resource, former: &FormerUrns) -> Vec<String> {
        let aliases = self.wire.aliases.get(&id).into_iter().flatten().filter_map(|alias| alias.alias.as_ref());
        let mut urns = Vec::from_iter(aliases.map(|alias| self.alias_urn(alias, resource, former)));
        let parent = self.entities[resource.parent].urn().unwrap_or_default();
        let Some(former_parent) = former.get(parent) else { return urns };
        let parent_name = Urn::parse(parent).unwrap_or_default().name;
        let former_parent_name = Urn::parse(former_parent).unwrap_or_default().name;
        // A child whose name starts with its parent's is taken to have been renamed with it.
        let under_former_parent = |type_token: &str, name: &str| {
            let name = match name.strip_prefix(parent_name) {
                Some(rest) => format!("{former_parent_name}{rest}"),
                None => name.to_owned(),
            };
            child_urn(&self.settings, former_parent, type_token, &name)
        };
        let mut inherited = vec![under_former_parent(&resource.type_token, &resource.name)];
        for own in urns.iter().filter_map(|urn| Urn::parse(urn)) {
            inherited.push(under_former_parent(own.type_token(), own.name));
        }
        urns.append(&mut inherited);
        urns
    }

    fn alias_urn(&self, alias: &alias::Alias, resource: &Resource, former: &FormerUrns) -> String {
        let spec = match alias {
            alias::Alias::Urn(urn) => return urn.clone(),
            alias::Alias::Spec(spec) => spec,
        };
        let parent = match &spec.parent {
            Some(Parent::NoParent(true)) => "",
            Some(Parent::ParentUrn(urn)) if !urn.is_empty() => former.get(urn.as_str()).unwrap_or(urn),
            _ => self.entities[resource.parent].urn().unwrap_or_default(),
        };
        Urn::of_child(
            former_or(&spec.stack, &self.settings.stack),
            former_or(&spec.project, &self.settings.project),
            parent,
            former_or(&spec.r#type, &resource.type_token),
            former_or(&spec.name, &resource.name),
        )
    }
}

/// A blank part of an alias has not changed.
fn former_or<'a>(former: &'a str, current: &'a str) -> &'a str {
    if former.is_empty() { current } else { former }
}
