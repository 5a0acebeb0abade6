//! Assembles small guests from text, so that no test here waits for rustc.

use std::path::{Path, PathBuf};

/// The WIT's types that these guests use. The component model wants each imported by name before a function uses it.
const TYPES: &str = r#"
    site (record (field "file" string) (field "line" u32) (field "column" u32))
    content (variant (case "text" string) (case "path" string) (case "uri" string))
    identity (variant (case "absent") (case "unknown") (case "known" string))
    reference (record (field "urn" string) (field "id" $identity) (field "package-version" string))
    node (variant (case "null") (case "bool" bool) (case "number" f64) (case "text" string) (case "bytes" (list u8)) \
        (case "list" u32) (case "map" (list string)) (case "secret") (case "depends" (list u32)) (case "unknown") \
        (case "asset" $content) (case "archive" $content) (case "archive-of" (list string)) (case "entity" u32) \
        (case "reference" $reference))
    origin (record (field "site" $site) (field "owner" u32) (field "call" (option u32)))
    resource-kind (enum "custom" "component" "remote" "read")
    failure (record (field "id" u32) (field "message" string))
    reply (record (field "entity" u32) (field "outcome" (result (list $node) (error $failure))))
    call (record (field "id" u32) (field "callback" u32) (field "arguments" (list $node)))
    event (variant (case "reply" $reply) (case "call" $call))
    progress (enum "waiting" "complete")
    task-kind (enum "main" "spawned" "map" "then" "relay" "callback")
    activity (record (field "kind" $task-kind) (field "site" $site))
    wait-target (variant (case "entity" u32) (case "task" u32) (case "deferred" u32))
    wait (record (field "target" $wait-target) (field "label" string) (field "site" (option $site)))
    task (record (field "id" u32) (field "activity" $activity) (field "submits" (option u32)) \
        (field "waits" (list $wait)))
    setter (variant (case "held" (option u32)) (case "dropped") (case "dropped-after-gap"))
    deferred (record (field "id" u32) (field "site" $site) (field "setter" $setter))
    snapshot (record (field "tasks" (list $task)) (field "deferreds" (list $deferred)))"#;

/// The text of a component whose `start` has this body. `guest.wat` lists what the body may call.
pub fn text(body: &str) -> String {
    let import = |line: &str| {
        let (name, definition) = line.trim().split_once(' ')?;
        Some(format!("(type ${name}-is {definition}) (import \"{name}\" (type ${name} (eq ${name}-is)))\n"))
    };
    let types: String = TYPES.replace("\\\n", "").lines().filter_map(import).collect();
    let component = include_str!("guest.wat").replace("(;TYPES;)", &types).replace("(;BODY;)", body);
    component.replace("VERSION", wardian_sandbox::CONTRACT_VERSION)
}

/// Writes a guest whose `start` has this body, and returns its path.
pub fn write(directory: &Path, body: &str) -> PathBuf {
    let path = directory.join("my program.wasm");
    std::fs::write(&path, wat::parse_str(text(body)).unwrap()).unwrap();
    path
}
