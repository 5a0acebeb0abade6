//! `examples/python`, on the real CLI.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use wardian_harness::{Cli, Tools, secret};

use crate::{copy, succeed};

/// Each build differs from the last, and takes long to compile. So it is kept for as long as its sources stay the same.
fn component(source: &Path) -> PathBuf {
    let (wit, mut sources) = (Tools::checkout().join("wit"), Command::new("sh"));
    let sources =
        sources.args(["-c", r#"cat requirements.txt app.py wardian/*.py "$0"/*"#]).arg(&wit).current_dir(source);
    let folder = Tools::cache().join("python-example");
    let built = folder.join(format!("{}.wasm", blake3::hash(succeed(sources).stdout.as_bytes())));
    if !built.exists() {
        let mut build = Command::new(Tools::pinned("componentize-py"));
        build.arg("-d").arg(wit).args(["-w", "program", "componentize", "app", "-o", "app.wasm"]);
        succeed(build.current_dir(source));
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        fs::copy(source.join("app.wasm"), folder.join("part")).unwrap();
        fs::rename(folder.join("part"), &built).unwrap();
    }
    built
}

#[test]
fn it_deploys_and_its_mistakes_are_reported_at_their_lines() {
    let outside = Cli::for_runtime("outside", "wasm".into());
    let folder = outside.scratch("python");
    copy(&Tools::checkout().join("examples/python"), &folder);
    fs::copy(component(&folder), folder.join("app.wasm")).unwrap();
    let (mut cli, source) = (Cli::for_project(&folder), fs::read_to_string(folder.join("app.py")).unwrap());
    let at = |code: &str| format!("app.py:{}:", source.lines().position(|line| line.contains(code)).unwrap() + 1);
    cli.without_rust().config("name", "Åda");

    let preview = cli.preview();
    preview.assert_ok().assert_changes(&["create audience", "create server", "create token"]);
    preview.assert_says("[partial-preview]").assert_says(&at("await audience.id"));
    cli.up().assert_ok().assert_never_says("open-sesame");
    let (resources, outputs) = cli.stored();
    assert_eq!(outputs, json!({"greeting": "Hello, Åda!", "address": "10.0.0.1"}));
    let token = resources.iter().find(|it| it.name == "token").unwrap();
    assert_eq!((resources.len(), &token.inputs["input"]["value"]), (4, &secret("open-sesame")));

    for (mistake, code, line, words) in [
        ("forgets", "[never-resolved] resource `server`", "\"server\"", "call `set_result` on the future"),
        ("hangs", "[foreign-future]", "asyncio.Event()", "look for an event"),
        ("raises", "[program-failed] LookupError", "raise LookupError", "no address is free"),
        ("maps", "[callback-failed]", "\"note\"", "this is declared inside `map`"),
    ] {
        let outcome = cli.config("mistake", mistake).up();
        outcome.assert_failed().assert_changes(&[]).assert_says(code).assert_says(&at(line)).assert_says(words);
        assert_eq!(outcome.console.matches("= help:").count(), 1, "{}", outcome.console);
    }
}
