//! The parts of a recording that are played on demand: the results of WASI's calls, and the authorizer's decisions.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wardian_grants::{Authorizer, Denial, Permission};

use crate::{convert, format};

/// The recorded WASI calls with their results, in order. Clones share it.
#[derive(Clone)]
pub struct Playback(Arc<Mutex<PlaybackState>>);

pub(super) struct PlaybackState {
    pub remaining: VecDeque<format::WasiCall>,
    /// The guest's first call that the recording had no result for.
    pub refused: Option<String>,
}

impl Playback {
    /// The message that stops a guest whose call is not the recorded one.
    pub(super) const REFUSAL: &str = "the recording has no answer to this call";

    pub(super) fn new(remaining: VecDeque<format::WasiCall>) -> Self {
        Self(Arc::new(Mutex::new(PlaybackState { remaining, refused: None })))
    }

    /// The result of the guest's next call, or a message to stop the guest with.
    pub fn play(&self, call: &str) -> Result<Vec<u8>, String> {
        let mut state = self.state();
        if let Some(next) = state.remaining.pop_front_if(|next| next.call == call) {
            return Ok(next.result);
        }
        state.refused.get_or_insert_with(|| call.to_owned());
        Err(Self::REFUSAL.into())
    }

    /// The next recorded call.
    pub fn next_call(&self) -> Option<String> {
        Some(self.state().remaining.front()?.call.clone())
    }

    pub(super) fn state(&self) -> MutexGuard<'_, PlaybackState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Repeats the authorizer's recorded decisions. A permission that was never checked is allowed, since a replay carries
/// nothing out: the call only shows up as a difference.
pub(super) struct PlaybackAuthorizer(pub Mutex<HashMap<StoredPermission, VecDeque<Option<Denial>>>>);

type StoredPermission = (String, String);

impl Authorizer for PlaybackAuthorizer {
    fn check(&self, permission: &Permission) -> Result<(), Denial> {
        let mut decisions = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let decision = decisions.get_mut(&convert::store_permission(permission)).and_then(VecDeque::pop_front);
        match decision {
            Some(Some(denial)) => Err(denial),
            Some(None) | None => Ok(()),
        }
    }
}
