//! One run of a program, as a state machine without I/O.
//!
//! Events go in: the guest's calls (one method of [`Run`] for each WIT import), the engine's replies and callbacks,
//! timers and cancellation. [`Command`]s and [`Turn`]s come out. A driver does these three things, in any order:
//!
//! - carries out every [`Run::next_command`], until one is [`Command::Finish`];
//! - whenever the guest is not running, gives it the [`Run::next_turn`], and reports how the turn ended;
//! - feeds in whatever has happened outside.
//!
//! Only the run decides whether it succeeded, and only the run asks the engine to start deleting.

mod assignment;
mod authorization;
mod budget;
mod callbacks;
mod console;
pub mod contract;
mod diagnosis;
mod driver;
mod entity;
mod failure;
mod features;
mod handshake;
pub mod host_call;
mod imports;
mod inheritance;
mod judge;
mod naming;
mod options;
mod permissions;
mod preview_hook;
mod replies;
mod requests;
mod run;
mod secrets;
mod waits;
mod wire;
mod wit;

pub use assignment::{Assignment, AssignmentOutcome};
pub use authorization::{authorize_remediation, authorize_stored};
pub use console::Stream;
pub use driver::{AbsentPath, Command, Death, Frame, RunningAt, Settings, Ticket, Turn, Verdict};
pub use features::{OLDEST_CLI, is_too_old_cli};
pub use imports::Violation;
pub use replies::MONITOR_SHUT_DOWN;
pub use run::Run;
pub use secrets::Masker;
