//! The one way by which WASI learns anything that could differ between two runs.

mod call;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasmtime::{Result, format_err};

pub(crate) use self::call::{DescriptorCall, PathCall, TapeCall};

/// Names the wording of the calls and the encoding of the results. Every released version must stay playable.
pub const TAPE_VERSION: u32 = 2;

/// Records the results of WASI's calls, or plays them back in WASI's place: clocks, randomness, waits and files.
///
/// A call is a line of text, such as `read the wall clock`. Two calls have the same text only if they ask the same.
pub trait Tape: Send {
    /// Returns the result to give the guest, with no disk, clock or sleep involved. With `None`, the call is carried
    /// out and then [recorded](Tape::record). An error stops the guest, as a trap with that message.
    fn play(&mut self, call: &str) -> Result<Option<Vec<u8>>, String>;

    fn record(&mut self, call: &str, result: Vec<u8>);

    /// The tape's version and its next call, if it is being played.
    fn peek(&self) -> Option<(u32, String)> {
        None
    }
}

/// An instance's tape, if it has one. Its open files share it.
#[derive(Clone)]
pub(crate) struct TapeHandle(Option<Arc<Mutex<Box<dyn Tape>>>>);

/// The result of a call, which a tape can hold.
pub(crate) trait TapeValue: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> TapeValue for T {}

impl TapeHandle {
    pub(crate) fn new(tape: Option<Box<dyn Tape>>) -> Self {
        Self(tape.map(|tape| Arc::new(Mutex::new(tape))))
    }

    pub(crate) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// The result that the tape has for `call`, or else the result of `live`, which is then recorded.
    ///
    /// Without a tape, `call` is never formatted.
    pub(crate) fn play_or_run<T: TapeValue>(&self, call: TapeCall<'_>, live: impl FnOnce() -> T) -> Result<T> {
        let Some(tape) = &self.0 else { return Ok(live()) };
        let call = call.to_string();
        if let Some(result) = play(tape, &call)? {
            return Ok(result);
        }
        record(tape, &call, live())
    }

    /// Like [`TapeHandle::play_or_run`], for a call that blocks.
    pub(crate) async fn play_or_await<T: TapeValue>(
        &self,
        call: TapeCall<'_>,
        live: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let Some(tape) = &self.0 else { return live.await };
        let call = call.to_string();
        if let Some(result) = play(tape, &call)? {
            return Ok(result);
        }
        record(tape, &call, live.await?)
    }

    /// In version 1 the seed of hash tables was random, and was recorded as two draws.
    pub(crate) fn next_is_version_1_seed(&self) -> bool {
        let next = self.0.as_ref().and_then(|tape| lock(tape).peek());
        next.is_some_and(|(version, call)| version == 1 && call == TapeCall::Random { bytes: 8 }.to_string())
    }
}

fn lock(tape: &Mutex<Box<dyn Tape>>) -> MutexGuard<'_, Box<dyn Tape>> {
    tape.lock().unwrap_or_else(PoisonError::into_inner)
}

fn play<T: TapeValue>(tape: &Mutex<Box<dyn Tape>>, call: &str) -> Result<Option<T>> {
    let result = lock(tape).play(call).map_err(|message| format_err!("{message}"))?;
    let damaged = |_| format_err!("the recorded answer to \"{call}\" is damaged");
    result.map(|bytes| postcard::from_bytes(&bytes).map_err(damaged)).transpose()
}

fn record<T: TapeValue>(tape: &Mutex<Box<dyn Tape>>, call: &str, result: T) -> Result<T> {
    lock(tape).record(call, postcard::to_allocvec(&result)?);
    Ok(result)
}
