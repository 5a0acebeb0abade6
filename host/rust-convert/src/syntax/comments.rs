//! Finds the comments in the space between tokens.

use hcl_edit::{Decorate, RawString};

/// The lines of the comments before and after a node.
pub(super) fn around(decorated: &impl Decorate) -> Vec<String> {
    let decor = decorated.decor();
    [decor.prefix(), decor.suffix()].into_iter().flat_map(within).collect()
}

pub(super) fn within(space: Option<&RawString>) -> Vec<String> {
    let mut rest = space.map_or("", |space| space).trim_start();
    let mut lines = Vec::new();
    while !rest.is_empty() {
        let after = if let Some(block) = rest.strip_prefix("/*") {
            let (comment, after) = block.split_once("*/").unwrap_or((block, ""));
            for line in comment.trim().lines() {
                lines.push(line.trim().trim_start_matches('*').trim_start().to_owned());
            }
            after
        } else {
            let text = rest.trim_start_matches(['#', '/']);
            let (comment, after) = text.split_once('\n').unwrap_or((text, ""));
            lines.push(comment.strip_prefix(' ').unwrap_or(comment).trim_end().to_owned());
            after
        };
        rest = after.trim_start();
    }
    lines
}

/// Whether a comment ends the line on which this space starts, and so is about what came before.
pub(super) fn starts_with_trailing_comment(space: Option<&RawString>) -> bool {
    space.is_some_and(|space| space.trim_start_matches([' ', '\t']).starts_with(['#', '/']) && space.contains('\n'))
}
