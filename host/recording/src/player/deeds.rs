//! Matches what a run does with what was recorded. A deed is found by what it is about, not by its turn, so that one
//! which is new or gone is named as that.

use std::collections::{HashMap, VecDeque};

use wardian_proto::Request;

use super::callbacks::Callbacks;
use super::messages::{Change, Protocol};
use crate::calls;
use crate::format::Deed;

pub struct Deeds {
    pub recorded: Vec<(u64, Deed)>,
    /// The number that each has in this run, once it is done.
    numbers: Vec<Option<u64>>,
    /// Every deed before this one is done.
    next: usize,
    host_call_error: HashMap<String, VecDeque<usize>>,
    protocol: Protocol,
    pub callbacks: Callbacks,
}

pub enum Mismatch {
    New,
    /// From the recorded deed with this index.
    Changed(usize, Change),
}

impl Deeds {
    pub fn new(recorded: Vec<(u64, Deed)>) -> Self {
        let mut host_call_error = HashMap::<_, VecDeque<_>>::new();
        for (index, (number, deed)) in recorded.iter().enumerate() {
            host_call_error.entry(subject(*number, deed)).or_default().push_back(index);
        }
        let (numbers, protocol, callbacks) = (vec![None; recorded.len()], Protocol::default(), Callbacks::default());
        Self { recorded, numbers, next: 0, host_call_error, protocol, callbacks }
    }

    /// The first recorded deed that is not done, if it is among the first `count`.
    pub fn first_undone(&self, count: usize) -> Option<usize> {
        Some(self.next).filter(|next| *next < count.min(self.recorded.len()))
    }

    pub fn number(&self, index: usize) -> Option<u64> {
        self.numbers[index]
    }

    /// Ticks off the first recorded deed that is the same as this one.
    pub fn tick(&mut self, number: u64, found: &Deed) -> Result<(), Mismatch> {
        let mut mismatch = Mismatch::New;
        let Some(candidates) = self.host_call_error.get_mut(&subject(number, found)) else { return Err(mismatch) };
        let position = candidates.iter().position(|&index| {
            let change = match (&self.recorded[index].1, found) {
                (recorded @ (Deed::Answer(_) | Deed::Error(_)), _) => {
                    self.callbacks.compare(number, recorded, found, &self.protocol)
                }
                (recorded, _) => compare(recorded, found, &self.protocol),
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

fn compare(recorded: &Deed, found: &Deed, protocol: &Protocol) -> Option<Change> {
    let first = |fields: &[(bool, &str)]| fields.iter().find(|(same, _)| !same).map(|(_, field)| Change::of(field));
    match (recorded, found) {
        (Deed::Request(old), Deed::Request(new)) if old.method == new.method => {
            protocol.compare(calls::message_of(&old.method)?, &old.message, &new.message)
        }
        (Deed::Http(old), Deed::Http(new)) => first(&[
            (old.method == new.method, "method"),
            (old.url == new.url, "url"),
            (old.headers == new.headers, "headers"),
            (old.body == new.body, "body"),
        ]),
        (Deed::Command(old), Deed::Command(new)) => {
            first(&[(old.program == new.program, "program"), (old.arguments == new.arguments, "arguments")])
        }
        (Deed::Timer(old), Deed::Timer(new)) => first(&[(old == new, "duration")]),
        _ => Some(Change::of("kind")),
    }
}

pub fn request(deed: &Deed) -> Option<Request> {
    let Deed::Request(request) = deed else { return None };
    calls::load_request(request)
}

/// What a deed is about, in a report's words. It has nothing in it that a stack's state would keep secret.
pub fn subject(number: u64, deed: &Deed) -> String {
    let resource = |name, kind| format!("resource `{name}` ({kind})");
    match deed {
        Deed::Request(stored) => match calls::load_request(stored) {
            Some(Request::Register(it)) => resource(it.name, it.r#type),
            Some(Request::Read(it)) => resource(it.name, it.r#type),
            Some(Request::Outputs(it)) => format!("the registration of the outputs of `{}`", it.urn),
            Some(Request::Exists(it)) => format!("the check for a `{}`", it.r#type),
            Some(Request::Invoke(it)) => format!("invoke `{}`", it.tok),
            Some(Request::Call(it)) => format!("method `{}`", it.tok),
            Some(Request::Package(it)) => format!("package `{}`", it.name),
            Some(Request::Hook(it)) => format!("hook `{}`", it.name),
            Some(Request::ErrorHook(it)) => format!("error hook `{}`", it.name),
            Some(Request::StackTransform(_)) => "a stack transform".into(),
            Some(Request::InvokeTransform(_)) => "an invoke transform".into(),
            Some(Request::Shutdown) => "the start of the delete phase".into(),
            _ => format!("the engine's call `{}`", stored.method),
        },
        Deed::Http(_) => "an HTTP request".into(),
        Deed::Command(_) => "a command".into(),
        Deed::Timer(_) => "a timer".into(),
        Deed::Answer(_) | Deed::Error(_) => format!("the answer to the engine's callback number {number}"),
    }
}
