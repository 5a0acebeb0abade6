//! Puts a difference into a report.

use wardian_proto::{Request, Response, UrnTable};
use wardian_report::{Code, Report, clip};
use wardian_run::contract::{EntityId, Site};
use wardian_run::{Run, Ticket};

use super::Player;
use super::deeds::{self, Mismatch};
use super::messages::Change;
use super::values::Side;
use crate::format::{Deed, End};
use crate::recording::Input;

const LONGEST_TEXT: usize = 100;

fn report(title: impl Into<String>) -> Report {
    Report::error(Code::Diverged, title, "replay the program as it was when it was recorded, or record again")
}

impl Player {
    /// For a deed that the recording lacks, or has in another form.
    pub(super) fn mismatch(&self, number: u64, found: &Deed, mismatch: Mismatch, run: &Run) -> Report {
        let output = match &mismatch {
            Mismatch::Changed(_, Change { field, value: Some(value) }) if field == "outputs" => {
                value.property.as_deref()
            }
            _ => None,
        };
        let (subject, site) = self.locate(number, found, run);
        let site = self.entity(number, found, output, run).and_then(|id| run.describe(id)).map(|it| it.1).or(site);
        let (report, label) = match mismatch {
            Mismatch::New => {
                let next = self.deeds.first_undone(usize::MAX).map(|index| self.recorded_subject(index, run));
                let report = report(format!("{subject} is not in the recording"));
                (next.iter().fold(report, |it, next| it.note(format!("the recording has {next} next"))), "this is new")
            }
            Mismatch::Changed(index, change) => (self.changed(&subject, index, change, run), "this has changed"),
        };
        site.filter(|site| site.line > 0).iter().fold(report, |report, site| report.label(site, label))
    }

    fn changed(&self, subject: &str, index: usize, Change { field, value }: Change, run: &Run) -> Report {
        let part = match (field.as_str(), value.as_ref().filter(|value| !value.path.is_empty())) {
            ("object" | "properties" | "args", Some(value)) => format!("input `{}`", value.path),
            ("outputs", Some(value)) => format!("output `{}`", value.path),
            _ => format!("its `{field}`"),
        };
        let report = report(format!("the recording has {subject} with another value for {part}"));
        let Some(value) = value.map(|value| *value) else { return report };
        let Some(sides) = value.sides.filter(|_| !value.property.is_some_and(|it| self.becomes_secret(index, &it)))
        else {
            return report.note("it is secret, so neither value is shown");
        };
        // A secret that has been clipped or escaped would no longer be masked.
        let [recorded, found] = sides.map(|side| match side {
            Side::Text(text) => format!("{:?}", clip(&run.mask(&text), LONGEST_TEXT)),
            Side::Description(text) => text,
        });
        report.note(format!("recorded: {recorded}")).note(format!("     now: {found}"))
    }

    /// Whether an input that was sent plain is secret as an output.
    fn becomes_secret(&self, deed: usize, property: &str) -> bool {
        let listed = match deeds::request(&self.deeds.recorded[deed].1) {
            Some(Request::Register(request)) => request.additional_secret_outputs,
            Some(Request::Read(request)) => request.additional_secret_outputs,
            _ => Vec::new(),
        };
        let outputs = self.script.iter().find_map(|line| match &line.input {
            Input::Replied(index, reply) if *index == deed => match &**reply {
                Ok(Response::Register(response)) => response.object.as_ref(),
                Ok(Response::Read(response)) => response.properties.as_ref(),
                Ok(Response::Invoke(response)) => response.r#return.as_ref(),
                Ok(Response::Call(response)) => response.r#return.as_ref(),
                _ => None,
            },
            _ => None,
        });
        let output = outputs.and_then(|it| it.decode_fields(|key| key == property, &mut UrnTable::default()).ok());
        listed.iter().any(|name| name == property) || output.is_some_and(|output| output.view().contains_secret())
    }

    /// For a recorded deed that the program does not come to.
    pub(super) fn missing(&self, index: usize, run: &Run) -> Report {
        let report =
            report(format!("the recording has {}, and the program does not", self.recorded_subject(index, run)));
        let position = match deeds::request(&self.deeds.recorded[index].1) {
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
        match &self.deeds.recorded[index] {
            (number, deed @ (Deed::Answer(_) | Deed::Error(_))) => self.locate(*number, deed, run).0,
            (number, deed) => deeds::subject(*number, deed),
        }
    }

    /// What a deed of this run is about, and the line that it comes from.
    fn locate(&self, number: u64, deed: &Deed, run: &Run) -> (String, Option<Site>) {
        let Some((name, site)) = self.entity(number, deed, None, run).and_then(|entity| run.describe(entity)) else {
            return (deeds::subject(number, deed), None);
        };
        let name = match (deed, self.deeds.callbacks.invocation(number)) {
            (Deed::Answer(_) | Deed::Error(_), Some(call)) => format!("the answer of {name} for {}", call.subject),
            _ => name,
        };
        (name, Some(site))
    }

    fn entity(&self, number: u64, deed: &Deed, output: Option<&str>, run: &Run) -> Option<EntityId> {
        match deed {
            Deed::Request(_) | Deed::Http(_) | Deed::Command(_) => run.entity_of(Ticket(number), output),
            Deed::Timer(_) => number.try_into().ok().map(EntityId),
            Deed::Answer(_) | Deed::Error(_) => self.deeds.callbacks.invocation(number)?.callback,
        }
    }
}

/// For WASI's calls, of which at least one is there.
pub fn other_call(recorded: Option<&str>, found: Option<&str>) -> Report {
    let say = |call: Option<&str>| call.map_or("nothing more".into(), without_digests);
    let title = "the program uses the clock, randomness or files in another way than in the recording";
    report(title).note(format!("recorded: {}", say(recorded))).note(format!("     now: {}", say(found)))
}

/// What a program writes may be secret, and short enough to be guessed from its digest.
fn without_digests(call: &str) -> String {
    let is_digest = |word: &str| word.len() >= 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    call.split(' ').map(|word| if is_digest(word) { "..." } else { word }).collect::<Vec<_>>().join(" ")
}

pub fn other_ending(recorded: &End, found: Option<&End>) -> Report {
    let say = |end: &End| match end.succeeded {
        true => "a success".into(),
        false => format!("a failure, with `{}`", end.errors.join("`, `")),
    };
    let report =
        report("the run ends in another way than in the recording").note(format!("recorded: {}", say(recorded)));
    report.note(format!("     now: {}", found.map_or("it goes on".into(), say)))
}
