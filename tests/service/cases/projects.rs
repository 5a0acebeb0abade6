//! `wardian preview` and `wardian up` in a project's folder.

use std::fs;
use std::io::ErrorKind::InvalidInput;
use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};
use wardian_client::ErrorKind::{InvalidArgument, QuotaExceeded};
use wardian_client::{Secrets, StackName};
use wardian_control::{Case, Packages, Project};
use wardian_harness::{Cli, Finished, Running, Tools};
use wardian_project_archive::Digest;
use wardian_service_tests::{Served, Team, assert_refused};

use crate::commands::assert_prints;

const SETTINGS: &str = "grants: { providers: [test] }";
const DECLARATIONS: &str = "config:\n  size: { type: integer, default: 3 }\n  color: red\n";

const TYPESCRIPT: &str = r#"// case: {"packages": "previous"}
import * as fs from "fs";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
if (config.getBoolean("fails")) throw new Error("on purpose"); // quoted
new pulumi.CustomResource("test:index:Echo", "site", { value: new pulumi.asset.FileArchive("site") });
export const page = fs.readFileSync("site/index.html", "utf8");
export const settings = `${config.require("size")} ${config.require("color")}`;
export const files = fs.readdirSync(".").filter((name) => name.startsWith(".") || name.endsWith(".txt"));
"#;

const PYTHON: &str = r#"# case: {"packages": "previous"}
import os
import pulumi

config = pulumi.Config()
if config.get_bool("fails"):
    raise ValueError("on purpose")  # quoted
pulumi.CustomResource("test:index:Echo", "site", {"value": pulumi.FileArchive("site")})
pulumi.export("page", open("site/index.html").read())
pulumi.export("settings", f"{config.require('size')} {config.require('color')}")
pulumi.export("files", sorted(name for name in os.listdir() if name.startswith(".") or name.endswith(".txt")))
"#;

const RUST: &str = r#"
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let config = stack.config();
    assert!(config.get::<bool>("fails")?.is_none(), "on purpose"); // quoted
    Resource::custom("test:index:Echo", "site").input("value", wardian::Archive::Path("site".into())).create();
    stack.export("page", std::fs::read_to_string("site/index.html")?);
    stack.export("settings", format!("{} {}", config.require::<u32>("size")?, config.require::<String>("color")?));
    let names = std::fs::read_dir(".")?.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    stack.export("files", Vec::from_iter(names.filter(|name| name.starts_with('.') || name.ends_with(".txt"))));
    Ok(())
}
"#;

/// A tenant's terminal, in a folder.
struct Terminal<'a> {
    served: &'a Served,
    team: &'a Team,
    folder: &'a Path,
}

impl Terminal<'_> {
    fn run(&self, command: &str) -> Finished {
        let mut wardian = Command::new(Tools::wardian());
        wardian.env("WARDIAN_SERVER", &self.served.url).env("WARDIAN_TOKEN", &self.team.token);
        wardian.env("CARGO_TARGET_DIR", Tools::program_target()).env("CARGO_NET_OFFLINE", "true");
        wardian.env("PULUMI_CONFIG_PASSPHRASE", "the passphrase");
        Running::start(wardian.args(command.split(' ')).current_dir(self.folder)).finish()
    }

    #[track_caller]
    fn assert_says(&self, command: &str, status: i32, words: &[&str]) -> Finished {
        assert_prints(self.run(command), status, words)
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    async fn outputs(&self) -> Json {
        serde_json::from_str(&self.team.get_outputs(&StackName::new("project", "dev"), Secrets::Shown).await.unwrap())
            .unwrap()
    }
}

async fn assert_deploys(folder: &Path) {
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let team = operator.team("red", SETTINGS).await;
    let terminal = Terminal { served: &served, team: &team, folder };
    terminal.write("Pulumi.yaml", &(fs::read_to_string(folder.join("Pulumi.yaml")).unwrap() + DECLARATIONS));
    terminal.write("Pulumi.dev.yaml", "config:\n  project:color: blue\n");
    for file in ["site/index.html", "notes.txt", "password.txt", ".env", ".git/config"] {
        terminal.write(file, "one");
    }

    let options = "project/dev --secret-file password=password.txt";
    let preview = terminal.assert_says(&format!("preview {options}"), 0, &["Uploaded", "Left behind: .env, .git"]);
    let approve = format!("up {options} --approve {}", preview.stdout.lines().next().unwrap());
    terminal.write("site/index.html", "two");
    terminal.assert_says(&approve, 2, &["a project with other files"]);
    terminal.write("site/index.html", "one");
    assert!(!terminal.assert_says(&approve, 0, &["[create done]"]).stderr.contains("Uploaded"));
    assert_eq!(terminal.outputs().await, json!({"page": "one", "settings": "3 blue", "files": ["notes.txt"]}));

    // The engine hashes the folder, so it has seen the change. Only that file and its listing are stored for it.
    let stored = operator.get_tenant("red").await.unwrap().storage;
    terminal.write("site/index.html", "three");
    terminal.assert_says(&format!("up {options}"), 0, &["site (test:index:Echo)  [update done"]);
    assert!(operator.get_tenant("red").await.unwrap().storage < stored + 500_000);
    terminal.assert_says(&format!("up {options} --config fails=true"), 1, &["on purpose", "quoted"]);
    terminal.assert_says("up project/dev --config size=large", 1, &["`size`, which Pulumi.yaml declares", "integer"]);
    terminal.assert_says("up shop/dev", 2, &["its stack is `project/dev`"]);
    terminal.assert_says("refresh project/dev", 0, &[]);
    terminal.assert_says("destroy project/dev", 0, &["deleted"]);
}

fn with_manifest(project: Project) -> Project {
    project.write_manifest("wasm");
    project
}

#[tokio::test]
async fn a_typescript_project_deploys_with_its_files() {
    assert_deploys(with_manifest(Project::typescript(TYPESCRIPT)).folder()).await;
}

#[tokio::test]
async fn a_python_project_deploys_with_its_files() {
    assert_deploys(with_manifest(Project::python(PYTHON)).folder()).await;
}

#[tokio::test]
async fn a_rust_project_deploys_with_its_files() {
    let outside = Cli::for_runtime("outside", json!("wasm"));
    let folder = outside.scratch("uploaded");
    Running::start(outside.command(Tools::wardian()).arg("new").arg(&folder)).finish().assert_ok();
    fs::write(folder.join("src/lib.rs"), RUST).unwrap();
    fs::write(folder.join("Pulumi.yaml"), "name: project\nruntime: wasm\n").unwrap();
    assert_deploys(&folder).await;
}

#[tokio::test]
async fn a_stacks_own_secrets_are_decrypted_where_the_passphrase_is() {
    let source = "# case: {\"packages\": \"previous\"}\nimport pulumi\npulumi.export('pin', pulumi.Config().require_secret('pin'))";
    let project = with_manifest(Project::python(source));
    let (served, team) = Served::with_team().await;
    let terminal = Terminal { served: &served, team: &team, folder: project.folder() };
    let stack_file = |passphrase| {
        let cipher = wardian_checkpoint::Cipher::create(passphrase);
        json!({"encryptionsalt": cipher.salt(), "config": {"project:pin": {"secure": cipher.encrypt("0012")}}})
            .to_string()
    };
    terminal.write("Pulumi.dev.yaml", &stack_file("another"));
    terminal.assert_says("up project/dev", 2, &["Pulumi.dev.yaml", "the passphrase is not this stack's"]);
    terminal.write("Pulumi.dev.yaml", &stack_file("the passphrase"));
    terminal.assert_says("up project/dev", 0, &[]);
    assert_eq!(terminal.outputs().await["pin"], "0012");
    terminal.assert_says("stack outputs project/dev", 0, &["[secret]"]);
}

#[tokio::test]
async fn a_value_that_is_declared_secret_is_hidden_in_the_history() {
    let source = "# case: {\"packages\": \"previous\"}\nimport pulumi\npulumi.export('pin', pulumi.Config().require_secret('pin'))";
    let project = with_manifest(Project::python(source));
    let (served, team) = Served::with_team().await;
    let terminal = Terminal { served: &served, team: &team, folder: project.folder() };
    let manifest = fs::read_to_string(project.folder().join("Pulumi.yaml")).unwrap();
    terminal.write("Pulumi.yaml", &(manifest + "config:\n  pin: { type: string, secret: true }\n"));
    terminal.assert_says("up project/dev --config pin=swordfish", 0, &[]);
    assert_eq!(terminal.run("config get project/dev pin --version 1").stdout, "[secret]\n");
}

#[tokio::test]
async fn a_file_that_stayed_behind_is_a_denial_unless_the_project_calls_it_absent() {
    let program = r#"// case: {"packages": "previous"}
        import * as fs from "fs";
        export const found = [".env", ".flags", "missing"].filter((name) => fs.existsSync(name));"#;
    let project = with_manifest(Project::typescript(program));
    let served = Served::start(&[]);
    let team = served.operator().await.team("red", SETTINGS).await;
    let terminal = Terminal { served: &served, team: &team, folder: project.folder() };
    terminal.write(".env", "REPLICAS=3");
    terminal.write(".flags", "");
    let denied = terminal.assert_says("up project/dev", 1, &["/.env`, which was not uploaded", "/.flags`, which"]);
    assert!(!denied.text().contains("missing`") && !denied.text().contains("operator can"), "{denied}");

    terminal.write(".wardianignore", "!.flags");
    terminal.write("Pulumi.yaml", "name: project\nruntime: { name: wasm, options: { absent: { files: [.env] } } }");
    terminal.assert_says("up project/dev", 0, &[]);
    assert_eq!(terminal.outputs().await, json!({"found": [".flags"]}));
}

#[tokio::test]
async fn a_tenant_gets_no_dynamic_provider_and_cannot_write_to_its_project() {
    let source = r#"
        import * as pulumi from "@pulumi/pulumi";
        if (new pulumi.Config().getBoolean("writes")) require("fs").writeFileSync("index.ts", "");
        class Thing extends pulumi.dynamic.Resource {}
        new Thing({ create: async () => ({ id: "made" }) }, "thing", {});"#;
    let project =
        with_manifest(Project::new(Case { packages: Packages::Previous, ..Case::default() }, &[("index.ts", source)]));
    let served = Served::start(&[]);
    let team = served.operator().await.team("red", "grants: { providers: ['*'], resources: ['*'] }").await;
    let terminal = Terminal { served: &served, team: &team, folder: project.folder() };
    terminal.assert_says("up project/dev", 1, &["was denied", "dynamic"]);
    terminal.assert_says("up project/dev --config writes=true", 1, &["was denied", "index.ts"]);
}

#[tokio::test]
async fn all_that_a_tenant_lacks_is_named_at_once_and_a_check_prints_its_settings() {
    let source = r#"
        import * as random from "@pulumi/random";
        new random.RandomPet("pet");"#;
    let case = Case { packages: Packages::Previous, ..Case::default() };
    let project = with_manifest(Project::new(case, &[("index.ts", source)]));
    project.write("package.json", r#"{"dependencies": {"@pulumi/random": "*"}}"#);
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let team = operator.team("red", "{}").await;
    let terminal = Terminal { served: &served, team: &team, folder: project.folder() };
    let absent =
        "no plugin `random 4.19.2`, which its operator can add with `pulumi plugin install resource random 4.19.2`";
    terminal.assert_says(
        "preview project/dev",
        1,
        &["was denied", "add `random@4.19.2` to the grant `providers`", absent],
    );

    // With configuration for the provider, the stack is known to use it, and no engine starts.
    let config = "--config random:one=1 --config random:two=2";
    let lacking = ["lack 3 entries", "`random:one`", "`random:two`", "`random@4.19.2`", absent];
    let refused = terminal.assert_says(&format!("preview project/dev {config}"), 1, &lacking);
    assert!(!refused.text().contains("index.ts"), "{refused}");

    let settings = terminal.assert_says(&format!("check --format tenant {config}"), 0, &[]).stdout;
    operator.put_tenant("red", &settings).await.unwrap();
    let failed = terminal.assert_says(&format!("preview project/dev {config}"), 1, &["failed in a provider", absent]);
    assert!(!failed.text().contains("may not"), "{failed}");
}

/// A manifest with one listing, and a source of that listing and of the content `hello`.
fn archive(entries: Json) -> (Vec<u8>, impl Fn(&str) -> std::io::Result<Vec<u8>> + Clone) {
    let listing = entries.to_string().into_bytes();
    let manifest = json!({
        "wardian-project": 1, "name": "shop", "root": "shop", "entry": "shop", "source-root": "shop", "config": null,
        "allow-incomplete": false, "listings": [Digest::of(&listing)],
        "program": {"interpreted": {"language": "python", "code": [], "settings": {}}},
    });
    let content = move |digest: &str| {
        [listing.clone(), b"hello".into()]
            .into_iter()
            .find(|it| Digest::of(it).as_str() == digest)
            .ok_or(InvalidInput.into())
    };
    (manifest.to_string().into_bytes(), content)
}

#[tokio::test]
async fn an_archive_is_checked_and_no_tenant_learns_what_another_has() {
    let (served, red) = Served::with_team().await;
    let blue = served.operator().await.team("blue", "").await;
    let root = json!(["shop", "folder"]);
    let file = |path: &str, length: u64| json!([path, {"file": {"content": Digest::of(b"hello"), "length": length, "executable": false}}]);
    let upload = async |team: &Team, entries| {
        let (manifest, content) = archive(entries);
        team.upload_project(manifest, content).await
    };
    let good = json!([root, file("shop/a", 5)]);
    let first = upload(&red, good.clone()).await.unwrap().sent_bytes;
    assert_eq!(
        [upload(&red, good.clone()).await.unwrap().sent_bytes, upload(&blue, good).await.unwrap().sent_bytes],
        [0, first]
    );

    let crowd = Json::from_iter((0..250_001).map(|it| json!([it.to_string(), "folder"])));
    let heavy =
        Json::from_iter([root.clone()].into_iter().chain((0..9).map(|it| file(&format!("shop/{it}"), 256 << 20))));
    for (entries, kind, words) in [
        (json!([root, file("shop/../a", 5)]), InvalidArgument, "has `..`"),
        (json!([root, ["shop/out", {"link": "/etc"}]]), InvalidArgument, "leads to no file"),
        (json!([root, file("shop/a", 4)]), InvalidArgument, "not gzip of the bytes"),
        (crowd, QuotaExceeded, "more than 250000 files"),
        (heavy, QuotaExceeded, "more than 2 GiB"),
    ] {
        assert_refused(upload(&red, entries).await, kind, words);
    }
    let forged = red.upload_contents(vec![Digest::of(b"one").to_string()], |_| Ok(b"another".into())).await;
    assert_refused(forged, InvalidArgument, "not gzip of the bytes");
}
