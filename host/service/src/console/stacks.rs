//! A tenant's lists: its stacks, and its operations.

use askama::Template;

use super::fields::Fields;
use super::page::{Answer, Frame, redirect, render};
use super::session::{Client, Session};
use crate::proto;
use crate::proto::stacks_server::Stacks;

/// How many of the previews that await an approval a page lists.
const AWAITED_SHOWN: u32 = 100;

#[derive(Template)]
#[template(path = "stacks.html")]
struct StacksPage {
    frame: Frame,
    search: String,
    stacks: Vec<proto::Stack>,
    next_page: Option<String>,
    awaited: proto::ListOperationsResponse,
}

impl StacksPage {
    fn awaited_of(&self, stack: &proto::Stack) -> Option<&proto::Operation> {
        self.awaited.operations.iter().find(|preview| preview.stack == stack.name)
    }
}

#[derive(Template)]
#[template(path = "operations.html")]
struct OperationsPage {
    frame: Frame,
    stack: String,
    only_awaited: bool,
    operations: Vec<proto::Operation>,
    next_page: Option<String>,
}

pub(super) async fn awaited(client: &Client, stack: Option<proto::StackName>) -> Answer<proto::ListOperationsResponse> {
    let page = Some(proto::Page { size: AWAITED_SHOWN, token: String::new() });
    let request = proto::ListOperationsRequest { page, stack, awaiting_approval: true, ..Default::default() };
    client.call(Stacks::list_operations, request).await
}

pub(super) async fn list(session: Session, fields: Fields) -> Answer {
    if session.is_operator() {
        return redirect("/tenants");
    }
    let search = fields.text("search");
    let request = proto::ListStacksRequest { page: fields.page(), search: search.clone(), stack: None };
    let proto::ListStacksResponse { stacks, next_page } = session.call(Stacks::list_stacks, request).await?;
    let awaited = awaited(&session, None).await?;
    let next_page = fields.next_page(&next_page);
    render(StacksPage { frame: session.frame.clone(), search, stacks, next_page, awaited }).await
}

pub(super) async fn operations(session: Session, fields: Fields) -> Answer {
    let stack = fields.text("stack");
    let (project, name) = stack.split_once('/').unwrap_or((&stack, ""));
    let only_awaited = fields.has("awaited");
    let request = proto::ListOperationsRequest {
        page: fields.page(),
        stack: if stack.is_empty() {
            None
        } else {
            Some(proto::StackName { project: project.into(), name: name.into() })
        },
        awaiting_approval: only_awaited,
        ..Default::default()
    };
    let proto::ListOperationsResponse { operations, next_page } =
        session.call(Stacks::list_operations, request).await?;
    let next_page = fields.next_page(&next_page);
    render(OperationsPage { frame: session.frame.clone(), stack, only_awaited, operations, next_page }).await
}
