//! Pulumi's names of resources.

use std::fmt;

const PREFIX: &str = "urn:pulumi:";

/// The parts of `urn:pulumi:STACK::PROJECT::QUALIFIED_TYPE::NAME`. The default has empty parts, and stands for
/// no resource.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Urn<'a> {
    pub stack: &'a str,
    pub project: &'a str,
    /// The types of the resource's ancestors and its own, joined by `$`. The stack's own type is left out.
    pub qualified_type: &'a str,
    /// The only part that may hold `::`.
    pub name: &'a str,
}

impl<'a> Urn<'a> {
    /// The type of a stack's root resource.
    pub const STACK_TYPE: &'static str = "pulumi:pulumi:Stack";

    /// What the type of a provider has in front of its package.
    pub const PROVIDER_PREFIX: &'static str = "pulumi:providers:";

    /// What the tokens of the engine's own types and functions start with.
    pub const BUILT_IN_PREFIX: &'static str = "pulumi:pulumi:";

    pub fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.strip_prefix(PREFIX)?.splitn(4, "::");
        Some(Self { stack: parts.next()?, project: parts.next()?, qualified_type: parts.next()?, name: parts.next()? })
    }

    /// The URN that the engine gives to a new resource. `parent` is a URN, or is empty for the stack itself.
    pub fn of_child(stack: &str, project: &str, parent: &str, type_token: &str, name: &str) -> String {
        let qualified_type = match Urn::parse(parent).unwrap_or_default().qualified_type {
            "" | Self::STACK_TYPE => type_token.to_owned(),
            ancestors => format!("{ancestors}${type_token}"),
        };
        Urn { stack, project, qualified_type: &qualified_type, name }.to_string()
    }

    /// The resource's own type.
    pub fn type_token(&self) -> &'a str {
        self.qualified_type.rsplit('$').next().unwrap_or_default()
    }

    /// Whether it names a stack's root resource.
    pub fn is_stack(&self) -> bool {
        self.qualified_type == Self::STACK_TYPE
    }

    /// Whether it names a provider that the engine registers by itself.
    pub fn is_default_provider(&self) -> bool {
        // The URN of a provider's child starts with that provider's type too.
        let has_parent = self.qualified_type.contains('$');
        let has_default_name = self.name == "default" || self.name.starts_with("default_");
        self.qualified_type.starts_with(Self::PROVIDER_PREFIX) && !has_parent && has_default_name
    }
}

impl fmt::Display for Urn<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { stack, project, qualified_type, name } = self;
        write!(formatter, "{PREFIX}{stack}::{project}::{qualified_type}::{name}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_has_its_ancestors_types_but_not_the_stacks() {
        let root = Urn::of_child("dev", "shop", "", Urn::STACK_TYPE, "shop-dev");
        let site = Urn::of_child("dev", "shop", &root, "web:index:Site", "www");
        let page = Urn::of_child("dev", "shop", &site, "web:index:Page", "a::b$c");
        assert!(Urn::parse(&root).unwrap().is_stack());
        assert_eq!(page, "urn:pulumi:dev::shop::web:index:Site$web:index:Page::a::b$c");

        let parsed = Urn::parse(&page).unwrap();
        assert_eq!((parsed.stack, parsed.project), ("dev", "shop"));
        assert_eq!((parsed.type_token(), parsed.name), ("web:index:Page", "a::b$c"));
    }

    #[test]
    fn a_providers_child_is_no_default_provider() {
        let is_default = |qualified_type, name| Urn { qualified_type, name, ..Urn::default() }.is_default_provider();
        assert!(is_default("pulumi:providers:aws", "default"));
        assert!(is_default("pulumi:providers:aws", "default_6_0_0"));
        assert!(!is_default("pulumi:providers:aws", "europe"));
        assert!(!is_default("pulumi:providers:aws$aws:ec2/vpc:Vpc", "default"));
    }

    #[test]
    fn other_texts_are_no_urns() {
        for text in ["", "dev::shop::web:index:Site::www", "urn:pulumi:dev::shop::web:index:Site"] {
            assert_eq!(Urn::parse(text), None, "{text}");
        }
    }
}
