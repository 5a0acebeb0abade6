//! Records runs through the language plugin, and replays them with `wardian replay`.

#![expect(deprecated, reason = "X25519 keys are the ones that most people have")]

mod case;
mod changed;
mod files;
mod same;
