//! How the API's messages read on a page, and where their pages are.

use prost_types::Timestamp;
use wardian_value::Urn;

use crate::proto::{self, Kind, Phase, Review, Verdict};
use crate::{drift, to_proto};

/// A word in a coloured box. Its tone is a class of the style sheet: `good`, `warn`, `bad`, `busy` or `plain`.
pub(super) struct Badge {
    pub text: String,
    pub tone: &'static str,
}

pub(super) fn badge(text: impl Into<String>, tone: &'static str) -> Badge {
    Badge { text: text.into(), tone }
}

/// A time as RFC 3339, and as it reads until the script has put it in the visitor's zone.
pub(super) fn time(time: &Timestamp) -> (String, String) {
    let exact = Timestamp { nanos: 0, ..*time }.to_string();
    let text = exact.replace('T', " ").replace('Z', " UTC");
    (exact, text)
}

/// The name in a URN, or else the whole text.
pub(super) fn name_in(urn: &str) -> &str {
    Urn::parse(urn).map_or(urn, |urn| urn.name)
}

pub(super) fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    if count == "1" { format!("1 {noun}") } else { format!("{count} {noun}s") }
}

/// A message of the API, which starts in lower case and has no full stop, as a sentence.
pub(super) fn sentence(message: &str) -> String {
    let (first, rest) = message.split_at(message.ceil_char_boundary(1));
    format!("{}{}.", first.to_uppercase(), rest.trim_end().trim_end_matches('.'))
}

/// The tone of a step such as `create`.
pub(super) fn tone_of(op: &str) -> &'static str {
    match op {
        "create" | "import" => "good",
        "update" | "drift" | "outputs" => "warn",
        "delete" | "gone" => "bad",
        op if op.contains("replace") => "bad",
        _ => "plain",
    }
}

fn full_name(name: &Option<proto::StackName>) -> String {
    name.as_ref().map(|stack| format!("{}/{}", stack.project, stack.name)).unwrap_or_default()
}

impl proto::Operation {
    pub(super) fn url(&self) -> String {
        format!("/operations/{}", self.id)
    }

    pub(super) fn stack_name(&self) -> String {
        full_name(&self.stack)
    }

    /// The kind whose work it does or previews.
    pub(super) fn action(&self) -> Kind {
        if self.kind() == Kind::Preview { self.previews() } else { self.kind() }
    }

    /// Such as `Up`, or `Destroy preview`.
    pub(super) fn noun(&self) -> String {
        let is_preview = self.kind() == Kind::Preview;
        let noun = match self.action() {
            Kind::Up if self.rollback_to > 0 => "Rollback",
            Kind::Up if !is_preview => "Up",
            Kind::Refresh => "Refresh",
            Kind::Destroy => "Destroy",
            Kind::Import => "Import",
            Kind::Recover => "Recovery",
            Kind::Drift => "Drift check",
            Kind::Direct => "Direct update",
            Kind::Up | Kind::Preview | Kind::Unspecified => return "Preview".into(),
        };
        if is_preview { format!("{noun} preview") } else { noun.into() }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.phase() == Phase::Finished
    }

    pub(super) fn badge(&self) -> Badge {
        match (self.verdict(), self.review()) {
            _ if self.phase() == Phase::Queued => badge("Queued", "plain"),
            _ if self.phase() == Phase::Running && self.cancel_requested => badge("Cancelling", "busy"),
            _ if self.phase() == Phase::Running => badge("Running", "busy"),
            (_, Review::Awaited) => badge("Awaits approval", "busy"),
            (_, Review::Approved) => badge("Approved", "good"),
            (_, Review::Rejected) => badge("Rejected", "bad"),
            (_, Review::Lapsed) => badge("Out of date", "plain"),
            (Verdict::Succeeded, _) if self.kind() == Kind::Drift && drift::count(self) > 0 => {
                badge("Found drift", "warn")
            }
            (Verdict::Succeeded, _) if self.kind() == Kind::Drift => badge("No drift", "good"),
            (Verdict::Succeeded, _) => badge("Succeeded", "good"),
            (Verdict::Stalled, _) => badge("Stalled", "bad"),
            (Verdict::Denied, _) if self.needs_confirmation => badge("Not confirmed", "warn"),
            (Verdict::Denied, _) => badge("Denied", "bad"),
            (Verdict::OverLimit, _) => badge("Over a limit", "bad"),
            (Verdict::Cancelled, _) => badge("Cancelled", "plain"),
            (Verdict::Interrupted, _) => badge("Interrupted", "bad"),
            (Verdict::ProgramError | Verdict::EngineError | Verdict::Unspecified, _) => badge("Failed", "bad"),
        }
    }

    /// Its counts of steps, with those that remove something first.
    pub(super) fn counts(&self) -> Vec<Badge> {
        let is_preview = self.kind() == Kind::Preview;
        let count = |(op, count): (&String, &u32)| {
            let words = match op.as_str() {
                "same" => "unchanged".into(),
                "drift" => "drifted".into(),
                "gone" => "gone".into(),
                op if is_preview => format!("to {op}"),
                "create" | "update" | "delete" | "replace" => format!("{op}d"),
                "import" | "refresh" | "discard" => format!("{op}ed"),
                op => op.into(),
            };
            badge(format!("{count} {words}"), tone_of(op))
        };
        let mut counts = Vec::from_iter(self.changes.iter().map(count));
        counts.sort_by_key(|count| ["bad", "warn", "good", "plain"].iter().position(|tone| *tone == count.tone));
        counts
    }

    /// The options that say which steps it takes, as they are typed.
    pub(super) fn typed_options(&self) -> Vec<String> {
        let options = self.options.clone().unwrap_or_default();
        let mut words = Vec::new();
        for (name, urns) in [("target", options.targets), ("exclude", options.excludes), ("replace", options.replaces)]
        {
            words.extend(urns.iter().map(|urn| format!("--{name} {urn}")));
        }
        for (switch, is_set) in [
            ("--target-dependents", options.target_dependents),
            ("--exclude-dependents", options.exclude_dependents),
            ("--refresh", options.refresh),
            ("--continue-on-error", options.continue_on_error),
        ] {
            if is_set {
                words.push(switch.into());
            }
        }
        words
    }

    pub(super) fn subject_line(&self) -> &str {
        self.note.lines().next().unwrap_or_default()
    }
}

impl proto::Stack {
    pub(super) fn full_name(&self) -> String {
        full_name(&self.name)
    }

    pub(super) fn url(&self) -> String {
        format!("/stacks/{}", self.full_name())
    }

    pub(super) fn badge(&self) -> Badge {
        match &self.last_change {
            _ if !self.interrupted_by.is_empty() => badge("Needs recovery", "bad"),
            Some(last) if last.verdict() != Verdict::Succeeded => last.badge(),
            _ if self.drift.as_ref().is_some_and(|drift| drift.resources > 0) => badge("Drifted", "warn"),
            _ if self.version == 0 => badge("Not deployed", "plain"),
            _ if self.resources == 0 => badge("Empty", "plain"),
            _ => badge("Healthy", "good"),
        }
    }
}

impl proto::Token {
    pub(super) fn name(&self) -> &str {
        if self.label.is_empty() { &self.id } else { &self.label }
    }

    /// A line for each set of rights, with its stacks.
    pub(super) fn reach(&self) -> Vec<String> {
        let names = |rights: Vec<proto::Right>| Vec::from_iter(rights.into_iter().map(to_proto::right_name)).join(", ");
        let line = |scope: &proto::Scope| format!("{} on {}", names(scope.rights().collect()), scope.stacks.join(", "));
        match self.scopes.as_slice() {
            _ if self.tenant.is_empty() => vec!["operator".into()],
            [] => vec![names(self.rights().collect())],
            scopes => scopes.iter().map(line).collect(),
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        !self.revoked && self.expires.is_some_and(|time| time.seconds * 1000 > wardian_service_store::now())
    }
}
