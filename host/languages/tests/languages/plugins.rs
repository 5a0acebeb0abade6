use std::process::Command;

use serde_json::json;
use wardian_languages::{find_project, language_of};
use wardian_project::{Parameterization, Plugin, Project};

use crate::Folder;

const DNS: &str = r#"{"format":1,"name":"dns","version":"1.0.0","server":"https://example.com"}"#;
const BRIDGED: &str =
    r#"{"format":1,"name":"bridge","parameterization":{"name":"tls","version":"4.0.0","value":"AP8="}}"#;

fn expected() -> [Plugin; 2] {
    let plain = Plugin { name: "bridge".into(), version: None, server: None, parameterization: None, extension: None };
    let tls = Parameterization { name: "tls".into(), version: "4.0.0".into(), value: vec![0, 255] };
    let bridged = Plugin { parameterization: Some(tls), ..plain.clone() };
    let dns = Plugin {
        name: "dns".into(),
        version: Some("1.0.0".into()),
        server: Some("https://example.com".into()),
        ..plain
    };
    [bridged, dns]
}

fn plugins(folder: &Folder, options: serde_json::Value) -> Result<Vec<Plugin>, String> {
    let project = Project::open(&folder.root, ".", options.as_object().unwrap()).unwrap();
    language_of(&project).unwrap().plugins(&project).map_err(|error| folder.message(error))
}

#[test]
fn a_package_needs_the_plugins_of_the_crates_that_it_reaches() {
    let manifest = |name, dependencies| format!("[package]\nname = \"{name}\"\n[dependencies]\n{dependencies}");
    let own =
        "lib.path = 'lib'\ndns.path = 'sdks/dns'\ngone.path = 'sdks/gone'\noff = { path = 'off', optional = true }";
    let folder = Folder::with(&[
        ("Cargo.toml", &manifest("app", own)),
        ("lib/Cargo.toml", &manifest("lib", "tls.path = '../sdks/tls'\ncycle.path = '.'")),
        ("sdks/dns/Cargo.toml", &manifest("dns", "")),
        ("sdks/dns/wardian-package.json", &format!("\u{feff}{DNS}\r\n")),
        ("sdks/tls/Cargo.toml", &manifest("tls", "dns.path = '../dns'")),
        ("sdks/tls/wardian-package.json", BRIDGED),
        ("sdks/unused/wardian-package.json", r#"{"format":1,"name":"unused"}"#),
        ("off/wardian-package.json", r#"{"format":1,"name":"off"}"#),
    ]);
    assert_eq!(plugins(&folder, json!({})).unwrap(), expected());

    folder.write(
        "Cargo.lock",
        "[[package]]\nname='dns'\nversion=''\ndependencies=['a']\n[[package]]\nname='a'\nversion='2'",
    );
    let all = crate::dependencies(&find_project(&folder.root).unwrap(), true).unwrap();
    assert_eq!(Vec::from_iter(all.iter().map(|it| &it.name)), ["a", "dns", "gone", "lib", "off", "tls"]);

    folder.write("sdks/dns/wardian-package.json", "{");
    let message = plugins(&folder, json!({})).unwrap_err();
    assert!(message.starts_with("./sdks/dns/wardian-package.json has a damaged record"), "{message}");

    folder.write("Cargo.toml", "[");
    assert_eq!(plugins(&folder, json!({})).unwrap(), []);
}

#[test]
fn a_component_lists_its_own_plugins() {
    let folder = Folder::with(&[]);
    let read = || plugins(&folder, json!({"binary": "app.wasm"}));
    let write = |lines: String| {
        let text = format!(r#"(component (core module (@custom "wardian-packages" {lines:?})))"#);
        folder.write("app.wasm", wat::parse_str(text).unwrap());
    };
    assert_eq!(read().unwrap(), []);
    folder.write("app.wasm", "not a component");
    assert_eq!(read().unwrap(), []);

    write(format!("{DNS}\n{BRIDGED}\n{DNS}\n"));
    assert_eq!(read().unwrap(), expected());
    write(r#"{"format":2}"#.into());
    let newer = "./app.wasm names a package in format 2, which this Wardian cannot read; upgrade Wardian";
    assert_eq!(read().unwrap_err(), newer);
}

#[test]
fn a_component_that_the_run_would_refuse_is_not_read() {
    let folder = Folder::with(&[]);
    let padding = "\n".repeat(2048);
    let text = format!(r#"(component (core module (@custom "wardian-packages" {DNS:?} {padding:?})))"#);
    folder.write("app.wasm", wat::parse_str(text).unwrap());
    let within = |size| plugins(&folder, json!({"binary": "app.wasm", "limits": {"component-size": size}})).unwrap();
    assert_eq!(within("4 KiB").len(), 1);
    assert_eq!(within("1 KiB"), []);

    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    assert_eq!(plugins(&folder, json!({"binary": "pipe"})).unwrap(), []);
}
