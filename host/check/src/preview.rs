//! One preview of a component on the mock, with its replies in a chosen order.

use std::collections::VecDeque;
use std::future::pending;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::future::BoxFuture;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::{Callbacks, Link};
use wardian_engine_mock::{Deployment, MockLink, State};
use wardian_proto::{LogRequest, Reply, Request, Response};
use wardian_run_wasm::{Control, Job, Outcome};
use wardian_sandbox::CompiledComponent;

use crate::unseen::Unseen;

pub(crate) struct Preview {
    pub outcome: Outcome,
    pub deployment: Deployment,
    /// What the program logged and printed.
    pub log: Vec<LogRequest>,
}

/// The mock, with its replies held back and the program's log kept apart from its own.
struct Gate {
    engine: MockLink,
    held: Mutex<Held>,
    log: Mutex<Vec<LogRequest>>,
}

struct Held {
    replies: VecDeque<oneshot::Sender<()>>,
    /// Without it the oldest reply is next.
    order: Option<SmallRng>,
}

struct Gated(Arc<Gate>);

/// With no seed, replies come in the order of their requests.
pub(crate) fn run(program: &CompiledComponent, job: Job, previous: State, seed: Option<u64>) -> io::Result<Preview> {
    let setup = crate::engine::setup(&job.settings, Arc::new(Unseen));
    let callbacks = Callbacks::new("check".to_owned());
    let engine = MockLink::in_process(setup, previous, callbacks.clone());
    let held = Mutex::new(Held { replies: VecDeque::new(), order: seed.map(SmallRng::seed_from_u64) });
    let gate = Arc::new(Gate { engine: engine.clone(), held, log: Mutex::default() });

    // A runtime of one thread parks when the program and the engine have both done all that they can. Letting one reply
    // go just then makes the seed, and not the speed of either, decide the order.
    let idle = Arc::clone(&gate);
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().on_thread_park(move || idle.release_one()).build()?;
    let cancellation = CancellationToken::new();
    let outcome = runtime.block_on(async {
        let (link, control) = (Arc::new(Gated(Arc::clone(&gate))), Control::new(cancellation.clone()));
        let cancel_as_the_cli_does = async {
            engine.gave_up().await;
            cancellation.cancel();
            pending().await
        };
        tokio::select! {
            biased;
            outcome = wardian_run_wasm::run(program, link, &callbacks, job, control) => outcome,
            never = cancel_as_the_cli_does => never,
        }
    });
    runtime.shutdown_background();

    let log = std::mem::take(&mut *lock(&gate.log));
    Ok(Preview { deployment: engine.finish(outcome.succeeded).unwrap_or_default(), outcome, log })
}

impl Gate {
    fn release_one(&self) {
        let Held { replies, order } = &mut *lock(&self.held);
        while !replies.is_empty() {
            let index = order.as_mut().map_or(0, |order| order.random_range(..replies.len()));
            if replies.swap_remove_front(index).is_some_and(|reply| reply.send(()).is_ok()) {
                break;
            }
        }
    }
}

impl Link for Gated {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        let gate = Arc::clone(&self.0);
        Box::pin(async move {
            if let Request::Log(log) = request {
                lock(&gate.log).push(log);
                return Ok(Response::Done);
            }
            let reply = gate.engine.call(request).await;
            let (release, released) = oneshot::channel();
            lock(&gate.held).replies.push_back(release);
            _ = released.await;
            reply
        })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
