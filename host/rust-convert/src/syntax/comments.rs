//! Finds the comments in the space between tokens.

use hcl_edit::{Decorate, RawString};

/// Those before and after something.
pub(super) fn around(decorated: &impl Decorate) -> Vec<String> {
    let decor = decorated.decor();
    [decor.prefix(), decor.suffix()].into_iter().flat_map(within).collect()
}

pub(super) fn within(space: Option<&RawString>) -> Vec<String> {
    let (mut rest, mut lines) = (space.map_or("", |space| space).trim_start(), Vec::new());
    while !rest.is_empty() {
        let (comment, after) = match rest.strip_prefix("/*") {
            Some(block) => block.split_once("*/").unwrap_or((block, "")),
            None => rest
                .trim_start_matches(['#', '/'])
                .split_once('\n')
                .unwrap_or((rest.trim_start_matches(['#', '/']), "")),
        };
        if rest.starts_with("/*") {
            lines
                .extend(comment.trim().lines().map(|line| line.trim().trim_start_matches('*').trim_start().to_owned()));
        } else {
            lines.push(comment.strip_prefix(' ').unwrap_or(comment).trim_end().to_owned());
        }
        rest = after.trim_start();
    }
    lines
}

/// Whether a comment ends the line on which this space starts, and so is about what came before.
pub(super) fn starts_at_once(space: Option<&RawString>) -> bool {
    space.is_some_and(|space| space.trim_start_matches([' ', '\t']).starts_with(['#', '/']) && space.contains('\n'))
}
