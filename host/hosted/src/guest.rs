//! A plugin's component. It is built once, and gets a fresh instance for each request.

use std::sync::{Arc, Mutex, PoisonError};

use tokio_util::sync::CancellationToken;
use tonic::Status;
use wardian_engine::{GrpcLink, Network};
use wardian_proto::RunPluginRequest;
use wardian_run::{Assignment, Conclusion, Settings};
use wardian_runner::Outcome;
use wardian_value::Value;

use crate::{Performer, Venue, refusal};

pub(crate) struct Guest {
    pub performer: Arc<dyn Performer>,
    network: Network,
    engine_address: String,
    /// For the runs that have no monitor.
    engine: Arc<GrpcLink>,
    ended: CancellationToken,
    /// For the requests that are unanswered. A run that has answered goes on, since steps under way need its hooks.
    interrupted: Mutex<CancellationToken>,
}

impl Guest {
    pub async fn load(request: &RunPluginRequest, venue: &dyn Venue, ended: CancellationToken) -> Result<Self, Status> {
        let engine_address = request.args.last().cloned().unwrap_or_default();
        let network = venue.network();
        let engine = Arc::new(link(&network, &engine_address, &engine_address)?);
        let performer = venue.load(request, &*engine).await.map_err(refusal)?;
        Ok(Self { performer, network, engine_address, engine, ended, interrupted: Mutex::default() })
    }

    /// Cancels the runs that have yet to answer.
    pub fn interrupt(&self) {
        std::mem::take(&mut *self.interrupted.lock().unwrap_or_else(PoisonError::into_inner)).cancel();
    }

    /// Runs an assignment that registers resources with a program's monitor. A failure names `what` it was for.
    pub async fn perform(&self, what: &str, assignment: Assignment, monitor: &str) -> Result<Conclusion, Status> {
        self.run(
            what,
            Settings::for_assignment(assignment),
            Arc::new(link(&self.network, monitor, &self.engine_address)?),
        )
        .await
    }

    /// Asks a question about the stack of `settings`.
    pub async fn ask(&self, what: &str, question: Value, settings: Settings) -> Result<Value, Status> {
        let settings = Settings { assignment: Some(Assignment::Question(question)), ..settings };
        match self.run(what, settings, Arc::clone(&self.engine)).await? {
            Conclusion::Answered(answer) => Ok(answer),
            _ => Err(mismatched()),
        }
    }

    async fn run(&self, what: &str, settings: Settings, link: Arc<GrpcLink>) -> Result<Conclusion, Status> {
        let cancellation = self.ended.child_token();
        let interrupted = self.interrupted.lock().unwrap_or_else(PoisonError::into_inner).clone();
        // The engine drops its call on Ctrl-C. The run is a task of its own, so that it still gets to report.
        let cancel_on_drop = cancellation.clone().drop_guard();
        let (performer, own) = (Arc::clone(&self.performer), cancellation.clone());
        let mut task = tokio::spawn(async move { performer.perform(settings, link, own).await });
        let outcome = tokio::select! {
            outcome = &mut task => outcome,
            () = interrupted.cancelled() => {
                cancellation.cancel();
                task.await
            }
        };
        cancel_on_drop.disarm();
        match outcome {
            Ok(Outcome { succeeded: true, conclusion, .. }) => conclusion.ok_or_else(mismatched),
            Ok(Outcome { engine_told: true, .. }) => Err(refusal(format!("{what} failed, as is reported separately"))),
            Ok(Outcome { text, .. }) => Err(refusal(format!("{what} failed:\n{text}"))),
            Err(error) => Err(refusal(format!("Wardian itself failed, which is a bug in it: {error}"))),
        }
    }
}

pub(crate) fn mismatched() -> Status {
    Status::internal("a run did not end with what it was asked for, which is a bug in Wardian")
}

fn link(network: &Network, monitor: &str, engine: &str) -> Result<GrpcLink, Status> {
    GrpcLink::within(network, monitor, engine).map_err(|error| refusal(format!("cannot reach the engine: {error}")))
}
