//! Streams an operation's events from the records, so that a watcher can come late, leave, and return.

use std::time::Duration;

use prost::Message;
use tonic::Code;
use wardian_service_store::{Phase, Records};

use super::door::{Bearer, Caller};
use super::error::{Result, internal, refuse};
use super::streams::{Outflow, batches};
use super::throttle::OpenStream;
use crate::{proto, shown};

/// How soon a watcher notices what rings no bell here, such as the end of its token.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

const BATCH: i64 = 100;

struct Watch {
    caller: Caller,
    id: String,
    after: i64,
    has_finished: bool,
    _stream: OpenStream,
}

impl Caller {
    pub async fn watch_operation(self, request: proto::WatchOperationRequest) -> Result<Outflow<proto::Event>> {
        let id = self.read(move |records, caller| caller.visible_operation(records, &request.id)).await?.id;
        let _stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let after = request.after.try_into().unwrap_or(i64::MAX);
        Ok(batches(Watch { caller: self, id, after, has_finished: false, _stream }, Watch::next))
    }

    /// The next events, and whether there will be no more. The last is made from the operation itself.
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
            let detail = Some(proto::event::Detail::Finished(shown::operation(&operation)));
            events.push(proto::Event {
                cursor: operation.events as u64 + 1,
                time: shown::time(operation.finished),
                detail,
            });
        }
        Ok((events, is_over))
    }
}

impl Watch {
    async fn next(mut self) -> Result<Option<(Vec<proto::Event>, Self)>> {
        let (mut bell, closing) = (self.caller.hub().bell(&self.id).subscribe(), self.caller.api.closing.clone());
        while !self.has_finished {
            let (id, after, was_closing) = (self.id.clone(), self.after, closing.is_cancelled());
            let (events, is_over) = self.caller.read(move |records, caller| caller.events(records, &id, after)).await?;
            self.has_finished = is_over;
            if let Some(last) = events.last() {
                self.after = last.cursor as i64;
                return Ok(Some((events, self)));
            }
            if was_closing && !is_over {
                return refuse(Code::Unavailable, "the service is stopping; watch again from the last cursor");
            }
            if !is_over {
                closing.run_until_cancelled(tokio::time::timeout(LOOK_INTERVAL, bell.changed())).await;
            }
        }
        Ok(None)
    }
}
