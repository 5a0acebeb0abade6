//! Matches the calls that a run makes with the recorded calls.
//!
//! A call is matched by its subject and not by its position, so that a new or a missing call is reported as such.

use std::collections::{HashMap, VecDeque};

use wardian_proto::Request;

use super::callbacks::Callbacks;
use super::messages::{Change, Descriptors};
use crate::engine_calls;
use crate::format::RecordedCall;

pub struct CallMatcher {
    pub recorded: Vec<(u64, RecordedCall)>,
    /// The number that each recorded call has in this run, once it is matched.
    numbers: Vec<Option<u64>>,
    /// Every recorded call before this index is matched.
    next: usize,
    /// The indices of the recorded calls that are not matched yet, by their subjects.
    unmatched: HashMap<String, VecDeque<usize>>,
    descriptors: Descriptors,
    pub callbacks: Callbacks,
}

pub enum Mismatch {
    /// No recorded call that is still unmatched has the same subject.
    New,
    /// The call differs from the recorded call with this index.
    Changed(usize, Change),
}

impl CallMatcher {
    pub fn new(recorded: Vec<(u64, RecordedCall)>) -> Self {
        let mut unmatched = HashMap::<_, VecDeque<_>>::new();
        for (index, (number, call)) in recorded.iter().enumerate() {
            unmatched.entry(subject(*number, call)).or_default().push_back(index);
        }
        let numbers = vec![None; recorded.len()];
        Self {
            recorded,
            numbers,
            next: 0,
            unmatched,
            descriptors: Descriptors::default(),
            callbacks: Callbacks::default(),
        }
    }

    /// The index of the first recorded call that is not matched, if it is among the first `count`.
    pub fn first_unmatched(&self, count: usize) -> Option<usize> {
        if self.next < count.min(self.recorded.len()) { Some(self.next) } else { None }
    }

    pub fn number(&self, index: usize) -> Option<u64> {
        self.numbers[index]
    }

    /// Marks the first unmatched recorded call that equals `found` as matched.
    pub fn match_call(&mut self, number: u64, found: &RecordedCall) -> Result<(), Mismatch> {
        let mut mismatch = Mismatch::New;
        let Some(candidates) = self.unmatched.get_mut(&subject(number, found)) else { return Err(mismatch) };
        let position = candidates.iter().position(|&index| {
            let change = match (&self.recorded[index].1, found) {
                (recorded @ (RecordedCall::Answer(_) | RecordedCall::Error(_)), _) => {
                    self.callbacks.compare(number, recorded, found, &self.descriptors)
                }
                (recorded, _) => compare(recorded, found, &self.descriptors),
            };
            let Some(change) = change else { return true };
            if matches!(mismatch, Mismatch::New) {
                mismatch = Mismatch::Changed(index, change);
            }
            false
        });
        let index = position.and_then(|position| candidates.remove(position)).ok_or(mismatch)?;
        if let (Some(recorded), Some(found)) = (request(&self.recorded[index].1), request(found)) {
            self.callbacks.pair(&recorded, &found);
        }
        self.numbers[index] = Some(number);
        self.next += self.numbers[self.next..].iter().take_while(|number| number.is_some()).count();
        Ok(())
    }
}

fn compare(recorded: &RecordedCall, found: &RecordedCall, descriptors: &Descriptors) -> Option<Change> {
    let first_change = |fields: &[(bool, &str)]| {
        let (_, field) = fields.iter().find(|(is_same, _)| !is_same)?;
        Some(Change::of(field))
    };
    match (recorded, found) {
        (RecordedCall::Request(old), RecordedCall::Request(new)) if old.method == new.method => {
            descriptors.compare(engine_calls::message_of(&old.method)?, &old.message, &new.message)
        }
        (RecordedCall::Http(old), RecordedCall::Http(new)) => first_change(&[
            (old.method == new.method, "method"),
            (old.url == new.url, "url"),
            (old.headers == new.headers, "headers"),
            (old.body == new.body, "body"),
            (old.stops_at_redirects == new.stops_at_redirects, "redirect"),
        ]),
        (RecordedCall::Process(old), RecordedCall::Process(new)) => first_change(&[
            (old.program == new.program, "program"),
            (old.arguments == new.arguments, "arguments"),
            (old.directory == new.directory, "directory"),
            (old.environment == new.environment && old.inherit == new.inherit, "environment"),
            (old.stdin == new.stdin, "stdin"),
            (old.timeout == new.timeout, "timeout"),
        ]),
        (RecordedCall::Command(old), RecordedCall::Command(new)) => {
            first_change(&[(old.program == new.program, "program"), (old.arguments == new.arguments, "arguments")])
        }
        (RecordedCall::Zip(old), RecordedCall::Zip(new)) => first_change(&[(old == new, "folder")]),
        (RecordedCall::Timer(old), RecordedCall::Timer(new)) => first_change(&[(old == new, "duration")]),
        _ => Some(Change::of("kind")),
    }
}

pub fn request(call: &RecordedCall) -> Option<Request> {
    let RecordedCall::Request(request) = call else { return None };
    engine_calls::load_request(request)
}

/// What a call is about, in a report's words. It has nothing in it that a stack's state would keep secret.
pub fn subject(number: u64, call: &RecordedCall) -> String {
    let resource = |name, kind| format!("resource `{name}` ({kind})");
    match call {
        RecordedCall::Request(stored) => match engine_calls::load_request(stored) {
            Some(Request::Register(request)) => resource(request.name, request.r#type),
            Some(Request::Read(request)) => resource(request.name, request.r#type),
            Some(Request::Outputs(request)) => format!("the registration of the outputs of `{}`", request.urn),
            Some(Request::Exists(request)) => format!("the check for a `{}`", request.r#type),
            Some(Request::Invoke(request)) => format!("invoke `{}`", request.tok),
            Some(Request::Call(request)) => format!("method `{}`", request.tok),
            Some(Request::Package(request)) => format!("package `{}`", request.name),
            Some(Request::Hook(request)) => format!("hook `{}`", request.name),
            Some(Request::ErrorHook(request)) => format!("error hook `{}`", request.name),
            Some(Request::StackTransform(_)) => "a stack transform".into(),
            Some(Request::InvokeTransform(_)) => "an invoke transform".into(),
            Some(Request::Shutdown) => "the start of the delete phase".into(),
            _ => format!("the engine's call `{}`", stored.method),
        },
        RecordedCall::Http(_) => "an HTTP request".into(),
        RecordedCall::Command(_) | RecordedCall::Process(_) => "a command".into(),
        RecordedCall::Zip(_) => "a zip file".into(),
        RecordedCall::Timer(_) => "a timer".into(),
        RecordedCall::Answer(_) | RecordedCall::Error(_) => {
            format!("the answer to the engine's callback number {number}")
        }
    }
}
