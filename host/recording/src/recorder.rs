//! Notes what comes to a run and what it does, as its driver tells it.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use prost::Message;
use wardian_grants::{Authorizer, Denial, Grant, Permission};
use wardian_proto::Reply;
use wardian_run::contract::EntityId;
use wardian_run::host_call::{HostCallError, HostCallOutput};
use wardian_run::{Command, Death, Settings, Ticket};

use crate::format::{self, Entry, Event, MAGIC, VERSION};
use crate::{calls, convert};

/// Where a recording's plain bytes go.
pub trait Sink: Write + Send + 'static {
    fn close(self: Box<Self>) -> io::Result<()>;
}

/// Records one run. Clones share it, and the default records nothing.
///
/// It must hear of each input just before the run does. It never fails the run: see [`Recorder::outcome`].
#[derive(Clone, Default)]
pub struct Recorder(Option<Arc<Mutex<Writer>>>);

struct Writer {
    /// Gone once the recording has ended.
    sink: Option<Box<dyn Sink>>,
    name: String,
    room: u64,
    settings: Settings,
    step: u64,
    problem: Option<String>,
}

impl Recorder {
    /// Messages call the recording by `name`. It is cut where it would pass `max_size`.
    pub fn new(sink: impl Sink, name: String, max_size: u64) -> Self {
        let (sink, settings) = (Some(Box::new(sink) as _), Settings::default());
        Self(Some(Arc::new(Mutex::new(Writer { sink, name, room: max_size, settings, step: 0, problem: None }))))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Comes before all else.
    pub fn begin(&self, settings: &Settings, tape_version: u32) {
        let Some(mut writer) = self.writer() else { return };
        let header = convert::store_settings(settings.clone(), tape_version).encode_length_delimited_to_vec();
        writer.write(&[format!("{MAGIC}{VERSION}\n").into_bytes(), header].concat());
        writer.settings = settings.clone();
    }

    /// An authorizer that notes the verdicts of this one, which depend on the disk.
    pub fn watch(&self, authorizer: Arc<dyn Authorizer>) -> Arc<dyn Authorizer> {
        if self.is_on() { Arc::new(Watched { authorizer, recorder: self.clone() }) } else { authorizer }
    }

    pub fn turn_began(&self) {
        self.note(|| Event::TurnBegan(()));
    }

    /// The guest is asked for its tasks, outside any turn of the run's. This ends as a turn does.
    pub fn glance_began(&self) {
        self.note(|| Event::GlanceBegan(()));
    }

    /// The guest is about to reach its run.
    pub fn step(&self) {
        if let Some(mut writer) = self.writer() {
            writer.step += 1;
        }
    }

    pub fn turn_ended(&self, death: Option<&Death>) {
        let Some(mut writer) = self.writer() else { return };
        let stop = death.and_then(|death| convert::store_stop(death, &writer.settings));
        writer.add(stop.map_or(Event::TurnEnded(()), Event::TurnStopped));
        writer.step = 0;
    }

    /// The run's verdict ends the recording.
    pub fn commanded(&self, command: &Command) {
        let Some(mut writer) = self.writer() else { return };
        if let Command::Finish(verdict) = command {
            writer.end(Event::Ended(convert::store_verdict(verdict)));
        } else if let Some((number, deed)) = convert::store_command(command) {
            writer.add(Event::Sent(format::Sent { number, deed: Some(deed) }));
        }
    }

    pub fn engine_replied(&self, ticket: Ticket, reply: &Reply) {
        self.note(|| Event::Replied(calls::store_reply(ticket.0, reply)));
    }

    pub fn engine_called(&self, token: &str, request: &Bytes) {
        self.note(|| Event::Called(format::Call { token: token.into(), request: request.clone() }));
    }

    pub fn host_call_ended(&self, ticket: Ticket, result: &Result<HostCallOutput, HostCallError>) {
        let result = || Some(convert::store_result(result.clone()));
        self.note(|| Event::HostCallEnded(format::HostCallEnd { number: ticket.0, result: result() }));
    }

    pub fn timer_fired(&self, timer: EntityId) {
        self.note(|| Event::Fired(timer.0));
    }

    pub fn cancelled(&self) {
        self.note(|| Event::Cancelled(()));
    }

    pub fn ran_out_of_time(&self) {
        self.note(|| Event::OutOfTime(()));
    }

    pub fn wasi_answered(&self, call: &str, answer: Vec<u8>) {
        self.note(|| Event::Wasi(format::Wasi { call: call.into(), answer }));
    }

    /// What to tell the user once the run has ended: where the recording is, or else what it lacks.
    pub fn outcome(&self) -> Option<Result<String, String>> {
        let writer = self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        Some(writer.problem.clone().map_or_else(|| Ok(format!("the run is recorded in `{}`", writer.name)), Err))
    }

    fn note(&self, event: impl FnOnce() -> Event) {
        if let Some(mut writer) = self.writer() {
            writer.add(event());
        }
    }

    fn writer(&self) -> Option<MutexGuard<'_, Writer>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner)).filter(|writer| writer.sink.is_some())
    }
}

impl Writer {
    fn add(&mut self, event: Event) {
        let entry = Entry { step: self.step, event: Some(event) };
        if entry.encoded_len() as u64 <= self.room {
            return self.write(&entry.encode_length_delimited_to_vec());
        }
        let cure = "raise the runtime option `record.max-size` to have all of it";
        self.problem = Some(format!("the recording `{}` is full, and holds only the run's start; {cure}", self.name));
        self.end(Event::Cut(()));
    }

    fn end(&mut self, event: Event) {
        self.write(&Entry { step: self.step, event: Some(event) }.encode_length_delimited_to_vec());
        if let Some(Err(error)) = self.sink.take().map(|sink| sink.close()) {
            self.give_up(&error);
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        self.room = self.room.saturating_sub(bytes.len() as u64);
        if let Some(Err(error)) = self.sink.as_mut().map(|sink| sink.write_all(bytes)) {
            self.give_up(&error);
        }
    }

    fn give_up(&mut self, error: &io::Error) {
        self.sink = None;
        self.problem = Some(format!("the recording `{}` could not be written ({error}), and is of no use", self.name));
    }
}

/// A run that is dropped still leaves a recording that opens.
impl Drop for Writer {
    fn drop(&mut self) {
        self.end(Event::Cut(()));
    }
}

struct Watched {
    authorizer: Arc<dyn Authorizer>,
    recorder: Recorder,
}

impl Authorizer for Watched {
    fn check(&self, ask: &Permission) -> Result<(), Denial> {
        let verdict = self.authorizer.check(ask);
        self.recorder.note(|| {
            let (kind, subject) = convert::store_ask(ask);
            Event::Checked(format::Check { kind, subject, denial: verdict.clone().err().map(convert::store_denial) })
        });
        verdict
    }

    fn probed(&self, grant: Grant, entry: &str) {
        self.authorizer.probed(grant, entry);
    }
}
