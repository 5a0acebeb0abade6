//! Holds the mock to the real engine at the level of the protocol, with no guest.
//!
//! A story is a series of deployments of one stack, each a script of raw calls. It is told to both engines, and the
//! two transcripts must be the same. The snapshots are therefore a record of what the real engine does.

mod failures;
mod functions;
mod harness;
mod hooks;
mod language;
mod lifecycle;
mod notation;
mod script;
mod story;
mod targets;
mod transforms;
