//! What a worker does with an operation that Temporal gives it: runs it, or takes it from a worker that is gone.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures::future::BoxFuture;
use serde_json::json;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use wardian_service_operation::Severity;
use wardian_service_postgres::Question;
use wardian_service_store::{Error, Kind, Operation, Phase, Records, Stop, now};
use wardian_service_temporal::{Attendant, Progress};

use super::Member;
use super::buckets::Buckets;
use crate::audit::Actor;
use crate::error::Result;
use crate::proto::event::Detail;
use crate::server::Work;
use crate::shown;
use crate::work::{Worker, finish};

/// A preview may itself be what kills its workers.
const MAX_PREVIEW_ATTEMPTS: i64 = 3;

/// How often an operation's record is read once its activity has been cancelled, which happens only once.
const CLOSE_WATCH: Duration = Duration::from_millis(250);

const RECONNECT_PAUSE: Duration = Duration::from_secs(2);

/// How long a drained worker waits for Temporal to hear of its last operations.
const FAREWELL_WAIT: Duration = Duration::from_secs(5);

struct Hand {
    member: Arc<Member>,
    worker: Arc<Worker>,
    /// Temporal counts too, but forgets what is running when its connection is made anew.
    room: Semaphore,
}

impl Member {
    pub async fn as_worker(self: &Arc<Self>, worker: Arc<Worker>) -> anyhow::Result<Work> {
        Buckets(self.database.clone()).try_out().await.context(
            "the role of an operation cannot log in to the database; let `all` users do so with a password in \
             pg_hba.conf, and leave CONNECT granted to PUBLIC",
        )?;
        let room = Semaphore::new(self.hub.config.concurrency);
        Ok(Box::pin(Arc::new(Hand { member: Arc::clone(self), worker, room }).work()))
    }
}

impl Hand {
    async fn work(self: Arc<Self>) {
        let Member { hub, database, temporal, leases, .. } = &*self.member;
        let poll = async {
            while let Err(error) = temporal.work(self.clone(), hub.config.concurrency, hub.draining.clone()).await {
                tracing::error!(%error, "Temporal could not be asked for work");
                tokio::time::sleep(RECONNECT_PAUSE).await;
            }
        };
        let (polled, drained) = (CancellationToken::new(), async {
            hub.draining.cancelled().await;
            let _all = self.room.acquire_many(hub.config.concurrency as u32).await;
        });
        tokio::select! {
            never = self.member.keep_offering() => never,
            never = leases.keep() => never,
            never = database.hear_questions(|question| _ = tokio::spawn(self.clone().answer(question))) => never,
            never = async { poll.await; polled.cancel(); std::future::pending().await } => never,
            _ = async { drained.await; tokio::time::timeout(FAREWELL_WAIT, polled.cancelled()).await } => {}
        }
    }

    async fn answer(self: Arc<Self>, question: Question) {
        let Some(graph) = self.worker.wait_graph(&question.claim).await else { return };
        if let Err(error) = self.member.database.answer(&question, json!(graph).to_string().into_bytes()).await {
            tracing::warn!(%error, "a wait graph could not be given");
        }
    }

    async fn see_to(&self, id: &str, cancellation: &CancellationToken) -> Result<Progress> {
        let Member { hub, leases, stirred, .. } = &*self.member;
        let Some(record) = self.unfinished(id).await? else { return Ok(Progress::Finished) };
        // Temporal also loses sight of a healthy worker, as when it is down itself. That one keeps what it has.
        if record.phase == Phase::Running && leases.is_held(&record.worker).await? {
            return Ok(Progress::Unfinished);
        }
        let claim = Worker::new_claim();
        let _lease = leases.take(claim.clone(), "claims").await?;
        if record.phase == Phase::Running {
            self.take_over(record, claim.clone()).await?;
        }
        let own = id.to_owned();
        if let Some(record) = hub.store.write(move |records| records.claim(&own, &claim, now())).await? {
            stirred.notify_one();
            tokio::select! {
                biased;
                () = Arc::clone(&self.worker).perform(record.clone()) => {}
                never = self.heed(&record, cancellation) => never,
            }
        }
        stirred.notify_one();
        Ok(if self.unfinished(id).await?.is_some() { Progress::Unfinished } else { Progress::Finished })
    }

    /// Nothing either for one whose turn has not come, since it will be offered then.
    async fn unfinished(&self, id: &str) -> Result<Option<Operation>, Error> {
        let id = id.to_owned();
        self.member.hub.store.read(move |records| Ok(records.operation(&id)?.filter(|it| it.offered != 0))).await
    }

    /// The old worker loses its claim, and then its engine loses the states. Only after that does the operation end, or
    /// start again.
    async fn take_over(&self, lost: Operation, claim: String) -> Result<()> {
        let hub = &self.member.hub;
        let Some(record) = hub.store.write(move |records| records.take_over(&lost, &claim)).await? else {
            return Ok(());
        };
        tracing::warn!(tenant = record.tenant, operation = record.id, "an operation's worker is gone");
        if record.kind != Kind::Preview {
            return finish::interrupt(hub, &record, "its worker died, or stopped answering").await;
        }
        if record.attempts >= MAX_PREVIEW_ATTEMPTS {
            return finish::interrupt(hub, &record, &format!("{} workers were lost while it ran", record.attempts))
                .await;
        }
        finish::dismiss(hub, &record).await?;
        let retry = move |records: &mut Records| {
            if records.requeue(&record)? {
                let notice =
                    shown::log(Severity::Warning, "its worker was lost, so it starts again".into(), String::new());
                records.add_events(&record.id, &[shown::stored_event(Detail::Log(notice))])?;
                Actor::of(&record).did(records, "operation-retried", json!({"attempt": record.attempts + 1}))?;
            }
            Ok(())
        };
        hub.store.write(retry).await
    }

    /// Stops the operation when the records say to, or no longer have it under this claim.
    async fn heed<Never>(&self, record: &Operation, cancellation: &CancellationToken) -> Never {
        let interval = self.member.hub.config.heartbeat_time / 4;
        loop {
            if cancellation.is_cancelled() {
                tokio::time::sleep(CLOSE_WATCH).await;
            } else {
                cancellation.run_until_cancelled(tokio::time::sleep(interval)).await;
            }
            let Ok(current) = self.unfinished(&record.id).await else { continue };
            match current.filter(|it| it.worker == record.worker).map_or(Stop::AtOnce, |it| it.stop) {
                Stop::No => {}
                stop => self.worker.stop(&record.worker, stop),
            }
        }
    }
}

impl Attendant for Hand {
    fn attend(self: Arc<Self>, operation: String, cancellation: CancellationToken) -> BoxFuture<'static, Progress> {
        Box::pin(async move {
            let (hub, place) = (&self.member.hub, self.room.try_acquire());
            if place.is_err() || hub.draining.is_cancelled() || hub.require_room().is_err() {
                return Progress::Unfinished;
            }
            // A failure is in the log already.
            self.see_to(&operation, &cancellation).await.unwrap_or(Progress::Unfinished)
        })
    }
}
