//! The messages between a test and its host. The host is built from this same file.

use std::io::{self, Read, Write};

use super::codec::{Wire, records, variants};
use crate::boundary::wit;

#[allow(missing_docs)]
pub enum FromTest<'a> {
    /// The first message: the stack, its configuration and whether this is a preview.
    Plan(wit::Value),
    /// A call of one of the program's imports. The host answers only if the import has a result.
    Call(&'a [u8]),
    Returned(wit::Progress),
    Inspected(wit::Snapshot),
    /// A mock's answer, or `None` if there is no matching mock.
    Mocked(Option<Result<wit::Value, String>>),
}

#[allow(missing_docs)]
pub enum FromHost<'a> {
    Start,
    Deliver(Vec<wit::Event>),
    Inspect,
    /// The result of a call.
    Result(&'a [u8]),
    /// Asks for a mock's answer, as `(kind, subject, input)`.
    Mock((&'a str, &'a str, wit::Value)),
    Ended(wit::Value),
    /// The host cannot continue, for this reason.
    Broke(String),
}

/// The protocol's version. A host supports this version and every earlier version. So a record never changes, an enum
/// gets new variants only at its end, and a test is sent only the new variants that it has asked for in its plan.
pub const PROTOCOL: u32 = 2;

/// The first line that the host writes.
pub fn greeting() -> String {
    format!("wardian {}, protocol {PROTOCOL}", env!("CARGO_PKG_VERSION"))
}

/// Writes one message, and leaves flushing to the caller.
pub fn send<'a>(output: &mut impl Write, message: &impl Wire<'a>) -> io::Result<()> {
    let mut bytes = Vec::new();
    message.put(&mut bytes);
    output.write_all(&(bytes.len() as u64).to_le_bytes())?;
    output.write_all(&bytes)
}

/// Reads the bytes of one message.
pub fn receive(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    input.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut bytes = Vec::new();
    let read = input.take(length).read_to_end(&mut bytes)?;
    if read as u64 == length { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

#[allow(missing_docs)]
pub fn decode<'a, T: Wire<'a>>(mut bytes: &'a [u8]) -> Option<T> {
    T::take(&mut bytes)
}

records! {
    Site { file line column }
    Reference { urn id package_version }
    Activity { kind site }
    Origin { site owner call }
    UnknownSource { entity property }
    Deployment { organization project stack preview root_directory program_directory }
    Setting { text parsed secret }
    Failure { id message }
    Reply { entity outcome }
    Call { id callback arguments }
    Wait { target label site }
    Task { id activity submits waits }
    Deferred { id site setter }
    Snapshot { tasks deferreds }
}

variants! {
    [T] Option<T> { None Some(it) }
    [T, E] Result<T, E> { Ok(it) Err(it) }
    FromTest<'a> { Plan(it) Call(it) Returned(it) Inspected(it) Mocked(it) }
    FromHost<'a> { Start Deliver(it) Inspect Result(it) Mock(it) Ended(it) Broke(it) }
    wit::Content { Text(it) Path(it) Uri(it) }
    wit::Identity { Absent Unknown Known(it) }
    wit::Node {
        Null Bool(it) Number(it) Text(it) Bytes(it) List(it) Map(it) Secret Depends(it) Unknown Asset(it) Archive(it)
        ArchiveOf(it) Entity(it) Reference(it)
    }
    wit::TaskKind { Main Spawned Map Then Relay Callback }
    wit::ResourceKind { Custom Component Remote Read }
    wit::QueryKind { Invoke Method Exists Host }
    wit::CallbackKind { Transform StackTransform InvokeTransform Hook ErrorHook StateMigration }
    wit::Gap { Unknown(it) Failure(it) }
    wit::Severity { Debug Info Warning }
    wit::Event { Reply(it) Call(it) }
    wit::Progress { Waiting Complete }
    wit::WaitTarget { Entity(it) Task(it) Deferred(it) }
    wit::Setter { Held(it) Dropped DroppedAfterGap }
}
