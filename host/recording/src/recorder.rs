//! Records a run's inputs and its calls, as the run's driver reports them.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use prost::Message;
use wardian_grants::{Authorizer, Denial, Grant, Permission};
use wardian_proto::Reply;
use wardian_run::contract::EntityId;
use wardian_run::host_call::{HostCallError, HostCallOutput};
use wardian_run::{Command, Death, Settings, Ticket};

use crate::format::{self, Event, EventEntry, MAGIC, VERSION};
use crate::{convert, engine_calls};

/// Where a recording's plain bytes go.
pub trait Sink: Write + Send + 'static {
    fn close(self: Box<Self>) -> io::Result<()>;
}

/// Records one run. Clones share it, and the default records nothing.
///
/// It must be told of each input just before the run is. It never fails the run: see [`Recorder::outcome`].
#[derive(Clone, Default)]
pub struct Recorder(Option<Arc<Mutex<Writer>>>);

struct Writer {
    /// `None` once the recording has ended.
    sink: Option<Box<dyn Sink>>,
    name: String,
    bytes_left: u64,
    settings: Settings,
    /// How many times the guest's imports have accessed the run in this turn.
    import_count: u64,
    problem: Option<String>,
}

impl Recorder {
    /// Messages call the recording by `name`. It is cut where it would exceed `max_size`.
    pub fn new(sink: impl Sink, name: String, max_size: u64) -> Self {
        let writer = Writer {
            sink: Some(Box::new(sink)),
            name,
            bytes_left: max_size,
            settings: Settings::default(),
            import_count: 0,
            problem: None,
        };
        Self(Some(Arc::new(Mutex::new(writer))))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Writes the header. Call it before anything is recorded.
    pub fn begin(&self, settings: &Settings, tape_version: u32) {
        let Some(mut writer) = self.writer() else { return };
        let header = convert::store_settings(settings.clone(), tape_version).encode_length_delimited_to_vec();
        writer.write(&[format!("{MAGIC}{VERSION}\n").into_bytes(), header].concat());
        writer.settings = settings.clone();
    }

    /// Wraps `authorizer` so that its decisions are recorded, since they depend on the disk.
    pub fn wrap_authorizer(&self, authorizer: Arc<dyn Authorizer>) -> Arc<dyn Authorizer> {
        if self.is_on() { Arc::new(RecordingAuthorizer { authorizer, recorder: self.clone() }) } else { authorizer }
    }

    pub fn turn_began(&self) {
        self.record(|| Event::TurnBegan(()));
    }

    /// The guest is asked for its tasks, outside any of the run's turns. [`Recorder::turn_ended`] ends this call too.
    pub fn live_inspect_began(&self) {
        self.record(|| Event::LiveInspectBegan(()));
    }

    /// One of the guest's imports is about to access the run.
    pub fn before_import(&self) {
        if let Some(mut writer) = self.writer() {
            writer.import_count += 1;
        }
    }

    pub fn turn_ended(&self, death: Option<&Death>) {
        let Some(mut writer) = self.writer() else { return };
        let stop = death.and_then(|death| convert::store_stop(death, &writer.settings));
        writer.add(stop.map_or(Event::TurnEnded(()), Event::TurnStopped));
        writer.import_count = 0;
    }

    /// Records a command of the run's. The command that holds the verdict ends the recording.
    pub fn record_command(&self, command: &Command) {
        let Some(mut writer) = self.writer() else { return };
        if let Command::Finish(verdict) = command {
            writer.end(Event::Ended(convert::store_verdict(verdict)));
        } else if let Some((number, call)) = convert::store_command(command) {
            writer.add(Event::Sent(format::Sent { number, call: Some(call) }));
        }
    }

    pub fn engine_replied(&self, ticket: Ticket, reply: &Reply) {
        self.record(|| Event::Replied(engine_calls::store_reply(ticket.0, reply)));
    }

    pub fn engine_called(&self, token: &str, request: &Bytes) {
        self.record(|| Event::Called(format::CallbackCall { token: token.into(), request: request.clone() }));
    }

    pub fn host_call_ended(&self, ticket: Ticket, result: &Result<HostCallOutput, HostCallError>) {
        self.record(|| {
            let result = convert::store_result(result.clone());
            Event::HostCallEnded(format::HostCallEnd { number: ticket.0, result: Some(result) })
        });
    }

    pub fn timer_fired(&self, timer: EntityId) {
        self.record(|| Event::Fired(timer.0));
    }

    pub fn cancelled(&self) {
        self.record(|| Event::Cancelled(()));
    }

    pub fn ran_out_of_time(&self) {
        self.record(|| Event::OutOfTime(()));
    }

    pub fn wasi_answered(&self, call: &str, result: Vec<u8>) {
        self.record(|| Event::Wasi(format::WasiCall { call: call.into(), result }));
    }

    /// What to tell the user once the run has ended: where the recording is, or else what it lacks.
    pub fn outcome(&self) -> Option<Result<String, String>> {
        let writer = self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        Some(match &writer.problem {
            Some(problem) => Err(problem.clone()),
            None => Ok(format!("the run is recorded in `{}`", writer.name)),
        })
    }

    fn record(&self, event: impl FnOnce() -> Event) {
        if let Some(mut writer) = self.writer() {
            writer.add(event());
        }
    }

    /// `None` if nothing is recorded, or if the recording has ended.
    fn writer(&self) -> Option<MutexGuard<'_, Writer>> {
        let writer = self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        if writer.sink.is_some() { Some(writer) } else { None }
    }
}

impl Writer {
    fn add(&mut self, event: Event) {
        let entry = EventEntry { import_count: self.import_count, event: Some(event) };
        if entry.encoded_len() as u64 <= self.bytes_left {
            return self.write(&entry.encode_length_delimited_to_vec());
        }
        let help = "raise the runtime option `record.max-size` to have all of it";
        self.problem = Some(format!("the recording `{}` is full, and holds only the run's start; {help}", self.name));
        self.end(Event::Cut(()));
    }

    fn end(&mut self, event: Event) {
        let entry = EventEntry { import_count: self.import_count, event: Some(event) };
        self.write(&entry.encode_length_delimited_to_vec());
        if let Some(sink) = self.sink.take()
            && let Err(error) = sink.close()
        {
            self.give_up(&error);
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
        if let Some(sink) = &mut self.sink
            && let Err(error) = sink.write_all(bytes)
        {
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

struct RecordingAuthorizer {
    authorizer: Arc<dyn Authorizer>,
    recorder: Recorder,
}

impl Authorizer for RecordingAuthorizer {
    fn check(&self, permission: &Permission) -> Result<(), Denial> {
        let decision = self.authorizer.check(permission);
        self.recorder.record(|| {
            let (kind, subject) = convert::store_permission(permission);
            let denial = decision.clone().err().map(convert::store_denial);
            Event::Checked(format::PermissionCheck { kind, subject, denial })
        });
        decision
    }

    fn probed(&self, grant: Grant, entry: &str) {
        self.authorizer.probed(grant, entry);
    }
}
