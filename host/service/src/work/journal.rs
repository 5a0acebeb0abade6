//! Writes an operation's progress as it comes: events for whoever watches, and steps and denials for the audit log.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use wardian_service_operation::{Denial, OperationSpec, Progress, Severity, StepStatus, Stop};
use wardian_service_store::{Operation, Records};

use super::pause_before_retry;
use crate::audit::Actor;
use crate::hub::Hub;
use crate::proto::event::Detail;
use crate::{proto, shown};

/// The most that goes into one transaction.
const BATCH: usize = 256;

/// The room for what the engine and the reports add to a program's own log.
const SPARE_LOG_BYTES: u64 = 1 << 20;

pub(super) struct Journal<'a> {
    hub: &'a Hub,
    record: Arc<Operation>,
    /// Nothing else bounds what providers and plugins log. Nothing is left once it has been passed.
    log_room: Option<u64>,
}

#[derive(Default)]
struct Page {
    events: Vec<Vec<u8>>,
    entries: Vec<(&'static str, Json)>,
}

impl<'a> Journal<'a> {
    pub fn new(hub: &'a Hub, record: &Operation, order: &OperationSpec) -> Self {
        Self {
            hub,
            record: Arc::new(record.clone()),
            log_room: Some(order.terms.limits.log_size.saturating_add(SPARE_LOG_BYTES)),
        }
    }

    /// Goes on until the operation has `ended` and all is written.
    pub async fn keep(mut self, mut progress: mpsc::Receiver<Progress>, ended: &CancellationToken, stop: &Stop) {
        loop {
            let mut batch = Vec::new();
            if ended.run_until_cancelled(progress.recv_many(&mut batch, BATCH)).await.is_none() {
                progress.close();
                progress.recv_many(&mut batch, BATCH).await;
            }
            if batch.is_empty() {
                return;
            }
            let mut page = Page::default();
            batch.into_iter().for_each(|progress| self.note(progress, &mut page));
            self.write(page, stop).await;
        }
    }

    fn note(&mut self, progress: Progress, page: &mut Page) {
        let warning = |message, urn| Detail::Log(shown::log(Severity::Warning, message, urn));
        let detail = match progress {
            Progress::Step(step) => {
                let is_made = matches!(step.status, StepStatus::Done | StepStatus::Failed);
                let entry = || json!({"op": step.op, "urn": step.urn, "failed": step.status == StepStatus::Failed});
                page.entries.extend(is_made.then(|| ("step", entry())));
                Detail::Step(shown::step(step))
            }
            Progress::Denial(Denial { grant, entry, what }) => {
                self.hub.metrics.denied(&self.record.tenant, grant);
                return page.entries.push(("denial", json!({"grant": grant, "entry": entry, "what": what})));
            }
            Progress::Settled { message, urn } => {
                page.entries.push(("step-settled", json!({"urn": urn, "how": message})));
                warning(message, urn)
            }
            Progress::Log { severity, message, urn } => {
                let Some(room) = self.log_room else { return };
                self.log_room = room.checked_sub((message.len() + urn.len() + size_of::<proto::Log>()) as u64);
                match self.log_room {
                    Some(_) => Detail::Log(shown::log(severity, message, urn)),
                    None => {
                        warning("the log has passed `limits.log-size`, and the rest is dropped".into(), String::new())
                    }
                }
            }
        };
        page.events.push(shown::stored_event(detail));
    }

    /// While this fails, as on a full disk, the engine is held up. It is let go when the operation is to stop.
    async fn write(&self, page: Page, stop: &Stop) {
        let (events, entries) = (Arc::new(page.events), Arc::new(page.entries));
        loop {
            let (events, entries, record) = (Arc::clone(&events), Arc::clone(&entries), Arc::clone(&self.record));
            let written = if entries.is_empty() {
                self.hub.store.add_claimed_events(record, events).await
            } else {
                let write = move |records: &mut Records| {
                    if !records.is_claimed(&record)? {
                        return Ok(());
                    }
                    records.add_events(&record.id, &events)?;
                    let actor = Actor::of(&record);
                    entries.iter().try_for_each(|(action, detail)| actor.did(records, action, detail.clone()))
                };
                self.hub.store.write(write).await
            };
            let Err(error) = written else {
                return self.hub.bell(&self.record.id).send_replace(());
            };
            tracing::error!(%error, operation = self.record.id, "an operation's events could not be recorded");
            if pause_before_retry(&stop.gently).await.is_none() {
                return;
            }
        }
    }
}
