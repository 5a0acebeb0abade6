//! `examples/pki`, with real providers.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use wardian_tests::{Cli, Engine, Finished, Running, Stack};

fn openssl(cli: &Cli, arguments: &str) -> Finished {
    Running::start(cli.command("openssl").args(arguments.split(' '))).finish()
}

fn verifies(cli: &Cli, file: &str, identity: &str) -> bool {
    openssl(cli, &format!("verify -CAfile out/ca.pem -purpose sslserver {identity} out/{file}")).succeeded()
}

#[test]
fn issues_certificates_that_openssl_accepts_and_keeps_their_keys_secret() {
    let mut stack = Stack::of(Engine::Real, "examples/pki");
    let cli = stack.cli();
    let hosts = |name| json!({"web": {"names": [name]}, "db": {"addresses": ["10.0.0.5"], "days": 30}});
    let tls = cli.terraform_provider("tls");
    cli.config("providers", tls.binary.parent().unwrap().to_str()).config("hosts", hosts("www.example.com"));
    let out = cli.folder().join("out");
    let read = |file| fs::read_to_string(out.join(file)).unwrap();

    let preview = cli.preview();
    assert_eq!(preview.assert_ok().assert_never_says("partial").changes().len(), 17, "{preview}");
    assert!(!out.exists());

    assert_eq!(cli.up().assert_ok().assert_never_says("PRIVATE KEY").changes(), preview.changes());
    assert!(verifies(cli, "web.pem", "-verify_hostname www.example.com"));
    assert!(verifies(cli, "db.pem", "-verify_ip 10.0.0.5"));
    assert_eq!(
        openssl(cli, "pkey -pubout -in out/web.key").assert_ok().stdout,
        openssl(cli, "x509 -pubkey -noout -in out/web.pem").assert_ok().stdout
    );
    assert_eq!(out.join("web.key").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let (authority, key, untouched) = (read("ca.pem"), read("web.key"), read("db.pem"));
    let assert_no_key_in = |state: String| {
        assert!(state.contains("BEGIN CERTIFICATE") && !state.contains("PRIVATE KEY"));
        assert!(!state.contains(key.lines().nth(1).unwrap()));
    };
    assert_no_key_in(cli.checkpoint());

    cli.up().assert_ok().assert_changes(&[]);

    // The request, the certificate and its file are replaced. The key and the other host stay.
    cli.config("hosts", hosts("shop.example.com"));
    cli.up().assert_ok().assert_changes(&["replace web", "replace web", "replace web.pem"]);
    assert!(verifies(cli, "web.pem", "-verify_hostname shop.example.com"));
    assert!(!verifies(cli, "web.pem", "-verify_hostname www.example.com"));
    assert_eq!((&read("web.key"), &read("db.pem")), (&key, &untouched));
    assert_eq!(cli.outputs()["authority"], authority);
    assert_no_key_in(cli.checkpoint());

    cli.run(["destroy", "--yes", "--skip-preview"]).assert_ok();
    assert_eq!(cli.resources(), []);
    assert_eq!(fs::read_dir(&out).unwrap().count(), 0);
}
