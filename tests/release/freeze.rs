//! Writes the fixtures of this version: the three projects here, and all that a user would have stored by using them.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use age::secrecy::ExposeSecret;
use serde_json::json;
use wardian_client::{Client, NewToken, Submission};
use wardian_cluster_tests::{Cluster, server_program};
use wardian_harness::{Cli, Tools};
use wardian_service_tests::{ALL_RIGHTS, Served, stack};

use crate::{INTERPRETED, PASSWORD, copy, here, interpreted_stack, remotely, succeed};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it writes to the checkout, once for each release"]
async fn write_the_fixtures_of_this_version() {
    let fixture = here().join("fixtures").join(env!("CARGO_PKG_VERSION"));
    assert!(!fixture.exists(), "a release's fixtures never change");
    fs::create_dir_all(&fixture).unwrap();
    program(&fixture);
    stack_and_recording(&fixture);
    for language in INTERPRETED {
        interpreted_project(&fixture, language);
    }
    service(&fixture).await;
}

/// Its source and its stack. Its packages are not this project's to keep.
fn interpreted_project(fixture: &Path, language: &str) {
    copy(&here().join(language), &fixture.join(language));
    let outside = Cli::for_runtime("outside", json!("wasm"));
    let mut cli = interpreted_stack(fixture, language, &outside);
    cli.secret("password", PASSWORD).up().assert_ok();
    let exported = cli.run(["stack", "export"]).assert_ok().stdout;
    fs::write(fixture.join(format!("{language}-stack.json")), exported).unwrap();
}

/// Its source with its generated crate, its component, and what its unit test says to a host.
fn program(fixture: &Path) {
    let outside = Cli::for_runtime("outside", json!("wasm"));
    let folder = outside.scratch(&format!("released-{}", env!("CARGO_PKG_VERSION")));
    succeed(outside.command(Tools::wardian()).arg("new").arg(&folder));
    copy(&here().join("program"), &folder);
    let cli = Cli::for_project(&folder);
    cli.run(["package", "add", "schemas/test.json"]).assert_ok();

    let listener = cli.scratch("listener");
    fs::write(&listener, "#!/bin/bash\nexec wardian \"$@\" < <(tee \"$TRANSCRIPT\")\n").unwrap();
    succeed(Command::new("chmod").arg("+x").arg(&listener));
    let variables = [("WARDIAN_EXECUTABLE", listener), ("TRANSCRIPT", fixture.join("unit-test.bin"))];
    succeed(cli.command("cargo").args(["test", "--lib"]).envs(variables));

    // Small, and with no path of the machine that built it.
    let mut cargo = cli.command("cargo");
    let target = cli.scratch("target");
    let home = env::var("CARGO_HOME").unwrap_or_else(|_| env::var("HOME").unwrap() + "/.cargo");
    let registries = fs::read_dir(Path::new(&home).join("registry/src")).unwrap().map(|it| it.unwrap().path());
    let sysroot = succeed(cli.command("rustc").args(["--print", "sysroot"])).stdout.trim().into();
    let flags =
        Vec::from_iter(registries.chain([sysroot]).map(|it| format!("--remap-path-prefix={}=/crates", it.display())));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")).env("CARGO_TARGET_DIR", &target);
    for setting in ["opt-level='z'", "lto=true", "strip=true", "debug=false", "incremental=false", "codegen-units=1"] {
        cargo.arg(format!("--config=profile.release.{setting}"));
    }
    succeed(cargo.args(["build", "--release", "--target", "wasm32-wasip2"]));
    let name = format!("released_{}.wasm", env!("CARGO_PKG_VERSION").replace('.', "_"));
    fs::copy(target.join("wasm32-wasip2/release").join(name), fixture.join("component.wasm")).unwrap();

    fs::remove_dir_all(folder.join("sdks/wardian")).unwrap();
    for file in ["Cargo.lock", "Pulumi.dev.yaml"] {
        fs::remove_file(folder.join(file)).unwrap();
    }
    copy(&folder, &fixture.join("program"));
}

#[expect(deprecated, reason = "X25519 keys are the ones that most people have")]
fn stack_and_recording(fixture: &Path) {
    let mut cli = Cli::for_component("shop", Path::new("component.wasm"));
    let key = age::x25519::Identity::generate();
    fs::copy(fixture.join("component.wasm"), cli.folder().join("component.wasm")).unwrap();
    fs::create_dir(cli.folder().join("out")).unwrap();
    cli.option("record", json!({"dir": "recordings", "recipients": [key.to_public().to_string()]}));
    cli.option("grants", json!({"write": ["out"]})).config("touches-wasi", true).secret("password", PASSWORD);
    cli.up().assert_ok();

    fs::write(fixture.join("stack.json"), cli.run(["stack", "export"]).assert_ok().stdout).unwrap();
    fs::copy(cli.folder().join("recordings/dev-0001-update.age"), fixture.join("recording.age")).unwrap();
    fs::write(fixture.join("recording.key"), format!("{}\n", key.to_string().expose_secret())).unwrap();
}

/// A single machine's data, and a dump of the cluster that it was moved to.
async fn service(fixture: &Path) {
    let served = Served::start(&[]);
    let operator = served.operator().await;
    operator.put_tenant("red", "grants: { providers: [test], resources: ['*'] }").await.unwrap();
    // The longest that a token may last.
    let token = NewToken::for_tenant("red", ALL_RIGHTS).lifetime(Duration::from_secs(10 * 365 * 24 * 3_600));
    let token = operator.create_token(&token).await.unwrap().secret;
    let client = Client::connect(&served.url, &token).await.unwrap();
    let digest = client.upload_component(fs::read(fixture.join("component.wasm")).unwrap()).await.unwrap().digest;
    let up = client.submit(&Submission::up(stack("dev"), &digest).secret("password", PASSWORD)).await.unwrap();
    assert_eq!(client.wait(&up.id).await.unwrap().message, "");

    let project = Cli::for_component("shop", Path::new("component.wasm"));
    fs::copy(fixture.join("component.wasm"), project.folder().join("component.wasm")).unwrap();
    let run = |arguments: &[&str]| remotely(&served.url, &token, arguments);
    let password = project.scratch("password.yaml");
    fs::write(&password, json!({"secrets": {"password": PASSWORD}}).to_string()).unwrap();
    run(&["config", "set", "shop/uploaded", "--from-file", password.to_str().unwrap()]);
    run(&["up", "shop/uploaded", "--component", project.folder().to_str().unwrap(), "--message", "Open the shop"]);
    fs::write(fixture.join("tenant.token"), token + "\n").unwrap();

    fs::write(fixture.join("backup.db"), operator.backup().into_vec().await.unwrap().concat()).unwrap();

    served.process.signal("TERM");
    served.process.finish().assert_ok();
    copy(&served.site.data().join("records"), &fixture.join("data/records"));
    fs::copy(served.site.data().join("key"), fixture.join("data/key")).unwrap();

    let cluster = Cluster::start(served.site);
    succeed(&mut cluster.command("migrate", "data"));
    let mut dump = Command::new(server_program("pg_dump"));
    succeed(
        dump.args(["--no-acl", "--format=custom", "--file"])
            .arg(fixture.join("cluster.dump"))
            .arg(cluster.postgres.url()),
    );
}
