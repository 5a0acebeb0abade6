//! Our own programs, converted and deployed.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value as Json, json};
use wardian_harness::{Cli, Running, secret};

use crate::conversion::Conversion;

fn read(cli: &Cli, file: &str) -> String {
    fs::read_to_string(cli.folder().join(file)).unwrap()
}

#[test]
fn accounts() {
    let conversion = Conversion::of("accounts", "pcl").using(["random"]);
    let mut cli = conversion.convert();
    cli.config("teams", json!({"web": 12, "db": 20})).config("pepper", "black").up().assert_ok();

    let (resources, outputs) = cli.stored();
    let named = |name| resources.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("{resources:#?}"));
    assert_eq!(resources.len(), 4, "there is no auditor: {resources:#?}");
    assert_eq!(named("password-db").inputs["length"], 20);
    let (port, password) = (&named("port").outputs["result"], &named("password-web").outputs["result"]);
    assert!((8000..9000).contains(&port.as_i64().unwrap()));
    assert_eq!(outputs["address"], format!("db.internal:{port}"));
    assert_eq!(outputs["teamNames"], json!(["team-db", "team-web"]));
    assert_eq!(outputs["peppered"], secret(format!("black/{}", plain(password))));
    assert_snapshot!(conversion.text());
}

#[test]
fn certificates() {
    let conversion = Conversion::of("certificates", "pcl").using(["tls", "local"]);
    let cli = conversion.convert();
    cli.up().assert_ok();

    assert_eq!(cli.outputs()["files"], json!(["out/www.example.com.pem", "out/api.example.com.pem"]));
    let verify = "verify -CAfile out/ca.pem -verify_hostname api.example.com out/api.example.com.pem";
    Running::start(cli.command("openssl").args(verify.split(' '))).finish().assert_ok();
    assert_snapshot!(conversion.text());
}

#[test]
fn site() {
    let conversion = Conversion::of("site", "pcl").using(["local"]);
    let cli = conversion.convert();
    cli.up().assert_ok();

    assert_eq!(read(&cli, "public/page-2.html"), "<h1>Say \"hello\" to {everyone}</h1>\n<p>later</p>\n");
    let (resources, outputs) = cli.stored();
    let pages = resources.iter().filter(|it| it.name.starts_with("page-"));
    let hashes = Vec::from_iter(pages.map(|page| &page.outputs["contentSha1"]));
    let manifest: Json = serde_json::from_str(&read(&cli, "public/manifest.json")).unwrap();
    assert_eq!(manifest, json!({"count": 2, "hashes": hashes}));
    assert_eq!(outputs["bannerHash"], "4e2489a4f35f73003d79d6de45907397cffd6262");
    assert_eq!(read(&cli, "reload me"), "");
    assert_snapshot!(conversion.text());
}

#[test]
fn keys() {
    let conversion = Conversion::of("keys", "pcl").using(["tls", "random"]);
    let cli = conversion.convert();
    cli.up().assert_ok();

    let outputs = cli.outputs();
    assert!(plain(&outputs["publicKey"]).starts_with("ssh-rsa "), "{outputs}");
    assert_eq!(plain(&outputs["derivedKey"]), plain(&outputs["publicKey"]));
    assert_eq!(plain(&outputs["label"]).strip_prefix("deploy-").map(str::len), Some(8), "{outputs}");
    assert_snapshot!(conversion.text());
}

/// Pulumi's converter from YAML drops the declarations of parameterized packages, which the real providers are.
#[test]
fn greeting() {
    let conversion = Conversion::of("greeting", "yaml");
    let mut cli = conversion.convert();
    cli.config("audience", "Zoë").up().assert_ok();

    let expected = json!({
        "message": "morning, Zoë",
        "encoded": "bW9ybmluZywgWm/Dqw==",
        // Go's `json.Marshal` writes this, and the YAML runtime calls that.
        "json": r#"{"numbers":[2,0.5,0.000001,1e-7],"text":"a\u003cb\u0026c"}"#,
        "hidden": secret("morning, Zoë!"),
    });
    assert_eq!(cli.outputs(), expected);
    assert_snapshot!(conversion.text());
}

/// The text of a value that may be secret.
fn plain(value: &Json) -> &str {
    value.get("plaintext").unwrap_or(value).as_str().unwrap()
}
