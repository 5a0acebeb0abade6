//! What the console's buttons do. A button that would destroy something first leads to a page that says what.

use askama::Template;
use axum::extract::Path;

use super::changes::Changes;
use super::fields::Fields;
use super::operation::Events;
use super::page::{Answer, Frame, redirect, render};
use super::session::Session;
use super::stack::StackVisit;
use super::words;
use crate::proto::stacks_server::Stacks;
use crate::proto::{self, Kind, Review};

#[derive(Template)]
#[template(path = "confirm.html")]
pub(super) struct Confirmation {
    pub frame: Frame,
    pub question: String,
    pub consequence: String,
    /// The page lists the planned removals among these.
    pub changes: Changes,
    pub button: String,
    /// The URL of the link "Go back".
    pub back: String,
}

async fn operation_of(session: &Session, id: &str) -> Answer<proto::Operation> {
    session.call(Stacks::get_operation, proto::GetOperationRequest { id: id.into() }).await
}

/// The question to ask before a preview's plan goes ahead, unless it has been answered or the plan destroys nothing.
async fn question_for(
    session: &Session,
    preview: &proto::Operation,
    fields: &Fields,
    verb: &str,
) -> Answer<Option<Confirmation>> {
    if fields.has("confirmed") {
        return Ok(None);
    }
    let changes = Events::read(session, &preview.id, 0).await?.changes;
    let resources = match changes.removals().len() {
        0 => return Ok(None),
        count => words::counted(count, "resource"),
    };
    Ok(Some(Confirmation {
        frame: session.frame.clone(),
        question: format!("{verb} a plan that destroys {resources}?"),
        consequence: format!(
            "It deletes or replaces these resources of `{}`, and that cannot be undone.",
            preview.stack_name()
        ),
        changes,
        button: format!("{verb}, and destroy {resources}"),
        back: preview.url(),
    }))
}

async fn review(session: &Session, id: String, review: Review) -> Answer {
    let request = proto::ReviewOperationRequest { id, review: review.into() };
    redirect(&session.call(Stacks::review_operation, request).await?.url())
}

pub(super) async fn approve(session: Session, Path(id): Path<String>, fields: Fields) -> Answer {
    match question_for(&session, &operation_of(&session, &id).await?, &fields, "Approve").await? {
        Some(question) => render(question).await,
        None => review(&session, id, Review::Approved).await,
    }
}

pub(super) async fn reject(session: Session, Path(id): Path<String>) -> Answer {
    review(&session, id, Review::Rejected).await
}

pub(super) async fn run_plan(session: Session, Path(id): Path<String>, fields: Fields) -> Answer {
    let preview = operation_of(&session, &id).await?;
    if let Some(question) = question_for(&session, &preview, &fields, "Run").await? {
        return render(question).await;
    }
    let request = proto::SubmitRequest {
        kind: preview.previews,
        stack: preview.stack,
        // A second click leads to the first one's operation.
        idempotency_key: format!("console/{id}/{}", fields.text("attempt")),
        approved_preview: id,
        same_as_preview: true,
        ..Default::default()
    };
    submit(&session, request).await
}

async fn submit(session: &Session, request: proto::SubmitRequest) -> Answer {
    redirect(&session.call(Stacks::submit, request).await?.url())
}

pub(super) async fn cancel(session: Session, Path(id): Path<String>) -> Answer {
    redirect(&session.call(Stacks::cancel_operation, proto::CancelOperationRequest { id, force: false }).await?.url())
}

pub(super) async fn kill(session: Session, Path(id): Path<String>, fields: Fields) -> Answer {
    if fields.has("confirmed") {
        let request = proto::CancelOperationRequest { id, force: true };
        return redirect(&session.call(Stacks::cancel_operation, request).await?.url());
    }
    let operation = operation_of(&session, &id).await?;
    let consequence = format!(
        "Nobody will know whether its steps in flight have taken effect, and `{}` takes no update until it is recovered.",
        operation.stack_name()
    );
    render(Confirmation {
        frame: session.frame.clone(),
        question: "Kill this operation's engine?".into(),
        consequence,
        changes: Changes::default(),
        button: "Kill the engine".into(),
        back: operation.url(),
    })
    .await
}

fn request_on(visit: &StackVisit, kind: Kind) -> proto::SubmitRequest {
    proto::SubmitRequest {
        kind: kind.into(),
        stack: visit.name(),
        preview_only: kind != Kind::Drift,
        ..Default::default()
    }
}

pub(super) async fn check_for_drift(visit: StackVisit) -> Answer {
    submit(&visit.session, request_on(&visit, Kind::Drift)).await
}

pub(super) async fn preview_destroy(visit: StackVisit) -> Answer {
    submit(&visit.session, request_on(&visit, Kind::Destroy)).await
}

pub(super) async fn preview_rollback(visit: StackVisit, fields: Fields) -> Answer {
    let rollback = Some(proto::Rollback { version: fields.number("version").unwrap_or(0) });
    submit(&visit.session, proto::SubmitRequest { rollback, ..request_on(&visit, Kind::Up) }).await
}

#[derive(Template)]
#[template(path = "stack/recover.html")]
struct RecoveryPage {
    frame: Frame,
    stack: proto::Stack,
    pending: Vec<proto::Step>,
    /// The ID of the preview that the recovery is bound to, or empty.
    approved: String,
}

async fn pending_steps(StackVisit { session, stack, .. }: &StackVisit) -> Answer<Vec<proto::Step>> {
    if stack.interrupted_by.is_empty() {
        return Ok(Vec::new());
    }
    Ok(operation_of(session, &stack.interrupted_by).await?.pending_steps)
}

pub(super) async fn ask_to_recover(visit: StackVisit, fields: Fields) -> Answer {
    let pending = pending_steps(&visit).await?;
    render(RecoveryPage { frame: visit.frame(), stack: visit.stack, pending, approved: fields.text("approved") }).await
}

pub(super) async fn recover(visit: StackVisit, fields: Fields) -> Answer {
    if fields.text("interrupted") != visit.stack.interrupted_by {
        let problem = "the stack has had a recovery since this form was made";
        return Err(visit.session.fail(tonic::Status::failed_precondition(problem)));
    }
    let pending = pending_steps(&visit).await?.into_iter().enumerate();
    let ids = pending.map(|(place, step)| (step.urn, fields.text(&format!("id-{place}"))));
    let request = proto::RecoverRequest {
        stack: visit.name(),
        adopt: ids.filter(|(_, id)| !id.is_empty()).collect(),
        preview_only: visit.stack.protected && !fields.has("approved"),
        approved_preview: fields.text("approved"),
        ..Default::default()
    };
    redirect(&visit.session.call(Stacks::recover, request).await?.url())
}
