//! Streams an operation's events from the records, so that a watcher can come late, leave, and return.

use std::time::Duration;

use prost::Message;
use tonic::Code;
use wardian_service_store::{Phase, Records};

use super::auth::{Caller, Principal};
use super::error::{Result, internal, refuse};
use super::streams::{ResponseStream, batches};
use super::throttle::OpenStream;
use crate::{proto, to_proto};

/// How soon a watcher notices a change that has no notification in this process, such as the end of its token.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

const BATCH: i64 = 100;

struct Watch {
    caller: Caller,
    id: String,
    after: i64,
    only_past: bool,
    has_finished: bool,
    _stream: OpenStream,
}

impl Caller {
    pub async fn watch_operation(self, request: proto::WatchOperationRequest) -> Result<ResponseStream<proto::Event>> {
        let id = self.read(move |records, caller| caller.visible_operation(records, &request.id)).await?.id;
        let _stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let after = request.after.try_into().unwrap_or(i64::MAX);
        let only_past = request.only_past;
        Ok(batches(Watch { caller: self, id, after, only_past, has_finished: false, _stream }, Watch::next))
    }

    /// The next events, and whether there will be no more. The last event is not stored: it is made from the
    /// operation's record.
    fn events(&self, records: &mut Records, id: &str, after: i64) -> Result<(Vec<proto::Event>, bool)> {
        self.recheck(records)?;
        let operation = self.visible_operation(records, id)?;
        let decode = |(cursor, body): (i64, Vec<u8>)| {
            Ok(proto::Event { cursor: cursor as u64, ..proto::Event::decode(&body[..]).map_err(internal)? })
        };
        let mut events = records.events(id, after, BATCH)?.into_iter().map(decode).collect::<Result<Vec<_>>>()?;
        let is_over =
            operation.phase == Phase::Finished && after.saturating_add(events.len() as i64) >= operation.events;
        if is_over && after <= operation.events {
            let detail = Some(proto::event::Detail::Finished(to_proto::operation(&operation)));
            events.push(proto::Event {
                cursor: operation.events as u64 + 1,
                time: to_proto::time(operation.finished),
                detail,
            });
        }
        Ok((events, is_over))
    }
}

impl Watch {
    async fn next(mut self) -> Result<Option<(Vec<proto::Event>, Self)>> {
        let mut notifier = self.caller.app().notifier(&self.id).subscribe();
        let closing = self.caller.api.closing.clone();
        while !self.has_finished {
            let id = self.id.clone();
            let after = self.after;
            let was_closing = closing.is_cancelled();
            let (events, is_over) = self.caller.read(move |records, caller| caller.events(records, &id, after)).await?;
            self.has_finished = is_over || (self.only_past && events.len() < BATCH as usize);
            if let Some(last) = events.last() {
                self.after = last.cursor as i64;
                return Ok(Some((events, self)));
            }
            if was_closing && !self.has_finished {
                return refuse(Code::Unavailable, "the service is stopping; watch again from the last cursor");
            }
            if !self.has_finished {
                closing.run_until_cancelled(tokio::time::timeout(POLL_INTERVAL, notifier.changed())).await;
            }
        }
        Ok(None)
    }
}
