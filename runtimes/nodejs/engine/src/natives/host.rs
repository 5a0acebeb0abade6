//! The WIT's imports. `layer/core/host.ts` describes each native.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};

use rquickjs::convert::List;
use rquickjs::{Ctx, Object, Result};

use super::functions;
use crate::bindings::wardian::pulumi::interpreter::{self, Cue};
use crate::bindings::wardian::pulumi::resources::{self, Draft};
use crate::bindings::wardian::pulumi::types::{
    Activity, Event, Gap, Node, Origin, QueryKind, Severity, Site, Snapshot, UnknownSource,
};
use crate::bindings::wardian::pulumi::{environment, run, wire};
use crate::convert::{Bytes, Nodes, Text};

thread_local! {
    /// The drafts that are neither sent nor withdrawn, by entity.
    static DRAFTS: RefCell<BTreeMap<u32, Draft>> = RefCell::default();
}

pub fn group<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    functions!(ctx, {
        "deployment" => deployment,
        "setting" => |Text(name)| interpreter::setting(&name),
        "config" => config,
        "configKeys" => interpreter::config_keys,
        "variable" => |Text(name)| environment::look_up(&name),
        "variableNames" => || Vec::from_iter(environment::names().into_iter().map(List)),
        "write" => write,
        "warn" => |Text(message)| run::log(Severity::Warning, &message, None),
        "exit" => |status: i32| -> () { std::process::exit(status) },
        "runningAt" => |sites: Vec<Site>| interpreter::running_at(&sites),
        "startTimer" => |milliseconds: f64, origin: Origin| run::start_timer((milliseconds * 1e6) as u64, &origin),
        "cancelTimer" => run::cancel_timer,
        "fail" => |Text(message), site: Site, during: Activity| run::fail(&message, &site, &during),
        "recover" => run::recover,
        "skipped" => skipped,
        "declare" => declare,
        "attach" => resources::attach,
        "withdraw" => withdraw,
        "send" => send,
        "log" => |Bytes(request)| wire::log(&request),
        // The `depends` mark lets the program send back in the clear a copy that the engine gave it in the clear.
        "conceal" => |Text(text)| run::conceal(&[Node::Depends(Vec::new()), Node::Text(text)]),
        "reveal" => |texts: Vec<Text>| wire::reveal(&Vec::from_iter(texts.into_iter().map(|text| text.0))),
        "query" => query,
        "answer" => |call: u32, Bytes(response)| resources::answer(call, Ok(&[Node::Bytes(response)])),
        "failCall" => |call: u32, failure: u32| resources::answer(call, Err(&failure)),
        "wait" => wait,
    })
}

fn deployment(ctx: Ctx<'_>) -> Result<Object<'_>> {
    let current = run::current_deployment();
    let deployment = Object::new(ctx)?;
    deployment.set("organization", current.organization)?;
    deployment.set("project", current.project)?;
    deployment.set("stack", current.stack)?;
    deployment.set("isPreview", current.preview)?;
    deployment.set("rootDirectory", current.root_directory)?;
    deployment.set("programDirectory", current.program_directory)?;
    Ok(deployment)
}

fn config(ctx: Ctx<'_>, Text(key): Text) -> Result<Option<Object<'_>>> {
    let Some(found) = run::config(&key) else { return Ok(None) };
    let setting = Object::new(ctx)?;
    setting.set("text", found.text)?;
    setting.set("isSecret", found.secret)?;
    setting.set("isUnknown", matches!(found.parsed.as_deref(), Some([Node::Unknown])))?;
    Ok(Some(setting))
}

fn write(descriptor: u32, Nodes(content): Nodes) -> Result<()> {
    let bytes = match content.first() {
        Some(Node::Text(text)) => text.as_bytes(),
        Some(Node::Bytes(bytes)) => bytes,
        _ => &[],
    };
    let mut stream: Box<dyn Write> = if descriptor == 2 { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    stream.write_all(bytes)?;
    Ok(stream.flush()?)
}

fn skipped(what: Activity, entity: Option<u32>, Text(property): Text) {
    run::skipped(&what, &Gap::Unknown(entity.map(|entity| UnknownSource { entity, property })));
}

fn declare(Text(type_token): Text, Text(name): Text, origin: Origin) -> u32 {
    let draft = wire::declare(&type_token, &name, &origin);
    let entity = draft.id();
    DRAFTS.with_borrow_mut(|drafts| drafts.insert(entity, draft));
    entity
}

fn take_draft(entity: u32) -> Option<Draft> {
    DRAFTS.with_borrow_mut(|drafts| drafts.remove(&entity))
}

fn withdraw(entity: u32, failure: u32) {
    if let Some(draft) = take_draft(entity) {
        resources::withdraw(draft, &Gap::Failure(failure));
    }
}

fn send(method: String, Bytes(request): Bytes, draft: Option<u32>, origin: Origin) -> u32 {
    wire::send(&method, &request, draft.and_then(take_draft), &origin)
}

fn query(token: String, Nodes(inputs): Nodes, origin: Origin) -> u32 {
    let draft = resources::declare_query(QueryKind::Host, &token, &origin);
    let entity = draft.id();
    resources::submit(draft, &inputs, &[Node::Map(Vec::new())]);
    entity
}

/// Returns `None` if the host wants a snapshot.
fn wait(answer: Option<Snapshot>) -> Option<Vec<Event>> {
    match interpreter::wait(answer.as_ref()) {
        Cue::Deliver(events) => Some(events),
        Cue::Inspect(_) => None,
    }
}
