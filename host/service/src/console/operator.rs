//! The operator's pages: tenants with their use of quotas, the queue with its workers, and tokens.

use askama::Template;
use axum::extract::Path;

use super::actions::Confirmation;
use super::changes::Changes;
use super::fields::Fields;
use super::page::{Answer, Frame, redirect, render};
use super::session::Session;
use crate::app_state::show_size;
use crate::proto::operator_server::Operator;
use crate::proto::{self, Right};
use crate::to_proto::{RIGHTS, right_name};

const DAY_SECONDS: u64 = 24 * 3_600;

/// How much of one quota a tenant uses.
struct Usage {
    quota: &'static str,
    used: u64,
    most: u64,
    text: String,
}

impl proto::Tenant {
    fn usage(&self) -> [Usage; 3] {
        let quotas = self.quotas.unwrap_or_default();
        let count = |quota, used, most| Usage { quota, used, most, text: format!("{used} of {most}") };
        let storage = format!("{} of {}", show_size(self.storage), show_size(quotas.storage));
        [
            count("Running", self.running, quotas.concurrency),
            count("Queued", self.queued, quotas.queue),
            Usage { quota: "Storage", used: self.storage, most: quotas.storage, text: storage },
        ]
    }
}

#[derive(Template)]
#[template(path = "operator/tenants.html")]
struct TenantsPage {
    frame: Frame,
    tenants: Vec<proto::Tenant>,
    next_page: Option<String>,
}

pub(super) async fn tenants(session: Session, fields: Fields) -> Answer {
    let listed = session.call(Operator::list_tenants, proto::ListTenantsRequest { page: fields.page() }).await?;
    let next_page = fields.next_page(&listed.next_page);
    render(TenantsPage { frame: session.frame.clone(), tenants: listed.tenants, next_page }).await
}

#[derive(Template)]
#[template(path = "operator/tenant.html")]
struct TenantPage {
    frame: Frame,
    tenant: proto::Tenant,
}

pub(super) async fn tenant(session: Session, Path(name): Path<String>) -> Answer {
    let tenant = session.call(Operator::get_tenant, proto::GetTenantRequest { name }).await?;
    render(TenantPage { frame: session.frame.clone(), tenant }).await
}

#[derive(Template)]
#[template(path = "operator/queue.html")]
struct QueuePage {
    frame: Frame,
    queue: proto::Queue,
}

pub(super) async fn queue(session: Session) -> Answer {
    let queue = session.call(Operator::get_queue, proto::GetQueueRequest {}).await?;
    render(QueuePage { frame: session.frame.clone(), queue }).await
}

#[derive(Template)]
#[template(path = "operator/tokens.html")]
struct TokensPage {
    frame: Frame,
    tenant: String,
    tokens: Vec<proto::Token>,
    next_page: Option<String>,
    rights: [String; RIGHTS.len()],
}

pub(super) async fn tokens(session: Session, fields: Fields) -> Answer {
    let tenant = fields.text("tenant");
    let request = proto::ListTokensRequest { page: fields.page(), tenant: tenant.clone() };
    let proto::ListTokensResponse { tokens, next_page } = session.call(Operator::list_tokens, request).await?;
    let next_page = fields.next_page(&next_page);
    render(TokensPage { frame: session.frame.clone(), tenant, tokens, next_page, rights: RIGHTS.map(right_name) }).await
}

#[derive(Template)]
#[template(path = "operator/new_token.html")]
struct NewTokenPage {
    frame: Frame,
    tenant: String,
    secret: String,
}

pub(super) async fn create_token(session: Session, fields: Fields) -> Answer {
    let is_chosen = |right: &Right| fields.all("right").any(|name| name == right_name(*right));
    let patterns = fields.text("stacks");
    let tenant = fields.text("tenant");
    let request = proto::CreateTokenRequest {
        tenant: tenant.clone(),
        rights: RIGHTS.into_iter().filter(is_chosen).map(Into::into).collect(),
        operator: false,
        label: fields.text("label"),
        lifetime_seconds: fields.number("days").unwrap_or(0).saturating_mul(DAY_SECONDS),
        stacks: patterns.split([',', ' ']).filter(|pattern| !pattern.is_empty()).map(Into::into).collect(),
    };
    let secret = session.call(Operator::create_token, request).await?.secret;
    render(NewTokenPage { frame: session.frame.clone(), tenant, secret }).await
}

pub(super) async fn revoke_token(session: Session, Path(id): Path<String>, fields: Fields) -> Answer {
    if fields.has("confirmed") {
        session.call(Operator::revoke_token, proto::RevokeTokenRequest { id }).await?;
        return redirect("/tokens");
    }
    let own = if id == session.token.id { " It is the token that you are signed in with." } else { "" };
    render(Confirmation {
        frame: session.frame.clone(),
        question: "Revoke this token?".into(),
        consequence: format!("Whoever uses `{id}` is refused from now on, and that cannot be undone.{own}"),
        changes: Changes::default(),
        button: "Revoke the token".into(),
        back: "/tokens".into(),
    })
    .await
}
