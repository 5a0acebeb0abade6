//! A random order of events, which a seed makes repeatable.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use wardian_engine_mock::{Mock, Setup, State};
use wardian_run::host_call::HostCallError;
use wardian_run::{Run, Settings};

use crate::schedule::{EventOrder, Message, Scheduler};
use crate::{DeployResult, NativeGuest};

struct RandomOrder(SmallRng);

impl EventOrder for RandomOrder {
    const TIMERS_RACE: bool = true;

    /// The guest is passed over at times, so that it gets batches of every size.
    fn guest_goes_first(&mut self) -> bool {
        self.0.random()
    }

    fn take_next(&mut self, messages: &mut VecDeque<Message>) -> Option<Message> {
        let index = self.0.random_range(..messages.len());
        messages.swap_remove_back(index)
    }
}

/// Deploys a program over a stack's stored state, in an order that the seed decides.
pub fn deploy(guest: impl NativeGuest, setup: Setup, previous: State, seed: u64) -> DeployResult {
    let run = Rc::new(RefCell::new(Run::new(settings(&setup))));
    let host_calls = |_| Err(HostCallError::Failed("a native run has no network and no commands".to_owned()));
    let order = RandomOrder(SmallRng::seed_from_u64(seed));
    Scheduler::new(run, Mock::new(setup, previous), &host_calls, order).drive(guest)
}

fn settings(setup: &Setup) -> Settings {
    Settings {
        organization: setup.organization.clone(),
        project: setup.project.clone(),
        stack: setup.stack.clone(),
        preview: setup.is_preview(),
        config: setup.config.clone(),
        secret_keys: setup.secret_keys.iter().cloned().collect(),
        callback_target: "native".into(),
        callback_prefix: "native".into(),
        ..Settings::default()
    }
}
