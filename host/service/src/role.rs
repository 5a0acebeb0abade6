//! The part that a component plays in an operation. The records and the audit log hold it as text.

use std::fmt;

const PROGRAM: &str = "program";
const FILES: &str = "files";
const PROVIDER_PREFIX: &str = "provider:";
const POLICY_PACK_PREFIX: &str = "policy-pack:";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ComponentRole<'a> {
    Program,
    /// The project of the stack's last up, whose files its providers may need. Its program does not run.
    Files,
    /// With the name of its package.
    Provider(&'a str),
    /// With its index among the operation's packs. The text has two digits, so that it sorts as the number does.
    PolicyPack(usize),
}

impl<'a> ComponentRole<'a> {
    /// Reads what [`fmt::Display`] wrote.
    pub fn parse(text: &'a str) -> Option<Self> {
        if text == PROGRAM {
            Some(Self::Program)
        } else if text == FILES {
            Some(Self::Files)
        } else if let Some(name) = text.strip_prefix(PROVIDER_PREFIX) {
            Some(Self::Provider(name))
        } else {
            text.strip_prefix(POLICY_PACK_PREFIX)?.parse().ok().map(Self::PolicyPack)
        }
    }

    pub fn is_provider(text: &'a str) -> bool {
        matches!(Self::parse(text), Some(Self::Provider(_)))
    }
}

impl fmt::Display for ComponentRole<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program => f.write_str(PROGRAM),
            Self::Files => f.write_str(FILES),
            Self::Provider(name) => write!(f, "{PROVIDER_PREFIX}{name}"),
            Self::PolicyPack(index) => write!(f, "{POLICY_PACK_PREFIX}{index:02}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_role_has_its_stored_text() {
        for (role, text) in [
            (ComponentRole::Program, "program"),
            (ComponentRole::Files, "files"),
            (ComponentRole::Provider("aws"), "provider:aws"),
            (ComponentRole::PolicyPack(3), "policy-pack:03"),
        ] {
            assert_eq!(role.to_string(), text);
            assert_eq!(ComponentRole::parse(text), Some(role));
        }
    }
}
