//! A recording, read and checked.

use std::collections::{HashMap, VecDeque};

use bytes::{Buf, Bytes};
use prost::Message;
use wardian_grants::Denial;
use wardian_proto::Reply;
use wardian_run::host_call::{HostCallError, HostCallOutput};
use wardian_run::{Death, Settings};

use crate::format::{self, Event, EventEntry, Header, MAGIC, RecordedCall, VERSION};
use crate::{convert, engine_calls};

/// Why a recording cannot be read. Each message is worded to follow the file's name.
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
    pub(crate) inputs: VecDeque<TimedInput>,
    /// The calls that the run made, in order, each with its number.
    pub(crate) calls: Vec<(u64, RecordedCall)>,
    pub(crate) checks: HashMap<(String, String), VecDeque<Option<Denial>>>,
    pub(crate) tape: VecDeque<format::WasiCall>,
}

/// An input, and the moment at which it came.
pub(crate) struct TimedInput {
    /// How many times the guest's imports had accessed the run in the turn that was under way.
    pub import_count: u64,
    /// How many calls the run had made.
    pub calls_before: usize,
    pub input: Input,
}

/// Each `usize` here is an index into [`Recording::calls`].
pub(crate) enum Input {
    TurnBegan,
    LiveInspectBegan,
    TurnEnded,
    TurnStopped(Death),
    Replied(usize, Box<Reply>),
    HostCallEnded(usize, Result<HostCallOutput, HostCallError>),
    Called(format::CallbackCall),
    Fired(usize),
    Cancelled,
    OutOfTime,
    Ended(format::RunEnd),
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
        let recording =
            Self { header, inputs: VecDeque::new(), calls: Vec::new(), checks: HashMap::new(), tape: VecDeque::new() };
        let mut reader = Reader { recording, outstanding: HashMap::new() };
        while !reader.recording.has_ended() {
            let entry = EventEntry::decode_length_delimited(&mut bytes).map_err(|_| ParseError::Damaged)?;
            reader.add(entry).ok_or(ParseError::Damaged)?;
        }
        if bytes.is_empty() { Ok(reader.recording) } else { Err(ParseError::Damaged) }
    }

    /// What the run was started with.
    pub fn settings(&self) -> Settings {
        convert::load_settings(&self.header)
    }

    /// The version of the recorded WASI calls, which the sandbox defines.
    pub fn tape_version(&self) -> u32 {
        self.header.tape_version
    }

    fn has_ended(&self) -> bool {
        self.inputs.back().is_some_and(|timed| matches!(timed.input, Input::Ended(_) | Input::Cut))
    }
}

struct Reader {
    recording: Recording,
    /// The index of each call that still awaits its reply, its result or its timer.
    outstanding: HashMap<Awaited, usize>,
}

#[derive(PartialEq, Eq, Hash)]
enum Awaited {
    Reply(u64),
    HostCall(u64),
    Timer(u64),
}

impl Reader {
    /// `None` if the entry is damaged, or does not fit those before it.
    fn add(&mut self, EventEntry { import_count, event }: EventEntry) -> Option<()> {
        let Recording { inputs, calls, checks, tape, .. } = &mut self.recording;
        let input = match event? {
            Event::Sent(format::Sent { number, call }) => {
                let call = call?;
                let awaited = match &call {
                    RecordedCall::Request(request) => {
                        // A request that does not decode is damage.
                        engine_calls::load_request(request)?;
                        Some(Awaited::Reply(number))
                    }
                    RecordedCall::Http(_)
                    | RecordedCall::Command(_)
                    | RecordedCall::Process(_)
                    | RecordedCall::Zip(_) => Some(Awaited::HostCall(number)),
                    RecordedCall::Timer(_) => Some(Awaited::Timer(number)),
                    RecordedCall::Answer(_) | RecordedCall::Error(_) => None,
                };
                if let Some(awaited) = awaited {
                    self.outstanding.insert(awaited, calls.len());
                }
                calls.push((number, call));
                return Some(());
            }
            Event::Checked(format::PermissionCheck { kind, subject, denial }) => {
                let denial = match denial {
                    Some(denial) => Some(convert::load_denial(denial)?),
                    None => None,
                };
                checks.entry((kind, subject)).or_default().push_back(denial);
                return Some(());
            }
            Event::Wasi(call) => {
                tape.push_back(call);
                return Some(());
            }
            Event::Replied(reply) => {
                let index = self.outstanding.remove(&Awaited::Reply(reply.number))?;
                let RecordedCall::Request(request) = &calls[index].1 else { return None };
                Input::Replied(index, Box::new(engine_calls::load_reply(&request.method, reply)?))
            }
            Event::HostCallEnded(end) => {
                let index = self.outstanding.remove(&Awaited::HostCall(end.number))?;
                Input::HostCallEnded(index, convert::load_result(end.result?)?)
            }
            Event::Fired(timer) => Input::Fired(self.outstanding.remove(&Awaited::Timer(timer.into()))?),
            Event::TurnBegan(()) => Input::TurnBegan,
            Event::LiveInspectBegan(()) => Input::LiveInspectBegan,
            Event::TurnEnded(()) => Input::TurnEnded,
            Event::TurnStopped(stop) => Input::TurnStopped(convert::load_stop(stop)),
            Event::Called(call) => Input::Called(call),
            Event::Cancelled(()) => Input::Cancelled,
            Event::OutOfTime(()) => Input::OutOfTime,
            Event::Ended(end) => Input::Ended(end),
            Event::Cut(()) => Input::Cut,
        };
        inputs.push_back(TimedInput { import_count, calls_before: calls.len(), input });
        Some(())
    }
}
