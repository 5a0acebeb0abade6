//! The delays and faults that a test injects.

use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use wardian_proto::{CallError, Request, StatusCode};

use super::version;
use crate::Mock;
use crate::mock::{refusal, refusal_with};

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

    fn applies(&self, position: usize, request: &Request) -> bool {
        match &self.on {
            Trigger::Call(chosen) => *chosen == position,
            Trigger::Named(name) => subject(request) == Some(name),
        }
    }
}

/// The message of every error that a fault causes.
const INJECTED: &str = "the mock engine was told to fail here";

impl Delays {
    fn of(&self, position: usize) -> Duration {
        match self {
            Self::None => Duration::ZERO,
            Self::Random { seed, longest } => {
                let mut random = SmallRng::seed_from_u64(seed.rotate_left(32) ^ position as u64);
                random.random_range(Duration::ZERO..=*longest)
            }
        }
    }
}

/// Records a request and applies its delay and its fault. Unless the fault answers the request, the engine then does.
pub(super) fn receive(mock: &mut Mock, ticket: u64, request: Request) {
    let mut effect = None;
    if !matches!(request, Request::Log(_)) {
        let position = mock.deployment.requests.len();
        mock.unanswered.insert(ticket, mock.setup.delays.of(position));
        let fault = mock.setup.faults.iter().find(|fault| fault.applies(position, &request));
        effect = fault.map(|fault| fault.effect);
        mock.deployment.requests.push(request.clone());
    }
    if effect.is_some() && !mock.deployment.connection_lost {
        mock.deployment.faults_fired += 1;
    }
    mock.deployment.connection_lost |= effect == Some(Effect::Lost);
    if mock.deployment.connection_lost {
        return fail_unanswered(mock, CallError::Lost(INJECTED.to_owned()));
    }

    let reply = match (effect, request) {
        (Some(Effect::Refused(code)), _) => Err(refusal_with(code, INJECTED)),
        (Some(_), request @ (Request::Register(_) | Request::Read(_))) => {
            return mock.dispatch(ticket, request, Some(INJECTED));
        }
        (Some(_), _) => Err(refusal(INJECTED)),
        (None, Request::DeploymentInfo) if !mock.setup.has_deployment_info => {
            Err(refusal_with(StatusCode::Unimplemented, "unknown method GetDeploymentInfo"))
        }
        (None, Request::RequireVersion(request)) => version::require(&mock.setup, &request.pulumi_version_range),
        (None, request) => return mock.dispatch(ticket, request, None),
    };
    mock.reply(ticket, reply);
}

/// Refuses the waiting calls once the engine has given up and its last step has ended, if the setup asks for that.
pub(super) fn refuse_after_giving_up(mock: &mut Mock) {
    if mock.gave_up() && mock.setup.refuses_after_giving_up && mock.steps_under_way == 0 {
        mock.answer_shutdown();
        fail_unanswered(mock, refusal_with(StatusCode::Unavailable, "resource monitor shut down"));
    }
}

fn fail_unanswered(mock: &mut Mock, error: CallError) {
    while let Some(&ticket) = mock.unanswered.keys().next() {
        mock.reply(ticket, Err(error.clone()));
    }
}

/// The name or token by which a test can pick out a request.
pub(super) fn subject(request: &Request) -> Option<&String> {
    match request {
        Request::Register(request) => Some(&request.name),
        Request::Read(request) => Some(&request.name),
        Request::Invoke(request) => Some(&request.tok),
        Request::Call(request) => Some(&request.tok),
        _ => None,
    }
}
