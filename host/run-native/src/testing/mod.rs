//! What only Wardian's own tests use: a program in this process, and a random order of events.

mod native;
mod seeded;

pub use native::InProcessGuest;
pub use seeded::deploy;
