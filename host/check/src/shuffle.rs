//! Looks for results that depend on the order of the engine's replies.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hasher};
use std::io;

use wardian_engine_mock::Resource;
use wardian_report::{Code, Report, Severity};

use crate::plan;
use crate::preview::Preview;

/// How often both orders are run again, before a difference between them is put down to the order.
const CONFIRMATIONS: usize = 4;

/// How many differences a report lists.
const SHOWN: usize = 10;

/// A digest of each thing that a preview came to, by the resource's URN and the words for it.
type Facts = BTreeMap<(String, String), u64>;

/// Tries `count` orders against the plain one. It stops at the first that gives another result.
pub(crate) fn shuffle(
    plain: &Preview,
    count: u64,
    mut run: impl FnMut(Option<u64>) -> io::Result<Preview>,
) -> io::Result<Vec<Report>> {
    let (expected, mut unsteady) = (facts(plain), BTreeSet::new());
    let mut reports = Vec::new();
    for seed in 1..=count {
        let found = facts(&run(Some(seed))?);
        let mut differing: BTreeSet<_> = differences(&expected, &found).filter(|it| !unsteady.contains(it)).collect();
        for (order, first) in [(None, &expected), (Some(seed), &found)].repeat(CONFIRMATIONS) {
            if differing.is_empty() {
                break;
            }
            unsteady.extend(differences(first, &facts(&run(order)?)));
            differing.retain(|fact| !unsteady.contains(fact));
        }
        if !differing.is_empty() {
            let title = "the result depends on the order in which the engine replies";
            let help = "do not let names, inputs or declarations depend on which output settles first; use `combine`";
            let report = listing(Report::error(Code::OrderDependent, title, help), &differing);
            reports.push(report.note(format!("order {seed} of {count} showed this")));
            break;
        }
    }
    if !unsteady.is_empty() {
        let title = "the result differs between runs even in one order, so those parts were not compared";
        let help = "look for the clock, randomness or a `HashMap`'s order; each deployment may show a change";
        let report = Report { severity: Severity::Warning, ..Report::error(Code::OrderDependent, title, help) };
        reports.push(listing(report, &unsteady));
    }
    Ok(reports)
}

fn differences<'a>(ours: &'a Facts, theirs: &'a Facts) -> impl Iterator<Item = (String, String)> + 'a {
    ours.keys().chain(theirs.keys()).filter(|fact| ours.get(*fact) != theirs.get(*fact)).cloned()
}

fn listing(mut report: Report, facts: &BTreeSet<(String, String)>) -> Report {
    report.notes.extend(facts.iter().take(SHOWN).map(|(_, words)| format!("this differs: {words}")));
    report.notes.extend((facts.len() > SHOWN).then(|| format!("and {} more", facts.len() - SHOWN)));
    report
}

fn facts(preview: &Preview) -> Facts {
    let mut facts = Facts::new();
    let mut add = |urn: &str, words: String, content: &dyn Debug| {
        let mut digest = DefaultHasher::new();
        digest.write(format!("{content:?}").as_bytes());
        facts.insert((urn.to_owned(), words), digest.finish());
    };
    for report in preview.outcome.reports.iter().filter(|report| report.severity == Severity::Error) {
        let place = report.labels.first().map(|label| format!(", at {}", label.site)).unwrap_or_default();
        add("", format!("whether it fails with [{}] {}{place}", report.code.name(), report.title), &());
    }
    for (resource, _) in plan::declared(&preview.deployment) {
        let Resource { urn, name, .. } = resource;
        if resource.is_root() {
            resource.outputs.iter().for_each(|(key, value)| add(urn, format!("export `{key}`"), value));
            continue;
        }
        resource.inputs.iter().for_each(|(key, value)| add(urn, format!("input `{key}` of `{name}`"), value));
        // A custom resource's outputs follow from its inputs.
        let outputs = if resource.custom { Default::default() } else { resource.outputs.clone() };
        let rest = Resource { inputs: Default::default(), outputs, ..resource.clone() };
        add(urn, format!("whether `{name}` is declared, or with which options and dependencies"), &rest);
    }
    facts
}
