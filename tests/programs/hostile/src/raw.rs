//! Calls the WIT's imports and WASI's directly, as no language layer would.

use std::mem::{ManuallyDrop, forget};
use std::time::Duration;

use wardian::__private::bindings::wardian::pulumi::resources::{self, Draft};
use wardian::__private::bindings::wardian::pulumi::run;
use wardian::__private::wit::{
    Activity, CallbackKind, Gap, Node, Origin, QueryKind, ResourceKind, Severity, Site, TaskKind,
};
use wardian::prelude::*;

use crate::ECHO;

#[link(wasm_import_module = "wasi:random/random@0.2.0")]
unsafe extern "C" {
    #[link_name = "get-random-bytes"]
    fn get_random_bytes(count: u64, list: *mut [usize; 2]);
}

#[link(wasm_import_module = "wasi:cli/stdout@0.2.0")]
unsafe extern "C" {
    #[link_name = "get-stdout"]
    safe fn get_stdout() -> u32;
}

#[link(wasm_import_module = "wardian:pulumi/run@0.1.0")]
unsafe extern "C" {
    #[link_name = "log"]
    fn log(severity: u32, message: *const u8, length: usize, has_resource: u32, resource: u32);
    #[link_name = "conceal"]
    fn conceal(nodes: *const u32, count: usize);
}

fn site() -> Site {
    Site { file: file!().into(), line: line!(), column: 1 }
}

fn origin() -> Origin {
    Origin { site: site(), owner: 0, call: None }
}

fn during() -> Activity {
    Activity { kind: TaskKind::Main, site: site() }
}

fn declare(name: &str) -> Draft {
    resources::declare_resource(ResourceKind::Custom, ECHO, name, &origin())
}

fn submit(draft: Draft, inputs: &[Node]) {
    resources::submit(draft, inputs, &[Node::Map(Vec::new())]);
}

/// Submits a resource whose one input is these nodes.
fn input(nodes: impl IntoIterator<Item = Node>) {
    submit(declare("made"), &Vec::from_iter([Node::Map(vec!["value".into()])].into_iter().chain(nodes)));
}

pub fn run(name: &str) -> Result<String> {
    let empty = [Node::Map(Vec::new())];
    // SAFETY: None of this is sound for the guest. It is the host that is under test.
    unsafe {
        match name {
            "forged-draft" => submit(Draft::from_handle(12_345), &empty),
            "foreign-handle" => submit(Draft::from_handle(get_stdout()), &empty),
            "reused-draft" => {
                let handle = ManuallyDrop::new(declare("made")).handle();
                submit(Draft::from_handle(handle), &empty);
                submit(Draft::from_handle(handle), &empty);
            }
            "forged-owner" => {
                forget(resources::declare_export("got", &Origin { owner: 12_345, ..origin() }));
            }
            "forged-entity" => input([Node::Entity(12_345)]),
            "forged-dependency" => input([Node::Depends(vec![12_345]), Node::Null]),
            "forged-seal" => resources::seal(ManuallyDrop::new(declare("made")).id(), None),
            "forged-failure" => resources::withdraw(declare("made"), &Gap::Failure(12_345)),
            "forged-recovery" => run::recover(12_345),
            "forged-log" => run::log(Severity::Info, "about nothing", Some(12_345)),
            "unsubmitted" => forget(declare("made")),
            "no-nodes" => submit(declare("made"), &[]),
            "short-list" => input([Node::List(u32::MAX), Node::Null]),
            "spare-nodes" => input([Node::Null, Node::Null]),
            "no-map" => submit(declare("made"), &[Node::Null]),
            "bottomless" => input((0..100_000).map(|_| Node::List(1)).chain([Node::Null])),
            "marker" => input([Node::Text("04da6b54-80e4-46f7-96ec-b56ff0331ba9".into())]),
            // On the engine's wire this map is an asset, which no check would have seen as one.
            "signature" => input([
                Node::Map(vec!["4dabf18193072939515e22adb298388d".into(), "path".into()]),
                Node::Text("c44067f5952c0a294b673a41bacd8c17".into()),
                Node::Text("../outside/secret.txt".into()),
            ]),
            "bad-text" => log(1, b"\xff\xfe".as_ptr(), 2, 0, 0),
            "bad-pointer" => log(1, 0xfff0_0000_usize as *const u8, 8, 0, 0),
            "bad-case" => log(200, b"text".as_ptr(), 4, 0, 0),
            // Each of these nodes is a text, and all of them are the same megabyte.
            "aliased" => {
                let (text, mut node) = ("x".repeat(1 << 20), [0; 10]);
                (node[0], node[2], node[3]) = (3, text.as_ptr() as u32, text.len() as u32);
                conceal(node.repeat(10_000).as_ptr(), 10_000);
            }
            "randomness" => get_random_bytes(1 << 40, &mut [0; 2]),
            "long-key" => long_key(),
            "needs" => needs(),
            "ranges" => ranges(),
            _ => flood(name)?,
        }
    }
    Ok("nothing".into())
}

/// Waits many times under one key. A copy of the key for each wait would take a gigabyte.
fn long_key() {
    let awaited = ManuallyDrop::new(declare("made")).id();
    let mut inputs = vec![Node::Map(vec!["x".repeat(100_000)]), Node::List(10_000)];
    inputs.extend((0..10_000).map(|_| Node::Entity(awaited)));
    submit(declare("waiter"), &inputs);
}

/// Installs transforms that each need all the earlier ones.
fn needs() {
    wait_for_the_stack();
    let mut earlier = Vec::new();
    for _ in 0..1_000 {
        let draft = resources::declare_callback(CallbackKind::Transform, "", &origin());
        let id = draft.id();
        submit(draft, &[Node::Depends(earlier.clone()), Node::Null]);
        earlier.push(id);
    }
}

/// Asks about the CLI's version for ever, with a long range that it satisfies.
fn ranges() {
    wait_for_the_stack();
    let inputs = [Node::Map(vec!["range".into()]), Node::Text(" ".repeat(100_000) + ">=3.0.0")];
    loop {
        submit(resources::declare_query(QueryKind::Host, "require-version", &origin()), &inputs);
    }
}

/// The host resumes a guest only when the stack is registered. Until then, whatever is submitted counts as waiting.
fn wait_for_the_stack() {
    std::thread::sleep(Duration::from_millis(20));
}

/// Has the host keep something, over and over, while the guest's own memory stays as it is.
fn flood(name: &str) -> Result<()> {
    let filler = "x".repeat(100_000);
    for n in 0_u64.. {
        let text = format!("{filler}{n}");
        let far = || Origin { site: Site { file: text.clone(), ..site() }, ..origin() };
        match name {
            "streams" => _ = get_stdout(),
            "names" => forget(declare(&text)),
            "sites" => forget(resources::declare_query(QueryKind::Invoke, "test:index:lookup", &far())),
            "packages" => forget(resources::declare_package(&text, &origin())),
            "callbacks" => forget(resources::declare_callback(CallbackKind::Hook, &text, &origin())),
            "exports" => submit(resources::declare_export(&n.to_string(), &origin()), &[Node::Text(text)]),
            "inputs" => submit(declare(&n.to_string()), &[Node::Map(vec!["value".into()]), Node::Text(text)]),
            "secrets" => run::conceal(&[Node::Text(text)]),
            "cancelled-timers" => run::cancel_timer(run::start_timer(1, &far())),
            "recovered-errors" => run::recover(run::fail(&text, &site(), &during())),
            "skips" => run::skipped(&Activity { kind: TaskKind::Map, site: far().site }, &Gap::Unknown(None)),
            "variables" => _ = run::variable(&text, &site()),
            _ => break,
        }
    }
    bail!("there is no case `{name}`")
}
