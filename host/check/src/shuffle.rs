//! Looks for results that depend on the order of the engine's replies.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hasher};
use std::io;

use wardian_engine_mock::Resource;
use wardian_report::{Code, Report, Severity};

use crate::plan;
use crate::preview::Preview;

/// How often both orders are run again, before a difference between them is attributed to the order.
const CONFIRMATIONS: usize = 4;

/// How many differences a report lists.
const MAX_LISTED: usize = 10;

/// A digest of each part of a preview's result, by the resource's URN and a description of the part.
type Digests = BTreeMap<(String, String), u64>;

/// Tries `count` orders against the unshuffled `baseline`. It stops at the first order that gives another result.
pub(crate) fn shuffle(
    baseline: &Preview,
    count: u64,
    mut run: impl FnMut(Option<u64>) -> io::Result<Preview>,
) -> io::Result<Vec<Report>> {
    let expected = digests(baseline);
    let mut nondeterministic = BTreeSet::new();
    let mut reports = Vec::new();
    for seed in 1..=count {
        let found = digests(&run(Some(seed))?);
        let mut differing: BTreeSet<_> =
            differences(&expected, &found).filter(|part| !nondeterministic.contains(part)).collect();
        for (order, first) in [(None, &expected), (Some(seed), &found)].repeat(CONFIRMATIONS) {
            if differing.is_empty() {
                break;
            }
            nondeterministic.extend(differences(first, &digests(&run(order)?)));
            differing.retain(|part| !nondeterministic.contains(part));
        }
        if !differing.is_empty() {
            let title = "the result depends on the order in which the engine replies";
            let help = "do not let names, inputs or declarations depend on which output settles first; use `combine`";
            let report = with_differences(Report::error(Code::OrderDependent, title, help), &differing);
            reports.push(report.note(format!("order {seed} of {count} showed this")));
            break;
        }
    }
    if !nondeterministic.is_empty() {
        let title = "the result differs between runs even in one order, so those parts were not compared";
        let help = "look for the clock, randomness or a `HashMap`'s order; each deployment may show a change";
        let report = Report { severity: Severity::Warning, ..Report::error(Code::OrderDependent, title, help) };
        reports.push(with_differences(report, &nondeterministic));
    }
    Ok(reports)
}

fn differences<'a>(ours: &'a Digests, theirs: &'a Digests) -> impl Iterator<Item = (String, String)> + 'a {
    ours.keys().chain(theirs.keys()).filter(|part| ours.get(*part) != theirs.get(*part)).cloned()
}

fn with_differences(mut report: Report, parts: &BTreeSet<(String, String)>) -> Report {
    for (_, description) in parts.iter().take(MAX_LISTED) {
        report.notes.push(format!("this differs: {description}"));
    }
    if parts.len() > MAX_LISTED {
        report.notes.push(format!("and {} more", parts.len() - MAX_LISTED));
    }
    report
}

fn digests(preview: &Preview) -> Digests {
    let mut digests = Digests::new();
    let mut add = |urn: &str, description: String, content: &dyn Debug| {
        let mut digest = DefaultHasher::new();
        digest.write(format!("{content:?}").as_bytes());
        digests.insert((urn.to_owned(), description), digest.finish());
    };
    for report in preview.outcome.reports.iter().filter(|report| report.severity == Severity::Error) {
        let location = report.labels.first().map(|label| format!(", at {}", label.site)).unwrap_or_default();
        add("", format!("whether it fails with [{}] {}{location}", report.code.name(), report.title), &());
    }
    for (resource, _) in plan::declared(&preview.deployment) {
        let Resource { urn, name, .. } = resource;
        if resource.is_root() {
            for (key, value) in &resource.outputs {
                add(urn, format!("export `{key}`"), value);
            }
            continue;
        }
        for (key, value) in &resource.inputs {
            add(urn, format!("input `{key}` of `{name}`"), value);
        }
        // A custom resource's outputs follow from its inputs.
        let outputs = if resource.custom { Default::default() } else { resource.outputs.clone() };
        let rest = Resource { inputs: Default::default(), outputs, ..resource.clone() };
        add(urn, format!("whether `{name}` is declared, or with which options and dependencies"), &rest);
    }
    digests
}
