//! A stack's pages: its resources, outputs, configuration and history. Only a form that is posted shows secrets.

use askama::Template;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use serde_json::{Map, Value as Json};
use tonic::Status;

use super::changes::Changes;
use super::fields::Fields;
use super::page::{Answer, Frame, render};
use super::session::Session;
use super::tree::{self, Row};
use super::{Console, stacks, words};
use crate::configuration::HIDDEN;
use crate::proto::stacks_server::Stacks;
use crate::proto::{self, Kind, Right, Verdict};

/// A visit to one of a stack's pages, with what the head of each of them shows.
pub(super) struct StackVisit {
    pub session: Session,
    pub stack: proto::Stack,
    awaited: Vec<proto::Operation>,
}

impl FromRequestParts<Console> for StackVisit {
    type Rejection = super::page::Failure;

    async fn from_request_parts(parts: &mut Parts, console: &Console) -> Answer<Self> {
        let session = Session::from_request_parts(parts, console).await?;
        let Path((project, name)) = Path::from_request_parts(parts, console).await.unwrap_or(Path(Default::default()));
        let name = Some(proto::StackName { project, name });
        let request = proto::ListStacksRequest { stack: name.clone(), ..Default::default() };
        let stack = session.call(Stacks::list_stacks, request).await?.stacks.pop().unwrap_or_default();
        let awaited = stacks::awaited(&session, name).await?.operations;
        Ok(Self { session, stack, awaited })
    }
}

impl StackVisit {
    pub fn name(&self) -> Option<proto::StackName> {
        self.stack.name.clone()
    }

    pub fn frame(&self) -> Frame {
        self.session.frame.clone()
    }

    /// The name of the tab that this page is under.
    fn tab(&self) -> &'static str {
        let path = self.session.frame.path.split('?').next().unwrap_or_default();
        match path.strip_prefix(&self.stack.url()) {
            Some("/outputs") => "Outputs",
            Some("/config") => "Configuration",
            Some("/history" | "/diff") => "History",
            _ => "Resources",
        }
    }

    fn may(&self, right: Right) -> bool {
        self.session.may(right, &self.stack.full_name())
    }

    fn may_recover(&self) -> bool {
        self.session.may_recover(&self.stack)
    }

    fn may_see_secrets(&self) -> bool {
        self.may(Right::Update) || self.may(Right::Direct)
    }

    fn object(&self, json: &str) -> Answer<Vec<Value>> {
        let too_deep = |_| self.session.fail(Status::failed_precondition("a value is nested too deeply to be shown"));
        let entries: Map<String, Json> = serde_json::from_str(json).map_err(too_deep)?;
        let value = |(key, value)| match value {
            Json::String(text) => Value { key, text },
            other => Value { key, text: format!("{other:#}") },
        };
        Ok(entries.into_iter().map(value).collect())
    }
}

struct Value {
    key: String,
    text: String,
}

#[derive(Template)]
#[template(path = "stack/resources.html")]
struct ResourcesPage {
    frame: Frame,
    visit: StackVisit,
    search: String,
    rows: Vec<Row>,
}

pub(super) async fn resources(visit: StackVisit, fields: Fields) -> Answer {
    let session = &visit.session;
    let request = proto::ListResourcesRequest { stack: visit.name(), ..Default::default() };
    let resources = session.collect(session.call(Stacks::list_resources, request).await?, usize::MAX).await?;
    let search = fields.text("search");
    render(ResourcesPage { frame: visit.frame(), rows: tree::rows(resources, &search), visit, search }).await
}

/// The page of a resource, of the outputs or of the configuration.
#[derive(Template)]
#[template(path = "stack/values.html")]
struct ValuesPage {
    frame: Frame,
    visit: StackVisit,
    title: String,
    tables: Vec<(&'static str, Vec<Value>)>,
    shows_secrets: bool,
    /// What to do if there is no value.
    help: String,
}

impl ValuesPage {
    fn hides_secrets(&self) -> bool {
        !self.shows_secrets && self.tables.iter().flat_map(|(_, values)| values).any(|it| it.text.contains(HIDDEN))
    }
}

pub(super) async fn resource(visit: StackVisit, fields: Fields) -> Answer {
    let session = &visit.session;
    let urn = fields.all("urn").next().filter(|urn| !urn.is_empty()).unwrap_or("?").to_owned();
    let title = words::name_in(&urn).to_owned();
    let request = proto::ListResourcesRequest { stack: visit.name(), urn, show_secrets: fields.is_posted };
    let mut tables = Vec::new();
    for resource in session.collect(session.call(Stacks::list_resources, request).await?, usize::MAX).await? {
        let facts = [("Type", resource.r#type), ("ID", resource.id), ("URN", resource.urn)];
        let facts = facts.into_iter().filter(|(_, text)| !text.is_empty());
        let heading = if resource.replaced { "Replaced, and still to be deleted" } else { "" };
        tables.push((heading, facts.map(|(key, text)| Value { key: key.into(), text }).collect()));
        for (heading, json) in [("Inputs", resource.inputs_json), ("Outputs", resource.outputs_json)] {
            let mut values = visit.object(&json)?;
            // The engine and providers keep notes of their own under such keys.
            values.retain(|value| !value.key.starts_with("__"));
            tables.push((heading, values));
        }
    }
    let help = "It has none.".into();
    let shows_secrets = fields.is_posted;
    render(ValuesPage { frame: visit.frame(), visit, title, tables, shows_secrets, help }).await
}

pub(super) async fn outputs(visit: StackVisit, fields: Fields) -> Answer {
    let shows_secrets = fields.is_posted;
    let request = proto::GetOutputsRequest { stack: visit.name(), show_secrets: shows_secrets, owner: String::new() };
    let outputs = visit.session.call(Stacks::get_outputs, request).await?;
    let tables = vec![("", visit.object(&outputs.outputs_json)?)];
    let help = "The stack has no outputs. What its program exports is shown here after an up.".into();
    let title = "Outputs".into();
    render(ValuesPage { frame: visit.frame(), visit, title, tables, shows_secrets, help }).await
}

pub(super) async fn config(visit: StackVisit, fields: Fields) -> Answer {
    let shows_secrets = fields.is_posted;
    let version = fields.number("version").unwrap_or(0);
    let request =
        proto::GetConfigRequest { stack: visit.name(), show_secrets: shows_secrets, version, key: String::new() };
    let values = visit.session.call(Stacks::get_config, request).await?.values;
    let tables = vec![("", values.into_iter().map(|it| Value { key: it.key, text: it.value }).collect())];
    let (title, help) = match version {
        0 => {
            let command = format!("wardian config set {} KEY VALUE", visit.stack.full_name());
            ("Configuration".into(), format!("The stack remembers no configuration. Give it some with `{command}`."))
        }
        _ => (format!("Configuration of version {version}"), "That version had no configuration.".into()),
    };
    render(ValuesPage { frame: visit.frame(), visit, title, tables, shows_secrets, help }).await
}

#[derive(Template)]
#[template(path = "stack/history.html")]
struct HistoryPage {
    frame: Frame,
    visit: StackVisit,
    versions: Vec<proto::Operation>,
    next_page: Option<String>,
}

impl HistoryPage {
    fn offers_rollback(&self, version: &proto::Operation) -> bool {
        let is_former_up = version.kind() == Kind::Up && version.version < self.visit.stack.version;
        is_former_up && version.verdict() == Verdict::Succeeded && self.visit.may(Right::Preview)
    }
}

pub(super) async fn history(visit: StackVisit, fields: Fields) -> Answer {
    let request = proto::ListVersionsRequest { stack: visit.name(), page: fields.page() };
    let listed = visit.session.call(Stacks::list_versions, request).await?;
    let next_page = fields.next_page(&listed.next_page);
    render(HistoryPage { frame: visit.frame(), visit, versions: listed.operations, next_page }).await
}

#[derive(Template)]
#[template(path = "stack/diff.html")]
struct DiffPage {
    frame: Frame,
    visit: StackVisit,
    from: u64,
    to: u64,
    changes: Changes,
}

pub(super) async fn diff(visit: StackVisit, fields: Fields) -> Answer {
    let session = &visit.session;
    let to = fields.number("to").unwrap_or(visit.stack.version);
    let from = fields.number("from").unwrap_or(to.saturating_sub(1));
    let request = proto::DiffVersionsRequest { stack: visit.name(), from, to };
    let mut changes = Changes::default();
    for step in session.collect(session.call(Stacks::diff_versions, request).await?, usize::MAX).await? {
        changes.add(proto::Step { status: proto::StepStatus::Unspecified.into(), ..step });
    }
    render(DiffPage { frame: visit.frame(), visit, from, to, changes }).await
}
