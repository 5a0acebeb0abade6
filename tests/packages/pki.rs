//! `examples/pki` with real providers, and stacks that move between it and its twins.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value as Json, json};
use wardian_harness::{Cli, Finished, Outcome, Running, Tools, program};

use crate::project::Project;

/// The example's component, made as its own instructions say.
static TYPED: LazyLock<PathBuf> = LazyLock::new(|| {
    let project = Project::example("pki");
    let manifest = project.read("Cargo.toml");
    for name in ["tls", "random", "local"] {
        project.add_bridged(name);
    }
    assert_eq!(project.read("Cargo.toml"), manifest);
    let component = project.build();
    project.lint();
    component
});

fn hosts(web: &str) -> Json {
    json!({"web": {"names": [web]}, "db": {"addresses": ["10.0.0.5"], "days": 30}})
}

fn stack(component: &Path) -> Cli {
    let mut cli = Cli::for_component("pki", component);
    let tls = cli.terraform_provider("tls");
    // Only the twins read `providers`. The generated crates hold the folder themselves.
    cli.config("providers", tls.binary.parent().unwrap().to_str()).config("hosts", hosts("www.example.com"));
    cli
}

/// Deploys the stack with the program in `tests/tools/pulumi/pki`.
fn in_go(cli: &Cli, deploy: fn(&Cli) -> Outcome) -> Outcome {
    let mut host = Running::start(&mut cli.command(Tools::pinned("pulumi-go-pki")));
    host.wait_for_text("\n");
    let runtime = json!({"name": "client", "options": {"address": host.stdout().trim()}});
    let path = cli.folder().join("Pulumi.yaml");
    let ours = fs::read(&path).unwrap();
    fs::write(&path, json!({"name": "pki", "runtime": runtime}).to_string()).unwrap();
    let outcome = deploy(cli);
    fs::write(&path, ours).unwrap();
    outcome
}

/// The CLI also counts a change of a default provider or of the stack's outputs, which `Outcome::changes` leaves out.
#[track_caller]
fn assert_unchanged(preview: &Outcome) {
    preview.assert_ok().assert_changes(&[]);
    assert!(preview.console.contains("18 unchanged") && !preview.console.contains("Outputs:"), "{preview}");
}

fn openssl(cli: &Cli, arguments: &str) -> Finished {
    Running::start(cli.command("openssl").args(arguments.split(' '))).finish()
}

fn verifies(cli: &Cli, file: &str, identity: &str) -> bool {
    openssl(cli, &format!("verify -CAfile out/ca.pem -purpose sslserver {identity} out/{file}")).succeeded()
}

#[test]
fn issues_certificates_that_openssl_accepts_in_a_stack_that_go_can_take_over() {
    let cli = &mut stack(&TYPED);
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
    assert_unchanged(&in_go(cli, Cli::preview));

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

#[test]
fn takes_over_a_stack_that_go_made() {
    let cli = stack(&TYPED);
    assert_eq!(in_go(&cli, Cli::up).assert_ok().changes().len(), 17);
    assert_unchanged(&cli.preview());
}

#[test]
fn takes_over_a_stack_that_its_untyped_version_made() {
    let mut cli = stack(&program("tests/programs/pki-untyped"));
    assert_eq!(cli.up().assert_ok().changes().len(), 17);
    assert_unchanged(&cli.option("binary", TYPED.to_str()).preview());
}
