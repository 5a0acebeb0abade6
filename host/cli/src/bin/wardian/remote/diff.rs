//! A step's old and new values, as lines of text. Each line starts with its sign, as in a patch.

use similar::{ChangeTag, TextDiff};
use wardian_client::{PropertyDiff, Step, StepStatus};
use wardian_report::one_line;

use super::progress::name;

/// The unchanged lines that are shown around a change in a long text.
const CONTEXT_LINES: usize = 2;

/// A line for a planned step that deletes or replaces its resource.
pub fn removal(step: &Step) -> Option<String> {
    if step.status() != StepStatus::Planned {
        return None;
    }
    let sign = match step.op.as_str() {
        "delete" => '-',
        "replace" => '!',
        _ => return None,
    };
    Some(one_line(&format!("{sign}   {} {} ({})", step.op, name(&step.urn), step.r#type)))
}

pub fn lines(step: &Step) -> Vec<String> {
    let mut lines = Vec::from_iter(step.diffs.iter().flat_map(property).map(|line| one_line(&line)));
    if step.omitted_diffs > 0 {
        lines.push(format!("        and {} more values, for which there is no room", step.omitted_diffs));
    }
    lines
}

fn property(PropertyDiff { path, old, new, replaces, .. }: &PropertyDiff) -> Vec<String> {
    let cause = if *replaces { "  (forces the replacement)" } else { "" };
    let sign = |usual| if *replaces { '!' } else { usual };
    if let (Ok(old), Ok(new)) = (serde_json::from_str::<String>(old), serde_json::from_str::<String>(new))
        && old.trim_end().contains('\n')
    {
        let heading = format!("{}       {path}:{cause}", sign('~'));
        return [heading].into_iter().chain(changed_lines(&old, &new)).collect();
    }
    vec![match (old.as_str(), new.as_str()) {
        ("", _) => format!("{}       {path}: {new}{cause}", sign('+')),
        (_, "") => format!("{}       {path}: {old}{cause}", sign('-')),
        _ => format!("{}       {path}: {old} => {new}{cause}", sign('~')),
    }]
}

fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let diff = TextDiff::from_lines(old, new);
    let mut lines = Vec::new();
    for group in diff.grouped_ops(CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push("            ...".into());
        }
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            lines.push(format!("{sign}           {}", change.value().trim_end_matches('\n')));
        }
    }
    lines
}
