//! Writes an operation's progress as it comes: events for whoever watches, and drift and denials for the audit log.
//!
//! A step that changes a resource is audited with its entry in the journal.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use wardian_service_operation::{DRIFT, DenialRecord, GONE, LogSeverity, OperationEvent, OperationSpec};
use wardian_service_store::{AuditEntry, Operation, Records};

use super::pause_before_retry;
use crate::app_state::AppState;
use crate::audit::Actor;
use crate::proto::event::Detail;
use crate::{proto, to_proto};

/// The most events that go into one transaction.
const BATCH: usize = 256;

/// The bytes that the engine and the reports may log beyond a program's own `limits.log-size`.
const SPARE_LOG_BYTES: u64 = 1 << 20;

pub(super) struct Progress<'a> {
    app: &'a AppState,
    record: Arc<Operation>,
    /// The bytes that may still be logged, or `None` once the limit is exceeded. This is the only bound on what
    /// providers and plugins log.
    log_bytes_left: Option<u64>,
}

#[derive(Default)]
struct Batch {
    events: Vec<Vec<u8>>,
    entries: Vec<AuditEntry>,
}

impl<'a> Progress<'a> {
    pub fn new(app: &'a AppState, record: &Operation, spec: &OperationSpec) -> Self {
        Self {
            app,
            record: Arc::new(record.clone()),
            log_bytes_left: Some(spec.permissions.limits.log_size.saturating_add(SPARE_LOG_BYTES)),
        }
    }

    /// Writes events until the operation has `ended` and all of them are written.
    pub async fn run(mut self, mut events: mpsc::Receiver<OperationEvent>, ended: &CancellationToken) {
        loop {
            let mut received = Vec::new();
            if ended.run_until_cancelled(events.recv_many(&mut received, BATCH)).await.is_none() {
                events.close();
                events.recv_many(&mut received, BATCH).await;
            }
            if received.is_empty() {
                return;
            }
            let mut batch = Batch::default();
            for event in received {
                self.add_to_batch(event, &mut batch);
            }
            self.write(batch).await;
        }
    }

    fn add_to_batch(&mut self, event: OperationEvent, batch: &mut Batch) {
        let warning = |message, urn| Detail::Log(to_proto::log(LogSeverity::Warning, message, urn));
        let actor = Actor::of_operation(&self.record);
        let detail = match event {
            OperationEvent::Step(step) => {
                if [DRIFT, GONE].contains(&step.op.as_str()) {
                    batch.entries.push(actor.step_entry(&step.op, &step.urn, false));
                }
                Detail::Step(to_proto::step(step))
            }
            OperationEvent::Denial(DenialRecord { grant, entry, what }) => {
                self.app.metrics.denied(&self.record.tenant, grant);
                batch.entries.push(actor.entry("denial", json!({"grant": grant, "entry": entry, "what": what})));
                return;
            }
            OperationEvent::Settled { message, urn } => {
                batch.entries.push(actor.entry("step-settled", json!({"urn": urn, "how": message})));
                warning(message, urn)
            }
            OperationEvent::Log { severity, message, urn } => {
                let Some(bytes_left) = self.log_bytes_left else { return };
                self.log_bytes_left =
                    bytes_left.checked_sub((message.len() + urn.len() + size_of::<proto::Log>()) as u64);
                match self.log_bytes_left {
                    Some(_) => Detail::Log(to_proto::log(severity, message, urn)),
                    None => {
                        warning("the log has passed `limits.log-size`, and the rest is dropped".into(), String::new())
                    }
                }
            }
        };
        batch.events.push(to_proto::stored_event(detail));
    }

    /// Retries a failed write, as on a full disk, which holds up the engine. It gives up only if the service is killed.
    async fn write(&self, batch: Batch) {
        let batch = Arc::new(batch);
        loop {
            let batch = Arc::clone(&batch);
            let write = move |records: &mut Records, operation: &Operation| {
                records.add_events(&operation.id, &batch.events)?;
                records.append_audit(&batch.entries)
            };
            let Err(error) = self.app.store.write_claimed(Arc::clone(&self.record), write).await else {
                self.app.notifier(&self.record.id).send_replace(());
                return;
            };
            tracing::error!(%error, operation = self.record.id, "an operation's events could not be recorded");
            if pause_before_retry(&self.app.stop_all.at_once).await.is_none() {
                return;
            }
        }
    }
}
