//! What each verb does.

use std::fs;
use std::hint::black_box;

use serde_json::{Value as Json, json};

use crate::wardian::pulumi::code::{self, EntryKind};
use crate::wardian::pulumi::types::{Content, Node, Origin, QueryKind, ResourceKind, Severity, Site};
use crate::wardian::pulumi::{environment, interpreter, resources, run};
use crate::{values, waiting};

/// Returns the result to log, if the step has one.
pub fn perform(step: &[Json]) -> Option<Json> {
    let text = |index: usize| step[index].as_str().unwrap();
    let number = |index: usize| step[index].as_u64().unwrap() as usize;
    let as_text = |bytes: Option<Vec<u8>>| json!(bytes.map(|bytes| String::from_utf8(bytes).unwrap()));
    match text(0) {
        "echo" => return Some(step[1].clone()),
        "setting" => return Some(json!(interpreter::setting(text(1)))),
        "config-keys" => return Some(json!(interpreter::config_keys())),

        "find" => return Some(find(text(1))),
        "read" => return Some(as_text(code::read(text(1)))),
        "digest" => return Some(json!(code::digest(text(1)))),
        "load" => return Some(as_text(code::load_cached(text(1)))),
        "load-size" => return Some(json!(code::load_cached(text(1)).map(|bytes| bytes.len()))),
        "store" => code::store_cached(text(1), text(2).as_bytes()),
        "store-size" => code::store_cached(text(1), &vec![7; number(2)]),

        "cat" => return Some(json!(fs::read_to_string(text(1)).ok())),
        "write" => return Some(json!(fs::write(text(1), text(2)).is_ok())),
        "variable" => return Some(json!(environment::look_up(text(1)))),
        "socket" => return Some(json!(std::net::UdpSocket::bind("127.0.0.1:0").is_ok())),

        "query" => return Some(query(text(1), &step[2])),
        "asset" => register(Node::Asset(Content::Path(text(1).into()))),
        "resource" => register(Node::Text(text(1).into())),
        "sleep" => _ = waiting::reply_to(run::start_timer(number(1) as u64 * 1_000_000, &origin())),
        "count-events" => return Some(json!(waiting::count_events(number(1)))),
        "nest" => return Some(json!(waiting::nest(number(1)))),
        "misuse" => waiting::set_misuse(text(1)),

        "at" => interpreter::running_at(&Vec::from_iter((1..step.len()).map(|index| site(number(index) as u32)))),
        "at-many" => interpreter::running_at(&vec![site(1); number(1)]),
        "spin" => loop {
            black_box(());
        },
        "spin-on-find" => loop {
            code::find("/");
        },
        "hoard" => loop {
            std::mem::forget(black_box(vec![0_u8; 1 << 20]));
        },
        "flood" => loop {
            run::log(Severity::Debug, &"x".repeat(1_000), None);
        },
        "recurse" => _ = recurse(0),
        "trap" => std::arch::wasm32::unreachable(),
        "exit" => std::process::exit(0),
        verb => panic!("`{verb}` is not a verb"),
    }
    None
}

pub fn site(line: u32) -> Site {
    Site { file: "source.txt".into(), line, column: 2 }
}

pub fn origin() -> Origin {
    Origin { site: site(9), owner: 0, call: None }
}

fn find(path: &str) -> Json {
    let Some(entry) = code::find(path) else { return Json::Null };
    let kind = match entry.kind {
        EntryKind::File => "file",
        EntryKind::Directory => "directory",
        EntryKind::Withheld => "withheld",
    };
    format!("{kind} {}", entry.real_path).into()
}

fn query(token: &str, inputs: &Json) -> Json {
    let draft = resources::declare_query(QueryKind::Host, token, &origin());
    let entity = draft.id();
    resources::submit(draft, &values::to_nodes(inputs), &[Node::Map(Vec::new())]);
    match waiting::reply_to(entity) {
        Ok(nodes) => values::to_json(&mut nodes.into_iter()),
        Err(failure) => json!({"failure": failure.message}),
    }
}

fn register(value: Node) {
    let draft = resources::declare_resource(ResourceKind::Custom, "test:index:Echo", "thing", &origin());
    let entity = draft.id();
    resources::submit(draft, &[Node::Map(vec!["value".into()]), value], &[Node::Map(Vec::new())]);
    _ = waiting::reply_to(entity);
}

fn recurse(depth: u64) -> u64 {
    if black_box(true) { black_box(recurse(depth + 1)) + 1 } else { depth }
}
