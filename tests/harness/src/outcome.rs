//! What a deployment is asked, and what comes of it, in one form for the real CLI and the mock.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value as Json;
use wardian_engine_mock::{Deployment, Op, Setup, Step};
use wardian_proto::LogSeverity;

use crate::{Finished, stored};

/// The flags of a deployment. A target is a URN, or else the name of a resource.
#[derive(Debug, Clone, Default)]
pub struct Flags {
    pub continue_on_error: bool,
    pub targets: Vec<String>,
    pub excludes: Vec<String>,
}

impl Flags {
    pub fn continue_on_error() -> Self {
        Self { continue_on_error: true, ..Self::default() }
    }

    pub fn targets(targets: &[&str]) -> Self {
        Self { targets: targets.iter().map(|&target| target.to_owned()).collect(), ..Self::default() }
    }

    pub fn excludes(excludes: &[&str]) -> Self {
        Self { excludes: Self::targets(excludes).targets, ..Self::default() }
    }

    pub fn apply_to(&self, setup: &mut Setup) {
        setup.continue_on_error = self.continue_on_error;
        (setup.targets, setup.excludes) = self.patterns();
    }

    /// The targets and the exclusions as the CLI takes them.
    pub(crate) fn patterns(&self) -> (Vec<String>, Vec<String>) {
        let pattern = |target: &String| if target.contains("::") { target.clone() } else { format!("**::{target}") };
        (self.targets.iter().map(pattern).collect(), self.excludes.iter().map(pattern).collect())
    }
}

#[derive(Debug, Clone)]
pub struct Outcome {
    pub succeeded: bool,
    /// Every diagnostic above the level of debugging, without colours, each with its `error: ` or `warning: `.
    pub text: String,
    /// The same for each URN that has some.
    pub text_by_urn: BTreeMap<String, String>,
    /// The steps that succeeded or were planned, sorted by URN, without those of the root and the default providers.
    pub steps: Vec<Step>,
    /// All that the real CLI printed. Empty on the mock.
    pub console: String,
}

impl Outcome {
    /// The steps other than `same`, each like `create bucket`, sorted.
    pub fn changes(&self) -> Vec<String> {
        let changes = self.steps.iter().filter(|step| step.op != Op::Same);
        let mut changes: Vec<_> = changes.map(|step| format!("{} {}", verb(step.op), step.name())).collect();
        changes.sort();
        changes
    }

    /// The step of the resource with this name.
    pub fn step(&self, name: &str) -> Option<Op> {
        self.steps.iter().find(|step| step.name() == name).map(|step| step.op)
    }

    #[track_caller]
    pub fn assert_ok(&self) -> &Self {
        assert!(self.succeeded, "the deployment failed:\n{self}");
        self
    }

    #[track_caller]
    pub fn assert_failed(&self) -> &Self {
        assert!(!self.succeeded, "the deployment succeeded:\n{self}");
        self
    }

    #[track_caller]
    pub fn assert_says(&self, words: &str) -> &Self {
        assert!(self.text.contains(words), "no diagnostic says {words:?}:\n{self}");
        self
    }

    #[track_caller]
    pub fn assert_never_says(&self, words: &str) -> &Self {
        assert!(!self.text.contains(words) && !self.console.contains(words), "{words:?} was printed:\n{self}");
        self
    }

    /// Checks all of [`Outcome::changes`], in any order.
    #[track_caller]
    pub fn assert_changes(&self, expected: &[&str]) -> &Self {
        let mut expected = expected.to_vec();
        expected.sort();
        assert_eq!(self.changes(), expected, "\n{self}");
        self
    }

    pub fn from_mock(deployment: &Deployment) -> Self {
        let mut outcome = Self::new(!deployment.failed, deployment.steps.clone(), String::new());
        for log in &deployment.logs {
            match log.severity() {
                LogSeverity::Debug => {}
                LogSeverity::Info => outcome.note(&log.urn, "", &log.message),
                LogSeverity::Warning => outcome.note(&log.urn, "warning: ", &log.message),
                LogSeverity::Error => outcome.note(&log.urn, "error: ", &log.message),
            }
        }
        outcome
    }

    /// Reads the file that `--event-log` has written.
    pub(crate) fn from_events(finished: &Finished, log: &str) -> Self {
        // A killed CLI may leave half a line.
        let events: Vec<Json> =
            log.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(stored::parse).collect();
        let steps = |kind: &str| events.iter().filter_map(|event| step(&event[kind]["metadata"])).collect::<Vec<_>>();
        let (mut begun, failed) = (steps("resourcePreEvent"), steps("resOpFailedEvent"));
        begun.retain(|step| !failed.contains(step));

        let mut outcome = Self::new(finished.succeeded(), begun, finished.text());
        for diagnostic in events.iter().filter_map(|event| event.get("diagnosticEvent")) {
            let text = |key| diagnostic[key].as_str().unwrap_or_default();
            // The harness puts plugins on the search path, which the CLI remarks on.
            if text("severity") != "debug" && !text("message").contains(" from $PATH at ") {
                outcome.note(text("urn"), text("prefix"), text("message"));
            }
        }
        // An error that comes before the deployment starts is in no event.
        for line in finished.stderr.lines().filter(|line| !line.contains(" from $PATH at ")) {
            outcome.note("", "", line);
        }
        outcome
    }

    fn new(succeeded: bool, mut steps: Vec<Step>, console: String) -> Self {
        steps.retain(|step| stored::is_declared(&step.urn));
        steps.sort();
        steps.dedup();
        Self { succeeded, text: String::new(), text_by_urn: BTreeMap::new(), steps, console }
    }

    pub(crate) fn note(&mut self, urn: &str, prefix: &str, message: &str) {
        let line = format!("{prefix}{}\n", uncoloured(message).trim_end_matches('\n'));
        self.text += &line;
        if !urn.is_empty() {
            *self.text_by_urn.entry(urn.to_owned()).or_default() += &line;
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}changes: {:?}\n{}", self.text, self.changes(), self.console)
    }
}

fn step(metadata: &Json) -> Option<Step> {
    let op = match metadata["op"].as_str()? {
        "same" => Op::Same,
        "create" => Op::Create,
        "update" => Op::Update,
        "replace" => Op::Replace,
        "delete" | "discard" => Op::Delete,
        "read" => Op::Read,
        "import" => Op::Import,
        _ => return None,
    };
    Some(Step { urn: metadata["urn"].as_str()?.to_owned(), op })
}

fn verb(op: Op) -> String {
    format!("{op:?}").to_lowercase()
}

/// Removes Pulumi's colour directives, as its CLI does.
fn uncoloured(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, rest)) = text.split_once("<{%")
        && let Some((_, after)) = rest.split_once("%}>")
    {
        plain += before;
        text = after;
    }
    plain + text
}
