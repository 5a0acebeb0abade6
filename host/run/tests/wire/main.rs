//! The interface `wire`, with hand-made messages between a run and the mock engine.

mod callbacks;
mod grants;
mod messages;
mod properties;
mod refusals;
mod requests;
mod secrets;
mod skipped;
mod stuck;
mod world;
