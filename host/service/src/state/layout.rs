//! Where Pulumi keeps things within a backend.

use wardian_service_operation::StackName;

/// A file, and the text by which it says that stacks are kept by their projects.
pub(crate) const META: (&str, &str) = (".pulumi/meta.yaml", "version: 1\n");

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
