//! The engine's rules for type tokens, provider references, aliases and patterns of URNs.

use wardian_proto::{Alias, alias};
use wardian_value::Urn;

use crate::Setup;

/// The type of the resource that a URN names. It is empty for any other text.
fn kind(urn: &str) -> &str {
    Urn::parse(urn).unwrap_or_default().type_token()
}

/// The name in a URN. It is empty for any other text.
pub fn name(urn: &str) -> &str {
    Urn::parse(urn).unwrap_or_default().name
}

/// The package of a type or a function.
pub(crate) fn package(token: &str) -> &str {
    token.split(':').next().unwrap_or_default()
}

/// The package that a provider of this type serves.
pub(crate) fn provided_package(kind: &str) -> Option<&str> {
    kind.strip_prefix(Urn::PROVIDER_PREFIX)
}

/// The URN and the ID in a provider reference.
pub(crate) fn split_provider(reference: &str) -> (&str, &str) {
    reference.rsplit_once("::").unwrap_or_default()
}

/// The URN in a reference to a provider, which is empty for the default provider.
pub fn provider_urn(reference: &str) -> &str {
    split_provider(reference).0
}

pub(crate) fn provider_serves(reference: &str, package: &str) -> bool {
    provided_package(kind(provider_urn(reference))) == Some(package)
}

/// The URNs that a resource may have had. `former` gives the old URN of a resource that has been found by an alias.
pub(crate) fn aliases<'a>(
    setup: &Setup,
    resource: &crate::Resource,
    aliases: &[Alias],
    former: impl Fn(&str) -> Option<&'a str>,
) -> Vec<String> {
    fn or<'a>(given: &'a str, unchanged: &'a str) -> &'a str {
        if given.is_empty() { unchanged } else { given }
    }
    let explicit = aliases.iter().filter_map(|alias| alias.alias.as_ref()).map(|alias| match alias {
        alias::Alias::Urn(urn) => urn.clone(),
        alias::Alias::Spec(spec) => {
            let parent = match &spec.parent {
                Some(alias::spec::Parent::NoParent(true)) => "",
                Some(alias::spec::Parent::ParentUrn(urn)) if !urn.is_empty() => former(urn).unwrap_or(urn),
                _ => &resource.parent,
            };
            let stack = or(&spec.stack, &setup.stack);
            let project = or(&spec.project, &setup.project);
            Urn::of_child(stack, project, parent, or(&spec.r#type, &resource.kind), or(&spec.name, &resource.name))
        }
    });
    let mut urns: Vec<String> = explicit.collect();

    // A child inherits its parent's alias. If its name starts with the parent's name, that prefix changes too.
    if let Some(old_parent) = former(&resource.parent) {
        let under_old_parent = |urn: &String| {
            let suffix = name(urn).strip_prefix(name(&resource.parent));
            let old_name = suffix.map_or(name(urn).to_owned(), |suffix| format!("{}{suffix}", name(old_parent)));
            Urn::of_child(&setup.stack, &setup.project, old_parent, kind(urn), &old_name)
        };
        let inherited: Vec<String> = [&resource.urn].into_iter().chain(&urns).map(under_old_parent).collect();
        urns.extend(inherited);
    }
    urns
}

/// Whether a pattern of `--target` or `--exclude` covers a URN.
pub(crate) fn matches(pattern: &str, urn: &str) -> bool {
    if !pattern.contains('*') {
        return pattern == urn;
    }
    // `reached[n]` says that the pattern so far covers the first n bytes.
    let mut reached = vec![false; urn.len() + 1];
    reached[0] = true;
    let mut previous = 0;
    for wanted in pattern.bytes() {
        if wanted == b'*' {
            for (index, byte) in urn.bytes().enumerate() {
                reached[index + 1] |= reached[index] && (byte != b':' || previous == b'*');
            }
        } else {
            for (index, byte) in urn.bytes().enumerate().rev() {
                reached[index + 1] = reached[index] && byte == wanted;
            }
            reached[0] = false;
        }
        previous = wanted;
    }
    reached[urn.len()]
}
