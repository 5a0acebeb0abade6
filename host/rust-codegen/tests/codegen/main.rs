//! Tests of the generator. Those in `compiled`, `hostile` and `providers` run cargo on what it writes.

mod compiled;
mod demand;
mod hostile;
mod malformed;
mod providers;
mod text;
mod workspace;

use serde_json::Value as Json;
use wardian_rust_codegen::{Generated, Layout, Package, generate};

fn generated(schema: &Json) -> Generated {
    generate(&Package::parse(&schema.to_string()).unwrap(), &Layout::default()).unwrap()
}

fn file<'a>(generated: &'a Generated, path: &str) -> &'a str {
    let bytes = generated.files.get(path).unwrap_or_else(|| panic!("{path} is not in {:?}", generated.files.keys()));
    str::from_utf8(bytes).unwrap()
}

/// Runs a command that must succeed without a warning, and returns what it printed.
fn succeed(mut command: std::process::Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}: run `make setup`"));
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !stderr.contains("warning"), "{command:?}\n{stdout}\n{stderr}");
    stdout.into()
}
