//! The mock in the place of the CLI. It keeps no state from one operation to the next.

use std::sync::{Arc, Mutex};

use tokio::sync::watch;
use wardian_engine_grpc::Callbacks;
use wardian_engine_mock::{MockLink, Setup, State};
use wardian_service_operation::{Engine, EngineResult, LogSeverity, OperationEvent, RunningOperation};

/// A program's resource `held` is created only while the gate is open, as it is not at first. The stack's output `word`
/// comes back as a log.
#[derive(Default)]
pub struct MockEngine {
    is_open: watch::Sender<bool>,
    held: watch::Sender<usize>,
    started: Mutex<Vec<String>>,
}

impl MockEngine {
    pub fn open_gate(&self) {
        self.is_open.send_replace(true);
    }

    /// Waits until this many operations have come to the gate.
    pub async fn has_held(&self, count: usize) {
        self.held.subscribe().wait_for(|held| *held >= count).await.unwrap();
    }

    /// The stacks of the operations that have come to the gate, in order.
    pub fn started(&self) -> Vec<String> {
        self.started.lock().unwrap().clone()
    }
}

#[tonic::async_trait]
impl Engine for MockEngine {
    async fn operate(&self, operation: &Arc<RunningOperation>) -> EngineResult {
        let spec = &operation.spec;
        let stop = &operation.stop;
        let mut setup =
            Setup { project: spec.stack.project().into(), stack: spec.stack.name().into(), ..Setup::default() };
        if spec.action.is_preview() {
            setup.operation = wardian_engine_mock::Operation::Preview;
        }
        let preview = setup.is_preview();
        let callbacks = Callbacks::new(String::new());
        let link = MockLink::in_process(setup, State::default(), callbacks.clone());
        let hold = link.hold("held");
        let gate = async {
            hold.reached().await;
            self.started.lock().unwrap().push(spec.stack.name().into());
            self.held.send_modify(|held| *held += 1);
            self.is_open.subscribe().wait_for(|is_open| *is_open).await.unwrap();
            drop(hold);
            std::future::pending().await
        };
        let succeeded = tokio::select! {
            outcome = operation.run_program(preview, Arc::new(link.clone()), &callbacks) => outcome.is_none_or(|it| it.succeeded),
            () = stop.gently.cancelled() => false,
            never = gate => never,
        };

        let deployment = link.finish(succeeded).expect("it is finished only here");
        let root = deployment.state.resources.iter().find(|resource| resource.is_root());
        let word = root.and_then(|root| Some(format!("output: {}", root.outputs.get("word")?.view().as_str()?)));
        for message in deployment.logs.into_iter().map(|log| log.message).chain(word) {
            operation.emit(OperationEvent::log(LogSeverity::Info, message)).await;
        }
        EngineResult { succeeded, plan: preview.then(String::new), ..EngineResult::default() }
    }
}
