//! A recording as it is stored: [`MAGIC`], the version and a line feed, then a [`Header`] and any number of
//! [`EventEntry`]s, each a protobuf message after its length.
//!
//! Every release must read what an earlier one wrote. So these types contain none of the host's own types, and no field
//! here changes its number or its meaning. A change that an older reader must not ignore raises [`VERSION`].
//!
//! A reader ignores a field or a limit that it does not know, and treats anything else unknown as damage. So a new case
//! of a `oneof`, a new method and a new grant each raise the version. The keys of grants and limits and the names of
//! errors' codes are stored as text, so after a rename the old name must still be read.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::{Message, Oneof};

pub const MAGIC: &str = "wardian recording ";
/// Version 2 adds interpreted programs, and the query `process`.
pub const VERSION: u32 = 2;

/// What the run knew before it started.
#[derive(Clone, Message)]
pub struct Header {
    /// The release that wrote it.
    #[prost(string, tag = "1")]
    pub release: String,
    /// The version of the texts and results in [`WasiCall`], which the sandbox defines.
    #[prost(uint32, tag = "2")]
    pub tape_version: u32,
    #[prost(string, tag = "3")]
    pub organization: String,
    #[prost(string, tag = "4")]
    pub project: String,
    #[prost(string, tag = "5")]
    pub stack: String,
    #[prost(bool, tag = "6")]
    pub preview: bool,
    #[prost(btree_map = "string, string", tag = "7")]
    pub config: BTreeMap<String, String>,
    #[prost(string, repeated, tag = "8")]
    pub secret_keys: Vec<String>,
    #[prost(bool, tag = "9")]
    pub allow_incomplete: bool,
    #[prost(string, tag = "10")]
    pub callback_target: String,
    #[prost(string, tag = "11")]
    pub callback_prefix: String,
    #[prost(string, optional, tag = "12")]
    pub source_uri: Option<String>,
    #[prost(string, tag = "13")]
    pub root_directory: String,
    #[prost(string, tag = "14")]
    pub program_directory: String,
    #[prost(btree_map = "string, string", tag = "15")]
    pub environment: BTreeMap<String, String>,
    /// Keyed as in the runtime option `limits`. Each is in bytes or milliseconds, or is a count.
    #[prost(btree_map = "string, uint64", tag = "16")]
    pub limits: BTreeMap<String, u64>,
    #[prost(string, repeated, tag = "17")]
    pub unknown_keys: Vec<String>,
    /// The variables that were set and not granted.
    #[prost(string, repeated, tag = "18")]
    pub withheld_variables: Vec<String>,
    /// The variables that were granted, and whose values were not UTF-8.
    #[prost(string, repeated, tag = "19")]
    pub unreadable_variables: Vec<String>,
    #[prost(btree_map = "string, bool", tag = "20")]
    pub secret_parts: BTreeMap<String, bool>,
    #[prost(bool, tag = "21")]
    pub has_real_engine: bool,
    #[prost(bool, tag = "22")]
    pub asks_for_cli_version: bool,
    /// The settings of an interpreted program. Empty for a compiled one.
    #[prost(btree_map = "string, string", tag = "23")]
    pub interpreter: BTreeMap<String, String>,
    /// Where an interpreted program's code was, apart from the project's folder.
    #[prost(string, repeated, tag = "24")]
    pub code_paths: Vec<String>,
    #[prost(bool, tag = "25")]
    pub skips_checkpoints: bool,
}

#[derive(Clone, Message)]
pub struct EventEntry {
    /// How many times the guest's imports had accessed the run in the turn that was under way.
    #[prost(uint64, tag = "1")]
    pub import_count: u64,
    #[prost(oneof = "Event", tags = "2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16")]
    pub event: Option<Event>,
}

#[derive(Clone, Oneof)]
pub enum Event {
    /// The guest was given the run's next turn.
    #[prost(message, tag = "2")]
    TurnBegan(()),
    /// The guest was asked for its tasks, for `wardian status`.
    #[prost(message, tag = "3")]
    LiveInspectBegan(()),
    #[prost(message, tag = "4")]
    TurnEnded(()),
    /// A limit on time ended the turn, at a point that the guest would not come to again by itself.
    #[prost(message, tag = "5")]
    TurnStopped(TurnStop),
    #[prost(message, tag = "6")]
    Sent(Sent),
    #[prost(message, tag = "7")]
    Replied(Reply),
    #[prost(message, tag = "8")]
    Called(CallbackCall),
    /// The timer with this number fired.
    #[prost(uint32, tag = "9")]
    Fired(u32),
    #[prost(message, tag = "10")]
    Cancelled(()),
    #[prost(message, tag = "11")]
    OutOfTime(()),
    #[prost(message, tag = "12")]
    Checked(PermissionCheck),
    #[prost(message, tag = "13")]
    Wasi(WasiCall),
    #[prost(message, tag = "14")]
    Ended(RunEnd),
    /// The run went on, but the recording does not.
    #[prost(message, tag = "15")]
    Cut(()),
    #[prost(message, tag = "16")]
    HostCallEnded(HostCallEnd),
}

#[derive(Clone, Message)]
pub struct TurnStop {
    #[prost(string, tag = "1")]
    pub message: String,
    #[prost(string, tag = "2")]
    pub help: String,
    #[prost(message, repeated, tag = "3")]
    pub backtrace: Vec<Frame>,
}

#[derive(Clone, Message)]
pub struct Frame {
    #[prost(string, tag = "1")]
    pub function: String,
    #[prost(string, optional, tag = "2")]
    pub file: Option<String>,
    #[prost(uint32, tag = "3")]
    pub line: u32,
    #[prost(uint32, tag = "4")]
    pub column: u32,
}

/// A call that the run made.
#[derive(Clone, Message)]
pub struct Sent {
    /// The number by which later entries refer to the call. Timers and answers each have their own numbering.
    #[prost(uint64, tag = "1")]
    pub number: u64,
    #[prost(oneof = "RecordedCall", tags = "2, 3, 4, 5, 6, 7, 8, 9")]
    pub call: Option<RecordedCall>,
}

/// Anything that a run sends out, apart from its log. A timer and a callback's answer count as calls too.
#[derive(Clone, Oneof)]
pub enum RecordedCall {
    #[prost(message, tag = "2")]
    Request(Request),
    #[prost(message, tag = "3")]
    Http(Http),
    #[prost(message, tag = "4")]
    Command(Command),
    /// In nanoseconds.
    #[prost(uint64, tag = "5")]
    Timer(u64),
    /// A callback's response, in Pulumi's protocol.
    #[prost(bytes = "bytes", tag = "6")]
    Answer(Bytes),
    /// A callback's error.
    #[prost(string, tag = "7")]
    Error(String),
    #[prost(message, tag = "8")]
    Process(Process),
    /// The folder.
    #[prost(string, tag = "9")]
    Zip(String),
}

/// A call in Pulumi's protocol.
#[derive(Clone, Message)]
pub struct Request {
    #[prost(string, tag = "1")]
    pub method: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub message: Bytes,
}

#[derive(Clone, Message)]
pub struct Reply {
    #[prost(uint64, tag = "1")]
    pub number: u64,
    /// In Pulumi's protocol.
    #[prost(bytes = "bytes", tag = "2")]
    pub response: Bytes,
    #[prost(string, optional, tag = "3")]
    pub error: Option<String>,
    /// The error's gRPC status. `None` if the connection was lost.
    #[prost(int32, optional, tag = "4")]
    pub status: Option<i32>,
}

/// The engine invoked a callback. These are numbered from 0, in their order.
#[derive(Clone, Message)]
pub struct CallbackCall {
    #[prost(string, tag = "1")]
    pub token: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub request: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct HttpHeader {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "vec", tag = "2")]
    pub value: Vec<u8>,
}

#[derive(Clone, Message)]
pub struct Http {
    #[prost(string, tag = "1")]
    pub method: String,
    #[prost(string, tag = "2")]
    pub url: String,
    #[prost(message, repeated, tag = "3")]
    pub headers: Vec<HttpHeader>,
    #[prost(bytes = "vec", tag = "4")]
    pub body: Vec<u8>,
    #[prost(bool, tag = "5")]
    pub stops_at_redirects: bool,
}

#[derive(Clone, Message)]
pub struct Command {
    #[prost(string, tag = "1")]
    pub program: String,
    #[prost(string, repeated, tag = "2")]
    pub arguments: Vec<String>,
}

#[derive(Clone, Message)]
pub struct Process {
    #[prost(string, tag = "1")]
    pub program: String,
    #[prost(string, repeated, tag = "2")]
    pub arguments: Vec<String>,
    #[prost(string, optional, tag = "3")]
    pub directory: Option<String>,
    #[prost(message, optional, tag = "4")]
    pub environment: Option<Variables>,
    #[prost(string, repeated, tag = "5")]
    pub inherit: Vec<String>,
    #[prost(bytes = "vec", optional, tag = "6")]
    pub stdin: Option<Vec<u8>>,
    /// In nanoseconds.
    #[prost(uint64, optional, tag = "7")]
    pub timeout: Option<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Variables {
    #[prost(btree_map = "string, string", tag = "1")]
    pub values: BTreeMap<String, String>,
}

#[derive(Clone, Message)]
pub struct HostCallEnd {
    #[prost(uint64, tag = "1")]
    pub number: u64,
    #[prost(oneof = "HostCallResult", tags = "2, 3, 4, 5, 6, 7, 8, 9, 10")]
    pub result: Option<HostCallResult>,
}

#[derive(Clone, Oneof)]
pub enum HostCallResult {
    #[prost(message, tag = "2")]
    Response(HttpResponse),
    #[prost(message, tag = "3")]
    Exited(Exit),
    #[prost(message, tag = "4")]
    Unknown(()),
    #[prost(string, tag = "5")]
    Failed(String),
    #[prost(message, tag = "6")]
    Denied(Denial),
    #[prost(message, tag = "7")]
    TooLarge(()),
    #[prost(message, tag = "8")]
    Ended(ProcessEnd),
    #[prost(string, tag = "9")]
    NotStarted(String),
    #[prost(message, tag = "10")]
    Zipped(ZipFile),
}

#[derive(Clone, Message)]
pub struct ZipFile {
    #[prost(string, tag = "1")]
    pub path: String,
    #[prost(bytes = "vec", tag = "2")]
    pub sha256: Vec<u8>,
}

#[derive(Clone, Message)]
pub struct HttpResponse {
    #[prost(uint32, tag = "1")]
    pub status: u32,
    #[prost(message, repeated, tag = "2")]
    pub headers: Vec<HttpHeader>,
    #[prost(bytes = "vec", tag = "3")]
    pub body: Vec<u8>,
    #[prost(string, optional, tag = "4")]
    pub url: Option<String>,
}

#[derive(Clone, Message)]
pub struct Exit {
    #[prost(int32, optional, tag = "1")]
    pub status: Option<i32>,
    #[prost(bytes = "vec", tag = "2")]
    pub stdout: Vec<u8>,
    #[prost(bytes = "vec", tag = "3")]
    pub stderr: Vec<u8>,
}

#[derive(Clone, Message)]
pub struct ProcessEnd {
    #[prost(int32, optional, tag = "1")]
    pub status: Option<i32>,
    #[prost(string, optional, tag = "2")]
    pub signal: Option<String>,
    #[prost(bool, tag = "3")]
    pub timed_out: bool,
    #[prost(bytes = "vec", tag = "4")]
    pub stdout: Vec<u8>,
    #[prost(bytes = "vec", tag = "5")]
    pub stderr: Vec<u8>,
}

/// The authorizer's decision on a permission that the guest needed.
#[derive(Clone, Message)]
pub struct PermissionCheck {
    /// `path`, `location`, or the key of a grant.
    #[prost(string, tag = "1")]
    pub kind: String,
    #[prost(string, tag = "2")]
    pub subject: String,
    #[prost(message, optional, tag = "3")]
    pub denial: Option<Denial>,
}

#[derive(Clone, Message)]
pub struct Denial {
    #[prost(string, tag = "1")]
    pub what: String,
    /// Its key in the runtime option `grants`.
    #[prost(string, tag = "2")]
    pub grant: String,
    #[prost(string, tag = "3")]
    pub entry: String,
}

#[derive(Clone, Message)]
pub struct WasiCall {
    #[prost(string, tag = "1")]
    pub call: String,
    #[prost(bytes = "vec", tag = "2")]
    pub result: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct RunEnd {
    #[prost(bool, tag = "1")]
    pub succeeded: bool,
    /// The codes of its errors, sorted.
    #[prost(string, repeated, tag = "2")]
    pub errors: Vec<String>,
}
