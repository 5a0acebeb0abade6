//! A recording, read and checked.

use std::collections::{HashMap, VecDeque};

use bytes::{Buf, Bytes};
use prost::Message;
use wardian_grants::Denial;
use wardian_proto::Reply;
use wardian_run::host_call::{HostCallError, HostCallOutput};
use wardian_run::{Death, Settings};

use crate::format::{self, Deed, Entry, Event, Header, MAGIC, VERSION};
use crate::{calls, convert};

/// Why a recording cannot be read. Each reads after the file's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("it is not a recording; give a file that the runtime option `record` has made")]
    Foreign,
    #[error("it is cut short or damaged; copy it again, or record again if its run was killed")]
    Damaged,
    #[error("a later release of Wardian has recorded it, in a form that this one cannot read; upgrade Wardian")]
    Newer,
}

pub struct Recording {
    pub(crate) header: Header,
    /// What came to the run, in order.
    pub(crate) script: VecDeque<Line>,
    /// What the run did, in order, each with its number.
    pub(crate) deeds: Vec<(u64, Deed)>,
    pub(crate) checks: HashMap<(String, String), VecDeque<Option<Denial>>>,
    pub(crate) tape: VecDeque<format::Wasi>,
}

pub(crate) struct Line {
    pub step: u64,
    /// How many deeds came before it.
    pub after: usize,
    pub input: Input,
}

/// A number here is the index of a deed.
pub(crate) enum Input {
    TurnBegan,
    GlanceBegan,
    TurnEnded,
    TurnStopped(Death),
    Replied(usize, Box<Reply>),
    HostCallEnded(usize, Result<HostCallOutput, HostCallError>),
    Called(format::Call),
    Fired(usize),
    Cancelled,
    OutOfTime,
    Ended(format::End),
    Cut,
}

impl Recording {
    /// Reads a recording that has been decrypted.
    pub fn parse(mut bytes: Bytes) -> Result<Self, ParseError> {
        let rest = bytes.strip_prefix(MAGIC.as_bytes()).ok_or(ParseError::Foreign)?;
        let digits = rest.iter().position(|byte| *byte == b'\n').ok_or(ParseError::Damaged)?;
        match str::from_utf8(&rest[..digits]).ok().and_then(|version| version.parse::<u32>().ok()) {
            Some(1..=VERSION) => bytes.advance(MAGIC.len() + digits + 1),
            Some(0) | None => return Err(ParseError::Damaged),
            Some(_) => return Err(ParseError::Newer),
        }
        let header = Header::decode_length_delimited(&mut bytes).map_err(|_| ParseError::Damaged)?;
        let (script, deeds, checks, tape) = Default::default();
        let mut reader = Reader { recording: Self { header, script, deeds, checks, tape }, open: HashMap::new() };
        while !reader.recording.has_ended() {
            let entry = Entry::decode_length_delimited(&mut bytes);
            entry.ok().and_then(|entry| reader.add(entry)).ok_or(ParseError::Damaged)?;
        }
        if bytes.is_empty() { Ok(reader.recording) } else { Err(ParseError::Damaged) }
    }

    /// What the run was started with.
    pub fn settings(&self) -> Settings {
        convert::load_settings(&self.header)
    }

    /// The version of the sandbox's part.
    pub fn tape_version(&self) -> u32 {
        self.header.tape_version
    }

    fn has_ended(&self) -> bool {
        self.script.back().is_some_and(|line| matches!(line.input, Input::Ended(_) | Input::Cut))
    }
}

struct Reader {
    recording: Recording,
    /// The deeds that nothing has come of yet.
    open: HashMap<Awaited, usize>,
}

#[derive(PartialEq, Eq, Hash)]
enum Awaited {
    Reply(u64),
    HostCall(u64),
    Timer(u64),
}

impl Reader {
    fn add(&mut self, Entry { step, event }: Entry) -> Option<()> {
        let Recording { script, deeds, checks, tape, .. } = &mut self.recording;
        let input = match event? {
            Event::Sent(format::Sent { number, deed }) => {
                let deed = deed?;
                let awaited = match &deed {
                    Deed::Request(request) => calls::load_request(request).and(Some(Some(Awaited::Reply(number))))?,
                    Deed::Http(_) | Deed::Command(_) => Some(Awaited::HostCall(number)),
                    Deed::Timer(_) => Some(Awaited::Timer(number)),
                    Deed::Answer(_) | Deed::Error(_) => None,
                };
                self.open.extend(awaited.map(|awaited| (awaited, deeds.len())));
                deeds.push((number, deed));
                return Some(());
            }
            Event::Checked(format::Check { kind, subject, denial }) => {
                let denial = denial.map_or(Some(None), |denial| convert::load_denial(denial).map(Some))?;
                checks.entry((kind, subject)).or_default().push_back(denial);
                return Some(());
            }
            Event::Wasi(call) => {
                tape.push_back(call);
                return Some(());
            }
            Event::Replied(reply) => {
                let deed = self.open.remove(&Awaited::Reply(reply.number))?;
                let Deed::Request(request) = &deeds[deed].1 else { return None };
                Input::Replied(deed, Box::new(calls::load_reply(&request.method, reply)?))
            }
            Event::HostCallEnded(end) => Input::HostCallEnded(
                self.open.remove(&Awaited::HostCall(end.number))?,
                convert::load_result(end.result?)?,
            ),
            Event::Fired(timer) => Input::Fired(self.open.remove(&Awaited::Timer(timer.into()))?),
            Event::TurnBegan(()) => Input::TurnBegan,
            Event::GlanceBegan(()) => Input::GlanceBegan,
            Event::TurnEnded(()) => Input::TurnEnded,
            Event::TurnStopped(stop) => Input::TurnStopped(convert::load_stop(stop)),
            Event::Called(call) => Input::Called(call),
            Event::Cancelled(()) => Input::Cancelled,
            Event::OutOfTime(()) => Input::OutOfTime,
            Event::Ended(end) => Input::Ended(end),
            Event::Cut(()) => Input::Cut,
        };
        script.push_back(Line { step, after: deeds.len(), input });
        Some(())
    }
}
