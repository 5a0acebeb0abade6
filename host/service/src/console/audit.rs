//! The audit log, newest first: a tenant's own records, or for an operator all of them.

use askama::Template;
use serde_json::{Map, Value as Json};
use wardian_report::clip;

use super::fields::{Fields, query};
use super::page::{Answer, Frame, render};
use super::session::Session;
use crate::proto;
use crate::proto::operator_server::Operator;
use crate::proto::stacks_server::Stacks;

const PAGE_SIZE: usize = 100;

/// `wardian audit` prints a longer detail whole.
const DETAIL_LENGTH: usize = 300;

#[derive(Template)]
#[template(path = "audit.html")]
struct AuditPage {
    frame: Frame,
    is_operator: bool,
    tenant: String,
    filter: proto::AuditFilter,
    records: Vec<proto::AuditRecord>,
    next_page: Option<String>,
}

impl proto::AuditRecord {
    fn details(&self) -> Vec<(String, String)> {
        let detail: Map<String, Json> = serde_json::from_str(&self.detail_json).unwrap_or_default();
        let texts =
            detail.into_iter().map(|(key, value)| (key, value.as_str().map_or_else(|| value.to_string(), Into::into)));
        let said = texts.filter(|(_, text)| !matches!(text.as_str(), "" | "null" | "[]" | "{}"));
        said.map(|(key, text)| (key, clip(&text, DETAIL_LENGTH))).collect()
    }

    fn actor(&self) -> &str {
        if self.subject.is_empty() { &self.token } else { &self.subject }
    }
}

fn only(name: &str, value: &str) -> String {
    query([(name, value)])
}

pub(super) async fn list(session: Session, fields: Fields) -> Answer {
    let tenant = fields.text("tenant");
    let filter = proto::AuditFilter {
        action: fields.text("action"),
        actor: fields.text("actor"),
        operation: fields.text("operation"),
        before: fields.number("page").unwrap_or(0),
        newest_first: true,
    };
    let is_operator = session.is_operator();
    let stream = if is_operator {
        let request = proto::ExportAuditRequest { after: 0, tenant: tenant.clone(), filter: Some(filter.clone()) };
        session.call(Operator::export_audit, request).await?
    } else {
        session.call(Stacks::read_audit, proto::ReadAuditRequest { after: 0, filter: Some(filter.clone()) }).await?
    };
    let mut records = session.collect(stream, PAGE_SIZE + 1).await?;
    let mut next_page = None;
    if records.len() > PAGE_SIZE {
        records.truncate(PAGE_SIZE);
        next_page = fields.next_page(&records[PAGE_SIZE - 1].sequence.to_string());
    }
    render(AuditPage { frame: session.frame.clone(), is_operator, tenant, filter, records, next_page }).await
}
