//! What the compiler says about the mistakes that the SDK is made to catch.

use std::fs;

use serde_json::{Value as Json, json};
use wardian_harness::{Cli, Running, Tools, program};

/// Each line of a program, with the level and some words of the one diagnostic that it must get.
type Mistakes = [(&'static str, &'static str, &'static str)];

const ERRORS: &Mistakes = &[
    (r#"pub fn a(o: Output<String>) -> String { format!("{o}") }"#, "error", "use `interpolate!`"),
    (r#"pub fn b(o: &Output<u16>) { println!("{}", o) }"#, "error", "use `interpolate!`"),
    (r#"pub fn c() { Stash::new("s").create(); }"#, "error", "the required input `input` of this `Stash` is missing"),
    (
        r#"#[wardian::main] pub fn d(_: Stack) -> Result<()> { Ok(()) }"#,
        "error",
        "goes on `async fn main(stack: Stack)",
    ),
    (r#"pub fn e() { interpolate!("{} {}", 1); }"#, "error", "more placeholders than arguments"),
    (r#"pub fn f() { interpolate!("{}", 1, 2); }"#, "error", "this argument is never used"),
    (r#"pub fn g(o: Output<u8>) { _ = o.apply(|it: u8| it); }"#, "error", "use `map` to compute"),
];

/// The compiler looks for these only in a program without errors.
const WARNINGS: &Mistakes = &[
    (r#"pub fn a() { Stash::new("s").input(1); }"#, "warning", "finish it with `.create()`"),
    (r#"pub fn b() { Resource::custom("a:b:C", "c").input("d", 1); }"#, "warning", "finish it with `.create()`"),
    (r#"pub fn c() { Component::new("a:b:C", "c"); }"#, "warning", "finish it with `.create(..)`"),
    (r#"pub fn d() { Invoke::new("a:b:c"); }"#, "warning", "finish it with `.call()`"),
];

#[test]
fn each_mistake_gets_its_own_message_at_its_own_line() {
    let cli = Cli::for_component("mistakes", &program("examples/hello"));
    let (checkout, folder) = (Tools::checkout(), cli.folder());
    // With the examples' profile and lock file, the SDK is not built again.
    let manifest = format!(
        "[package]\nname = 'mistakes'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[dependencies]\nwardian.path = {}\n\
         [profile.release]\nopt-level = 1\ndebug = 'line-tables-only'\nincremental = true\n[workspace]\n",
        json!(checkout.join("guest-sdk"))
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(checkout.join("examples/Cargo.lock"), folder.join("Cargo.lock")).unwrap();

    for mistakes in [ERRORS, WARNINGS] {
        let lines: Vec<_> = mistakes.iter().map(|(line, ..)| *line).collect();
        fs::write(folder.join("lib.rs"), lines.join("\n") + "\nuse wardian::prelude::*;\n").unwrap();
        let arguments = ["check", "--release", "--target", "wasm32-wasip2", "--message-format", "json"];
        let checked = Running::start(cli.command("cargo").args(arguments)).finish();
        let messages = checked.stdout.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
        let ours: Vec<_> =
            messages.filter(|it| it["target"]["name"] == "mistakes").map(|mut it| it["message"].take()).collect();

        for (index, (line, level, words)) in mistakes.iter().enumerate() {
            let place = format!("--> lib.rs:{}:", index + 1);
            let rendered = ours.iter().filter_map(|message| message["rendered"].as_str());
            let found: Vec<_> = rendered.filter(|text| text.contains(&place)).collect();
            let fits = matches!(found[..], [text] if text.starts_with(level) && text.contains(words));
            assert!(fits, "{line}\n{}\n{}", found.concat(), checked.stderr);
        }
    }
}
