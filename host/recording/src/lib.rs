//! The encrypted record of all that a run took in, and its replay.
//!
//! A run is a function of its inputs and their order. A [`Recorder`] notes both, together with what the run sent, in
//! an encrypted file. A [`Player`] gives the same inputs to a new run, and compares what the new run sends.

mod convert;
#[cfg(feature = "encryption")]
mod encrypted;
mod engine_calls;
mod format;
#[cfg(feature = "encryption")]
mod keys;
mod player;
mod recorder;
mod recording;

#[cfg(feature = "encryption")]
pub use encrypted::{CreateError, OpenError};
#[cfg(feature = "encryption")]
pub use keys::{Identities, KeyError, PASSPHRASE_VARIABLE, Recipients, passphrase};
pub use player::{GuestCall, Playback, Player, Replayed};
pub use recorder::{Recorder, Sink};
pub use recording::{ParseError, Recording};
