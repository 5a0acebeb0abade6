//! An operation's page, and the news that keeps it current.

use askama::Template;
use axum::extract::Path;
use futures::TryStreamExt;
use prost::Message;
use tokio::sync::{Semaphore, SemaphorePermit};
use tonic::Code;
use wardian_report::WaitGraph;

use super::changes::Changes;
use super::fields::Fields;
use super::log::Log;
use super::page::{Answer, Frame, render};
use super::picture::Picture;
use super::session::{Client, Session};
use crate::proto::event::Detail;
use crate::proto::stacks_server::Stacks;
use crate::proto::{self, Kind, Phase, Review, Right, Verdict};

/// Only so many pages with more than `LARGE_BYTES` of events are made at once. Smaller pages never wait.
static LARGE_PAGES: Semaphore = Semaphore::const_new(4);
const LARGE_BYTES: usize = 1 << 20;

/// What some of an operation's events add up to.
#[derive(Default)]
pub(super) struct Events {
    pub changes: Changes,
    log: Log,
    /// The last event's cursor.
    cursor: u64,
    /// Whether the operation has started or ended among them.
    has_new_phase: bool,
    /// A permit of `LARGE_PAGES`, once the events are large.
    permit: Option<SemaphorePermit<'static>>,
}

impl Events {
    pub async fn read(client: &Client, id: &str, after: u64) -> Answer<Self> {
        let request = proto::WatchOperationRequest { id: id.into(), after, only_past: true };
        let mut stream = client.call(Stacks::watch_operation, request).await?;
        let mut events = Self { cursor: after, ..Self::default() };
        let mut bytes = 0;
        while let Some(event) = stream.try_next().await.map_err(|status| client.fail(status))? {
            bytes += event.encoded_len();
            if bytes > LARGE_BYTES && events.permit.is_none() {
                events.permit = LARGE_PAGES.acquire().await.ok();
            }
            match event.detail {
                // A preview that starts again repeats all of its events.
                Some(Detail::Started(_)) => events = Self { has_new_phase: true, ..Self::default() },
                Some(Detail::Step(step)) => events.changes.add(step),
                Some(Detail::Log(log)) => events.log.add(&log),
                // The cursor stays before it, so a page that was made just before the end still hears of the end.
                Some(Detail::Finished(_)) => return Ok(Self { has_new_phase: true, ..events }),
                None => {}
            }
            events.cursor = event.cursor;
        }
        Ok(events)
    }
}

#[derive(Template)]
#[template(path = "operation/page.html")]
struct OperationPage {
    frame: Frame,
    session: Session,
    operation: proto::Operation,
    /// `None` before the stack's first up.
    stack: Option<proto::Stack>,
    events: Events,
    picture: Option<Picture>,
}

#[derive(Template)]
#[template(path = "operation/news.html")]
struct News {
    events: Events,
    picture: Option<Picture>,
}

pub(super) async fn show(session: Session, Path(id): Path<String>, fields: Fields) -> Answer {
    let operation = session.call(Stacks::get_operation, proto::GetOperationRequest { id: id.clone() }).await?;
    // A page that shows it as queued has to hear of its start, even if that comes between these two calls.
    let events =
        if operation.phase() == Phase::Queued { Events::default() } else { Events::read(&session, &id, 0).await? };
    let picture = picture_of(&session, &id, operation.verdict() == Verdict::Stalled, &fields).await?;
    let request = proto::ListStacksRequest { stack: operation.stack.clone(), ..Default::default() };
    let stack = session.call(Stacks::list_stacks, request).await.ok().and_then(|mut listed| listed.stacks.pop());
    render(OperationPage { frame: session.frame.clone(), session, operation, stack, events, picture }).await
}

pub(super) async fn news(client: Client, Path(id): Path<String>, fields: Fields) -> Answer {
    let events = Events::read(&client, &id, fields.number("after").unwrap_or(0)).await?;
    let picture = if events.has_new_phase { None } else { picture_of(&client, &id, false, &fields).await? };
    render(News { events, picture }).await
}

/// `None` if the operation has no graph now.
async fn picture_of(client: &Client, id: &str, has_stalled: bool, fields: &Fields) -> Answer<Option<Picture>> {
    let inspected = match client.call(Stacks::inspect_operation, proto::InspectOperationRequest { id: id.into() }).await
    {
        Err(failure) if matches!(failure.status.code(), Code::FailedPrecondition | Code::Unavailable) => {
            return Ok(None);
        }
        inspected => inspected?,
    };
    let focus = fields.number("focus").map(|index| index as usize);
    let draw = move || {
        let graph: WaitGraph = serde_json::from_str(&inspected.graph_json).ok()?;
        if graph.vertices.is_empty() {
            return None;
        }
        Some(Picture::of(&graph, inspected.omitted_vertices as usize, has_stalled, focus))
    };
    Ok(tokio::task::spawn_blocking(draw).await.unwrap_or_default())
}

/// The right that it takes to do, or to cancel, an operation of this kind.
fn right_for(kind: Kind) -> Right {
    match kind {
        Kind::Preview | Kind::Drift => Right::Preview,
        Kind::Destroy => Right::Destroy,
        _ => Right::Update,
    }
}

impl OperationPage {
    fn may(&self, right: Right) -> bool {
        self.session.may(right, &self.operation.stack_name())
    }

    fn may_cancel(&self) -> bool {
        let kind = self.operation.kind();
        let has_right = self.may(right_for(kind)) || (kind == Kind::Direct && self.may(Right::Direct));
        has_right && !self.operation.is_finished()
    }

    fn may_recover(&self) -> bool {
        self.stack.as_ref().is_some_and(|stack| self.session.may_recover(stack))
    }

    fn is_own(&self) -> bool {
        let proto::Operation { token, subject, .. } = &self.operation;
        *token == self.session.token.id || (!subject.is_empty() && *subject == self.session.token.subject)
    }

    /// Whether it is a preview whose plan could be carried out, as far as this page can tell.
    fn has_usable_plan(&self) -> bool {
        let operation = &self.operation;
        let has_plan = operation.kind() == Kind::Preview
            && operation.verdict() == Verdict::Succeeded
            && operation.unapprovable.is_empty();
        let comparable = |time: Option<prost_types::Timestamp>| time.map(|it| (it.seconds, it.nanos));
        let has_changed = self.stack.as_ref().is_some_and(|it| comparable(it.updated) > comparable(operation.started));
        has_plan && !has_changed && !matches!(operation.review(), Review::Rejected | Review::Lapsed)
    }

    fn may_run(&self) -> bool {
        self.has_usable_plan()
            && self.operation.review() != Review::Awaited
            && self.may(right_for(self.operation.action()))
    }

    fn needs_recovery(&self) -> bool {
        self.stack.as_ref().is_some_and(|stack| stack.interrupted_by == self.operation.id)
    }
}
