//! Puts a difference into a report.

use wardian_proto::{Request, Response, UrnTable};
use wardian_report::{Code, Report, clip};
use wardian_run::contract::{EntityId, Site};
use wardian_run::{Run, Ticket};

use super::Player;
use super::matcher::{self, Mismatch};
use super::messages::Change;
use super::values::ShownValue;
use crate::format::{RecordedCall, RunEnd};
use crate::recording::Input;

const MAX_SHOWN_TEXT: usize = 100;

fn report(title: impl Into<String>) -> Report {
    Report::error(Code::Diverged, title, "replay the program as it was when it was recorded, or record again")
}

impl Player {
    /// The report for a call that the recording lacks, or has in another form.
    pub(super) fn mismatch(&self, number: u64, found: &RecordedCall, mismatch: Mismatch, run: &Run) -> Report {
        let output = match &mismatch {
            Mismatch::Changed(_, Change { field, value: Some(value) }) if field == "outputs" => {
                value.property.as_deref()
            }
            _ => None,
        };
        let (subject, site) = self.locate(number, found, run);
        let described = self.entity(number, found, output, run).and_then(|entity| run.describe(entity));
        let site = described.map(|(_, site)| site).or(site);
        let (report, label) = match mismatch {
            Mismatch::New => (self.added(&subject, run), "this is new"),
            Mismatch::Changed(index, change) => (self.changed(&subject, index, change, run), "this has changed"),
        };
        match site {
            Some(site) if site.line > 0 => report.label(&site, label),
            _ => report,
        }
    }

    fn added(&self, subject: &str, run: &Run) -> Report {
        let report = report(format!("{subject} is not in the recording"));
        let Some(index) = self.matcher.first_unmatched(usize::MAX) else { return report };
        let next = self.recorded_subject(index, run);
        report.note(format!("the recording has {next} next"))
    }

    fn changed(&self, subject: &str, index: usize, Change { field, value }: Change, run: &Run) -> Report {
        let part = match (field.as_str(), value.as_ref().filter(|value| !value.path.is_empty())) {
            ("object" | "properties" | "args", Some(value)) => format!("input `{}`", value.path),
            ("outputs", Some(value)) => format!("output `{}`", value.path),
            _ => format!("its `{field}`"),
        };
        let report = report(format!("the recording has {subject} with another value for {part}"));
        let Some(value) = value.map(|value| *value) else { return report };
        let sides = match (value.sides, value.property) {
            (Some(_), Some(property)) if self.becomes_secret(index, &property) => None,
            (sides, _) => sides,
        };
        let Some(sides) = sides else { return report.note("it is secret, so neither value is shown") };
        // A secret that has been clipped or escaped would no longer be masked.
        let [recorded, found] = sides.map(|side| match side {
            ShownValue::Text(text) => format!("{:?}", clip(&run.mask(&text), MAX_SHOWN_TEXT)),
            ShownValue::Description(text) => text,
        });
        report.note(format!("recorded: {recorded}")).note(format!("     now: {found}"))
    }

    /// Whether an input that was sent plain is secret as an output.
    fn becomes_secret(&self, index: usize, property: &str) -> bool {
        let listed = match matcher::request(&self.matcher.recorded[index].1) {
            Some(Request::Register(request)) => request.additional_secret_outputs,
            Some(Request::Read(request)) => request.additional_secret_outputs,
            _ => Vec::new(),
        };
        let outputs = self.inputs.iter().find_map(|timed| match &timed.input {
            Input::Replied(replied_to, reply) if *replied_to == index => match &**reply {
                Ok(Response::Register(response)) => response.object.as_ref(),
                Ok(Response::Read(response)) => response.properties.as_ref(),
                Ok(Response::Invoke(response)) => response.r#return.as_ref(),
                Ok(Response::Call(response)) => response.r#return.as_ref(),
                _ => None,
            },
            _ => None,
        });
        let output =
            outputs.and_then(|outputs| outputs.decode_fields(|key| key == property, &mut UrnTable::default()).ok());
        listed.iter().any(|name| name == property) || output.is_some_and(|output| output.view().contains_secret())
    }

    /// The report for a recorded call that the program does not make.
    pub(super) fn missing(&self, index: usize, run: &Run) -> Report {
        let subject = self.recorded_subject(index, run);
        let report = report(format!("the recording has {subject}, and the program does not"));
        let position = match matcher::request(&self.matcher.recorded[index].1) {
            Some(Request::Register(request)) => request.source_position,
            Some(Request::Read(request)) => request.source_position,
            Some(Request::Invoke(request)) => request.source_position,
            Some(Request::Call(request)) => request.source_position,
            _ => None,
        };
        let Some(position) = position else { return report };
        let root = run.settings().source_uri.as_deref().unwrap_or_default();
        let file = position.uri.strip_prefix(root).unwrap_or(&position.uri);
        report.note(format!("it was declared at {file}:{}:{}", position.line, position.column))
    }

    fn recorded_subject(&self, index: usize, run: &Run) -> String {
        match &self.matcher.recorded[index] {
            (number, call @ (RecordedCall::Answer(_) | RecordedCall::Error(_))) => self.locate(*number, call, run).0,
            (number, call) => matcher::subject(*number, call),
        }
    }

    /// What a call of this run is about, and the line that it comes from.
    fn locate(&self, number: u64, call: &RecordedCall, run: &Run) -> (String, Option<Site>) {
        let Some((name, site)) = self.entity(number, call, None, run).and_then(|entity| run.describe(entity)) else {
            return (matcher::subject(number, call), None);
        };
        let name = match (call, self.matcher.callbacks.invocation(number)) {
            (RecordedCall::Answer(_) | RecordedCall::Error(_), Some(invocation)) => {
                format!("the answer of {name} for {}", invocation.subject)
            }
            _ => name,
        };
        (name, Some(site))
    }

    fn entity(&self, number: u64, call: &RecordedCall, output: Option<&str>, run: &Run) -> Option<EntityId> {
        match call {
            RecordedCall::Request(_)
            | RecordedCall::Http(_)
            | RecordedCall::Command(_)
            | RecordedCall::Process(_)
            | RecordedCall::Zip(_) => run.entity_of(Ticket(number), output),
            RecordedCall::Timer(_) => number.try_into().ok().map(EntityId),
            RecordedCall::Answer(_) | RecordedCall::Error(_) => self.matcher.callbacks.invocation(number)?.callback,
        }
    }
}

/// The report for a WASI call that differs. At least one of `recorded` and `found` is `Some`.
pub fn wasi_call_differs(recorded: Option<&str>, found: Option<&str>) -> Report {
    let describe = |call: Option<&str>| call.map_or("nothing more".into(), without_digests);
    let title = "the program uses the clock, randomness or files in another way than in the recording";
    report(title).note(format!("recorded: {}", describe(recorded))).note(format!("     now: {}", describe(found)))
}

/// What a program writes may be secret, and short enough to be guessed from its digest.
fn without_digests(call: &str) -> String {
    let is_digest = |word: &str| word.len() >= 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    call.split(' ').map(|word| if is_digest(word) { "..." } else { word }).collect::<Vec<_>>().join(" ")
}

pub fn end_differs(recorded: &RunEnd, found: Option<&RunEnd>) -> Report {
    let describe = |end: &RunEnd| {
        if end.succeeded { "a success".into() } else { format!("a failure, with `{}`", end.errors.join("`, `")) }
    };
    let report =
        report("the run ends in another way than in the recording").note(format!("recorded: {}", describe(recorded)));
    report.note(format!("     now: {}", found.map_or("it goes on".into(), describe)))
}
