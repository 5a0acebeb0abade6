//! The parts of a recording that are played on demand: WASI's answers, and the authorizer's verdicts.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wardian_grants::{Authorizer, Denial, Permission};

use crate::{convert, format};

/// WASI's answers, in their order. Clones share it.
#[derive(Clone)]
pub struct Playback(Arc<Mutex<Tape>>);

pub(super) struct Tape {
    pub rest: VecDeque<format::Wasi>,
    /// The call that it had no answer for.
    pub refused: Option<String>,
}

impl Playback {
    /// What the guest is stopped with, if it asks for something else than it did.
    pub(super) const REFUSAL: &str = "the recording has no answer to this call";

    pub(super) fn new(rest: VecDeque<format::Wasi>) -> Self {
        Self(Arc::new(Mutex::new(Tape { rest, refused: None })))
    }

    /// The answer to the guest's next call, or a message to stop the guest with.
    pub fn play(&self, call: &str) -> Result<Vec<u8>, String> {
        let mut tape = self.tape();
        tape.rest.pop_front_if(|next| next.call == call).map(|next| next.answer).ok_or_else(|| {
            tape.refused.get_or_insert_with(|| call.to_owned());
            Self::REFUSAL.into()
        })
    }

    /// The call that it has the next answer to.
    pub fn next_call(&self) -> Option<String> {
        Some(self.tape().rest.front()?.call.clone())
    }

    pub(super) fn tape(&self) -> MutexGuard<'_, Tape> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Stands in for the authorizer. What was never asked is allowed: nothing comes of it here but a difference.
pub(super) struct Verdicts(pub Mutex<HashMap<StoredPermission, VecDeque<Option<Denial>>>>);

type StoredPermission = (String, String);

impl Authorizer for Verdicts {
    fn check(&self, ask: &Permission) -> Result<(), Denial> {
        let mut verdicts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        verdicts.get_mut(&convert::store_ask(ask)).and_then(VecDeque::pop_front).flatten().map_or(Ok(()), Err)
    }
}
