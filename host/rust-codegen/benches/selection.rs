//! Measures what a program pays for two types of a large provider, and of one ten times as large.

#[allow(dead_code)]
#[path = "../tests/codegen/workspace.rs"]
mod workspace;

use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use serde_json::Value as Json;
use wait4::Wait4;
use wardian_rust_codegen::Layout;
use workspace::Workspace;

const PROGRAM: &str = include_str!("../tests/fixtures/kubernetes.rs");
const DEPENDENCY: &str =
    r#"pulumi-kubernetes = { path = "../sdk", features = ["apps-v1-deployment", "core-v1-service"] }"#;
const COPIES: &str = "WARDIAN_BENCHMARK_COPIES";
const BUILD: &str = "build --quiet --release --target wasm32-wasip2 --package program";

fn main() {
    let root = workspace::cache().join("sdks/benchmark");
    // A child's peak memory starts from its parent's peak, so the process that starts cargo never holds a schema.
    if let Ok(copies) = env::var(COPIES) {
        return prepare(Workspace::at(root), copies.parse().unwrap());
    }
    for copies in ["1", "10"] {
        let mut preparation = Command::new(env::current_exe().unwrap());
        preparation.env(COPIES, copies);
        measure("with writing", preparation);
        let workspace = Workspace::at(root.clone());
        if workspace.target().exists() {
            fs::remove_dir_all(workspace.target()).unwrap();
        }
        measure("cold build", workspace.command("cargo", BUILD));
        fs::write(root.join("program/src/lib.rs"), PROGRAM.replace("replicas(2)", "replicas(3)")).unwrap();
        measure("after an edit", workspace.command("cargo", BUILD));
        measure("with no change", workspace.command("cargo", BUILD));
    }
}

fn prepare(workspace: Workspace, copies: usize) {
    let mut workspace = workspace.with_sdk();
    let schema = multiplied(&workspace::kubernetes_schema(), copies);
    let started = Instant::now();
    let files = workspace.sdk("sdk", &schema, &Layout::default()).files.len();
    let seconds = started.elapsed().as_secs_f64();
    let megabytes = schema.len() / 1_000_000;
    println!("Kubernetes x{copies}: {megabytes} MB of schema, {files} files generated in {seconds:.2} s");
    workspace.program("program", DEPENDENCY, PROGRAM);
    workspace.write();
}

/// The schema with copies of all its resources and types, each set in a module of its own.
fn multiplied(schema: &str, copies: usize) -> String {
    let mut whole: Json = serde_json::from_str(schema).unwrap();
    for copy in 1..copies {
        let mut renamed: Json =
            serde_json::from_str(&schema.replace("kubernetes:", &format!("kubernetes:copy{copy}/"))).unwrap();
        for section in ["resources", "types"] {
            whole[section].as_object_mut().unwrap().append(renamed[section].as_object_mut().unwrap());
        }
    }
    whole.to_string()
}

/// The CPU time is the total for cargo and every process that it starts. The memory is the peak of the largest one.
fn measure(what: &str, mut command: Command) {
    let started = Instant::now();
    #[allow(clippy::zombie_processes)]
    let used = command.spawn().unwrap().wait4().unwrap();
    assert!(used.status.success(), "{command:?} failed");
    let wall = started.elapsed().as_secs_f64();
    let cpu = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    println!("  {what:<15} {wall:>5.1} s, {cpu:>5.1} s of CPU, {:>4} MiB at most", used.rusage.maxrss >> 20);
}
