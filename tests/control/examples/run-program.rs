//! Runs a script or a project against the mock engine, in the sandbox or natively.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::Parser;
use wardian_control::{Case, Operation, Order, Project, Transcript, differences};
use wardian_harness::Tools;

/// Runs a copy of a script or a project against the mock engine, in the sandbox unless told otherwise.
#[derive(Parser)]
struct Arguments {
    /// Run it under real Node.js or CPython.
    #[arg(long)]
    native: bool,
    /// Run it on both sides, and print how they differ.
    #[arg(long, conflicts_with = "native")]
    diff: bool,
    /// Run a preview in place of an update.
    #[arg(long)]
    preview: bool,
    /// Print each request and callback as a line of JSON.
    #[arg(long)]
    requests: bool,
    /// The package set: current, previous or oldest.
    #[arg(long)]
    packages: Option<String>,
    /// A project's folder, or a .js, .mjs, .ts or .py file.
    path: PathBuf,
}

fn main() -> ExitCode {
    if env::var_os("WARDIAN_RUNTIMES").is_none() {
        let mut again = Command::new(env::current_exe().unwrap());
        again.args(env::args_os().skip(1)).env("WARDIAN_RUNTIMES", Tools::runtimes());
        panic!("cannot start again: {}", again.exec());
    }
    let arguments = Arguments::parse();
    let adjust = |case: &mut Case| {
        if let Some(name) = &arguments.packages {
            case.packages = serde_json::from_value(name.as_str().into()).expect("--packages names a set");
        }
    };
    let path = &arguments.path;
    let project = if path.is_dir() { Project::from_folder(path, adjust) } else { Project::from_script(path, adjust) };
    let operation = if arguments.preview { Operation::Preview } else { Operation::Update };

    let succeeded = if arguments.native {
        show(&project.natively(operation), arguments.requests)
    } else if arguments.diff {
        compare(&project, operation, if path.is_dir() { Order::Any } else { Order::Same })
    } else {
        let run = project.in_sandbox(operation);
        let succeeded = show(&run, arguments.requests);
        for report in &run.outcome.rendered {
            eprintln!("{report}\n");
        }
        succeeded
    };
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Prints a run, and says whether it succeeded.
fn show(transcript: &Transcript, with_requests: bool) -> bool {
    if with_requests {
        for call in &transcript.calls {
            println!("{} {}", call.method, call.message);
        }
    }
    for line in &transcript.output {
        println!("{line}");
    }
    let verdict = if transcript.succeeded { "succeeded" } else { "failed" };
    eprintln!("{verdict}, after {} calls", transcript.calls.len());
    transcript.succeeded
}

fn compare(project: &Project, operation: Operation, order: Order) -> bool {
    let (native, sandbox) = project.on_both_sides(operation, Project::natively);
    let differences = differences(&native, &sandbox, order);
    println!("{}", differences.as_deref().unwrap_or("no differences"));
    eprint!("{}", sandbox.outcome.text);
    differences.is_none() && sandbox.succeeded && sandbox.outcome.text.is_empty()
}
