//! Chosen delays and faults.

use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use wardian_proto::{Request, StatusCode};

/// How long replies take. A Slow's `millis` come on top. Logs are never delayed.
#[derive(Debug, Clone)]
pub enum Delays {
    None,
    Random { seed: u64, longest: Duration },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub on: Trigger,
    pub effect: Effect,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trigger {
    /// The call at this position, from 0. Logs are not counted.
    Call(usize),
    /// Every registration or read of a resource with this name, and every invoke or call with this token.
    Named(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The call is answered with this status. The engine takes no other notice of it.
    Refused(StatusCode),
    /// The connection breaks, for this call, those unanswered and all later ones. The engine itself lives on, so a
    /// program that still reports success starts the delete phase.
    Lost,
    /// The resource's step fails, as when its provider reports an error. A call that has no step is refused.
    StepFails,
}

impl Fault {
    pub fn at_call(position: usize, effect: Effect) -> Self {
        Self { on: Trigger::Call(position), effect }
    }

    pub fn named(name: impl Into<String>, effect: Effect) -> Self {
        Self { on: Trigger::Named(name.into()), effect }
    }

    pub(crate) fn applies(&self, position: usize, request: &Request) -> bool {
        match &self.on {
            Trigger::Call(chosen) => *chosen == position,
            Trigger::Named(name) => subject(request) == Some(name),
        }
    }
}

/// What a fault says when it takes effect.
pub(crate) const INJECTED: &str = "the mock engine was told to fail here";

impl Delays {
    pub(crate) fn of(&self, position: usize) -> Duration {
        match self {
            Self::None => Duration::ZERO,
            Self::Random { seed, longest } => {
                let mut random = SmallRng::seed_from_u64(seed.rotate_left(32) ^ position as u64);
                random.random_range(Duration::ZERO..=*longest)
            }
        }
    }
}

/// The name or token by which a test can pick out a request.
pub(crate) fn subject(request: &Request) -> Option<&String> {
    match request {
        Request::Register(request) => Some(&request.name),
        Request::Read(request) => Some(&request.name),
        Request::Invoke(request) => Some(&request.tok),
        Request::Call(request) => Some(&request.tok),
        _ => None,
    }
}
