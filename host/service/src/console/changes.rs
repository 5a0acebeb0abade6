//! An operation's steps, each as it stands now, with its old and new values.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::words::{Badge, badge, name_in, tone_of};
use crate::proto::{PropertyDiff, Step, StepStatus};

/// The unchanged lines that are shown around a change in a long text.
const CONTEXT_LINES: usize = 2;

/// After this time, the comparison of two texts settles for a longer diff.
const COMPARISON_TIME: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(super) struct Changes {
    steps: Vec<Step>,
    places: HashMap<(String, String), usize>,
}

impl Changes {
    pub fn add(&mut self, step: Step) {
        // A planned replacement is three steps, of which only `replace` is shown.
        let is_part = matches!(step.op.as_str(), "create-replacement" | "delete-replaced" | "discard-replaced");
        if is_part && step.status() == StepStatus::Planned {
            return;
        }
        let place = *self.places.entry((step.op.clone(), step.urn.clone())).or_insert(self.steps.len());
        match self.steps.get_mut(place) {
            Some(known) if step.diffs.is_empty() => known.status = step.status,
            Some(known) => *known = step,
            None => self.steps.push(step),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// What has failed comes first, then the deletes and the replacements. Steps of one rank go by name.
    pub fn sorted(&self) -> Vec<&Step> {
        let mut steps = Vec::from_iter(&self.steps);
        let rank = |step: &Step| match (step.op.as_str(), tone_of(&step.op)) {
            _ if step.status() == StepStatus::Failed => 0,
            ("delete" | "gone", _) => 1,
            (_, "bad") => 2,
            ("outputs", _) => 5,
            (_, "warn") => 3,
            _ => 4,
        };
        steps.sort_by_cached_key(|step| (rank(step), step.name()));
        steps
    }

    /// The planned steps that destroy a resource.
    pub fn removals(&self) -> Vec<&Step> {
        let removes = |step: &&Step| step.status() == StepStatus::Planned && matches!(&*step.op, "delete" | "replace");
        self.sorted().into_iter().filter(removes).collect()
    }
}

impl Step {
    /// Names its element, so that news of the step can take that element's place.
    pub(super) fn element_id(&self) -> String {
        format!("step-{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one((&self.op, &self.urn)))
    }

    pub(super) fn name(&self) -> &str {
        name_in(&self.urn)
    }

    pub(super) fn badge(&self) -> Badge {
        badge(&self.op, tone_of(&self.op))
    }

    /// Empty if the step is only planned, or is something that was found.
    pub(super) fn progress(&self) -> &'static str {
        match self.status() {
            _ if matches!(&*self.op, "drift" | "gone") => "",
            StepStatus::Started => "started",
            StepStatus::Done => "done",
            StepStatus::Failed => "failed",
            StepStatus::Planned | StepStatus::Unspecified => "",
        }
    }
}

impl PropertyDiff {
    /// Each line with its sign, which is `-`, `+` or a space. A text of several lines is compared line by line.
    pub(super) fn lines(&self) -> Vec<(char, String)> {
        if let (Ok(old), Ok(new)) =
            (serde_json::from_str::<String>(&self.old), serde_json::from_str::<String>(&self.new))
            && old.trim_end().contains('\n')
        {
            return changed_lines(&old, &new);
        }
        let sides = [('-', &self.old), ('+', &self.new)];
        sides.into_iter().filter(|(_, text)| !text.is_empty()).map(|(sign, text)| (sign, text.clone())).collect()
    }
}

fn changed_lines(old: &str, new: &str) -> Vec<(char, String)> {
    let diff = TextDiff::configure().timeout(COMPARISON_TIME).diff_lines(old, new);
    let mut lines = Vec::new();
    for group in diff.grouped_ops(CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push((' ', "…".into()));
        }
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            lines.push((sign, change.value().trim_end_matches('\n').to_owned()));
        }
    }
    lines
}
