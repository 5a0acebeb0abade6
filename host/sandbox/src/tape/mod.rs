//! The one way by which WASI learns anything that could differ between two runs.

mod call;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasmtime::{Result, format_err};

pub(crate) use self::call::{DescriptorCall, PathCall, TapeCall};

/// Names the wording of the calls and the encoding of the answers. Every released version must stay playable.
pub const TAPE_VERSION: u32 = 2;

/// Records what WASI answers, or answers in its place: clocks, randomness, waits and files.
///
/// A call is a line of text, such as `read the wall clock`, which is equal for two calls only if they ask the same.
pub trait Tape: Send {
    /// An answer is given to the guest, with no disk, clock or sleep involved. With none, the call is carried out and
    /// then [recorded](Tape::record). An error stops the guest, as a trap with that message.
    fn play(&mut self, call: &str) -> Result<Option<Vec<u8>>, String>;

    fn record(&mut self, call: &str, answer: Vec<u8>);

    /// The tape's version and its next call, if it is being played.
    fn upcoming(&self) -> Option<(u32, String)> {
        None
    }
}

/// An instance's tape, if it has one. Its open files share it.
#[derive(Clone)]
pub(crate) struct Deck(Option<Arc<Mutex<Box<dyn Tape>>>>);

pub(crate) trait Answer: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> Answer for T {}

impl Deck {
    pub(crate) fn new(tape: Option<Box<dyn Tape>>) -> Self {
        Self(tape.map(|tape| Arc::new(Mutex::new(tape))))
    }

    /// The tape's answer to `call`, or else the one that `live` gives. Without a tape, `call` is never formatted.
    pub(crate) fn ask<A: Answer>(&self, call: TapeCall<'_>, live: impl FnOnce() -> A) -> Result<A> {
        let Some(tape) = &self.0 else { return Ok(live()) };
        let call = call.to_string();
        play(tape, &call)?.map_or_else(|| record(tape, &call, live()), Ok)
    }

    /// In version 1 the seed of hash tables was random, and was recorded as two draws.
    pub(crate) fn has_seed_next(&self) -> bool {
        let upcoming = self.0.as_ref().and_then(|tape| lock(tape).upcoming());
        upcoming.is_some_and(|(version, call)| version == 1 && call == TapeCall::Random { bytes: 8 }.to_string())
    }

    /// The same for a call that blocks.
    pub(crate) async fn wait<A: Answer>(&self, call: TapeCall<'_>, live: impl Future<Output = Result<A>>) -> Result<A> {
        let Some(tape) = &self.0 else { return live.await };
        let call = call.to_string();
        if let Some(answer) = play(tape, &call)? {
            return Ok(answer);
        }
        record(tape, &call, live.await?)
    }
}

fn lock(tape: &Mutex<Box<dyn Tape>>) -> MutexGuard<'_, Box<dyn Tape>> {
    tape.lock().unwrap_or_else(PoisonError::into_inner)
}

fn play<A: Answer>(tape: &Mutex<Box<dyn Tape>>, call: &str) -> Result<Option<A>> {
    let answer = lock(tape).play(call).map_err(|message| format_err!("{message}"))?;
    let damaged = |_| format_err!("the recorded answer to \"{call}\" is damaged");
    answer.map(|bytes| postcard::from_bytes(&bytes).map_err(damaged)).transpose()
}

fn record<A: Answer>(tape: &Mutex<Box<dyn Tape>>, call: &str, answer: A) -> Result<A> {
    lock(tape).record(call, postcard::to_allocvec(&answer)?);
    Ok(answer)
}
