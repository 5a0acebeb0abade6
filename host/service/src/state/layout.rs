//! Where Pulumi keeps things within a backend.

use wardian_service_operation::StackName;

/// The file that says that stacks are kept in folders by their projects, and its text.
pub(crate) const META_FILE: &str = ".pulumi/meta.yaml";
pub(crate) const META_TEXT: &str = "version: 1\n";

pub(crate) const STACKS: &str = ".pulumi/stacks";

pub(crate) fn checkpoint(stack: &StackName) -> String {
    format!("{STACKS}/{stack}.json")
}

pub(crate) fn locks(stack: &StackName) -> String {
    format!(".pulumi/locks/{}", stack.qualified())
}

pub(crate) fn history(stack: &StackName) -> String {
    format!(".pulumi/history/{stack}")
}
