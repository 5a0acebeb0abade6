//! One preview of a component on the mock, with its replies in a chosen order.

use std::collections::{BTreeSet, VecDeque};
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
use wardian_proto::{LogRequest, Reply, Request, ResourceInvokeRequest, Response};
use wardian_run_wasm::answers::{self, Answers};
use wardian_run_wasm::{Control, Job, Outcome};
use wardian_sandbox::CompiledComponent;

use crate::absent_providers::AbsentProviders;

pub(crate) struct Preview {
    pub outcome: Outcome,
    pub deployment: Deployment,
    /// What the program logged and printed.
    pub log: Vec<LogRequest>,
    /// The tokens of the invokes that had no answer.
    pub unanswered: BTreeSet<String>,
}

/// The mock, with its replies queued until they are released, and with the program's log kept apart from the mock's.
struct PacedEngine {
    engine: MockLink,
    queue: Mutex<ReplyQueue>,
    log: Mutex<Vec<LogRequest>>,
    answers: Arc<Answers>,
    unanswered: Mutex<BTreeSet<String>>,
}

struct ReplyQueue {
    replies: VecDeque<oneshot::Sender<()>>,
    /// Picks the next reply. With `None` the oldest reply is next.
    order: Option<SmallRng>,
}

struct PacedLink(Arc<PacedEngine>);

/// With no seed, replies come in the order of their requests.
pub(crate) fn run(
    component: &CompiledComponent,
    job: Job,
    previous: State,
    answers: Arc<Answers>,
    seed: Option<u64>,
) -> io::Result<Preview> {
    let setup = crate::engine::setup(&job.settings, Arc::new(AbsentProviders));
    let callbacks = Callbacks::new("check".to_owned());
    let engine = MockLink::in_process(setup, previous, callbacks.clone());
    let queue = Mutex::new(ReplyQueue { replies: VecDeque::new(), order: seed.map(SmallRng::seed_from_u64) });
    let paced = Arc::new(PacedEngine {
        engine: engine.clone(),
        queue,
        log: Mutex::default(),
        answers,
        unanswered: Mutex::default(),
    });

    // A runtime of one thread parks when the program and the engine have both done all that they can. Releasing one
    // reply just then makes the seed, and not the speed of either, decide the order.
    let on_park = Arc::clone(&paced);
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().on_thread_park(move || on_park.release_one()).build()?;
    let cancellation = CancellationToken::new();
    let outcome = runtime.block_on(async {
        let link = Arc::new(PacedLink(Arc::clone(&paced)));
        let control = Control::new(cancellation.clone());
        let cancel_as_the_cli_does = async {
            engine.gave_up().await;
            cancellation.cancel();
            pending().await
        };
        tokio::select! {
            biased;
            outcome = wardian_run_wasm::run(component, link, &callbacks, job, control) => outcome,
            never = cancel_as_the_cli_does => never,
        }
    });
    runtime.shutdown_background();

    let log = std::mem::take(&mut *lock(&paced.log));
    let unanswered = std::mem::take(&mut *lock(&paced.unanswered));
    Ok(Preview { deployment: engine.finish(outcome.succeeded).unwrap_or_default(), outcome, log, unanswered })
}

impl PacedEngine {
    /// The mock still gets the call, so that it runs the program's transforms.
    async fn invoke(&self, request: Box<ResourceInvokeRequest>) -> Reply {
        let result = self.answers.result_of(&request);
        let token = request.tok.clone();
        let mut reply = self.engine.call(Request::Invoke(request)).await;
        if let Ok(Response::Invoke(response)) = &mut reply
            && response.unknown
        {
            response.unknown = result.is_none();
            response.r#return = result;
            if response.unknown {
                lock(&self.unanswered).insert(token);
            }
        }
        reply
    }

    fn release_one(&self) {
        let ReplyQueue { replies, order } = &mut *lock(&self.queue);
        while !replies.is_empty() {
            let index = order.as_mut().map_or(0, |order| order.random_range(..replies.len()));
            if replies.swap_remove_front(index).is_some_and(|reply| reply.send(()).is_ok()) {
                break;
            }
        }
    }
}

impl Link for PacedLink {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        let paced = Arc::clone(&self.0);
        Box::pin(async move {
            let reply = match request {
                Request::Log(log) => {
                    lock(&paced.log).push(log);
                    return Ok(Response::Done);
                }
                Request::Invoke(invoke) if !answers::is_built_in(&invoke) => paced.invoke(invoke).await,
                other => paced.engine.call(other).await,
            };
            let (release, released) = oneshot::channel();
            lock(&paced.queue).replies.push_back(release);
            _ = released.await;
            reply
        })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
