//! `make dist`, and each of its archives as all that a machine has of Wardian.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use wardian_harness::{Cli, Running, Tools};

use crate::succeed;

/// A command in a new Pulumi home, whose `PATH` has Pulumi, Rust and `more`, and nothing of the checkout.
fn command(cli: &Cli, more: &[&Path], folder: &str, line: &[&str]) -> Command {
    let _ = fs::create_dir(cli.scratch("only pulumi"));
    let _ = symlink(Tools::pinned("pulumi"), cli.scratch("only pulumi/pulumi"));
    fs::create_dir_all(cli.scratch(folder)).unwrap();
    let mut command = cli.command(line[0]);
    let usual = command.get_envs().find_map(|(name, value)| value.filter(|_| name == "PATH")).unwrap().to_owned();
    let path =
        more.iter().map(PathBuf::from).chain([cli.scratch("only pulumi")]).chain(env::split_paths(&usual).skip(1));
    command.env_remove("WARDIAN_RUNTIMES");
    command.env("PATH", env::join_paths(path).unwrap()).args(&line[1..]).current_dir(cli.scratch(folder));
    command
}

#[test]
fn each_archive_makes_and_deploys_a_project() {
    let cli = Cli::for_runtime("outside", "wasm".into());
    let (dist, mut make) = (cli.scratch("the dist"), Command::new("make"));
    make.current_dir(Tools::checkout()).env("BUILT", Tools::wardian().parent().unwrap());
    make.env("WARDIAN_RUNTIMES", Tools::runtimes());
    let made = succeed(make.args(["--silent", "dist", &format!("DIST={}", dist.display())])).stdout;
    let [whole, plugin] = Vec::from_iter(made.lines())[..] else { panic!("{made}") };
    let checked = succeed(Command::new("sh").args(["-c", "sha256sum -c *.tar.gz.sha256"]).current_dir(&dist));
    assert_eq!(checked.stdout.matches(": OK").count(), 2);

    succeed(Command::new("tar").args(["-xf", whole]).current_dir(&dist));
    let root = Path::new(whole.strip_suffix(".tar.gz").unwrap());
    assert!(root.file_name().unwrap().to_str().unwrap().starts_with(concat!(
        "wardian-",
        env!("CARGO_PKG_VERSION"),
        "-"
    )));
    assert!(["LICENSE", "docs/sdk.md", "completions/_wardian"].iter().all(|file| root.join(file).is_file()));
    assert!(fs::read_to_string(root.join("THIRD-PARTY")).unwrap().contains("Tokio Contributors"));
    let run = |folder, line: &[&str]| succeed(&mut command(&cli, &[&root.join("bin")], folder, line));
    run("", &["wardian", "new", "from-archive"]);
    let healthy = run("from-archive", &["wardian", "doctor"]);
    assert!(healthy.stdout.lines().count() == 7 && healthy.stdout.lines().all(|it| it.starts_with("ok ")), "{healthy}");
    run("from-archive", &["pulumi", "stack", "init", "dev"]);
    assert!(run("from-archive", &["pulumi", "up", "--yes"]).stdout.contains("Hello, world!"));

    // An older SDK may have a module that is a file where this one has a folder.
    let stray = cli.scratch("from-archive/sdks/wardian/src/output.rs");
    fs::write(&stray, "").unwrap();
    assert!(run("from-archive", &["wardian", "doctor"]).stdout.contains("is not this Wardian's SDK"));
    run("from-archive", &["pulumi", "install"]);
    assert!(!stray.exists() && run("from-archive", &["wardian", "doctor"]).stdout == healthy.stdout);

    run("", &["wardian", "new", "typescript", "--language", "typescript"]);
    symlink(Tools::cache().join("node-packages/current/node_modules"), cli.scratch("typescript/node_modules")).unwrap();
    let runtime = format!("the Node.js runtime, at {}\n", root.join("lib/wardian/runtimes/nodejs").display());
    assert!(run("typescript", &["wardian", "doctor"]).stdout.contains(&runtime));

    run("", &["wardian", "new", "python", "--language", "python"]);
    symlink(Tools::cache().join("python-packages/current/venv"), cli.scratch("python/venv")).unwrap();
    let runtime = format!("the Python runtime, at {}\n", root.join("lib/wardian/runtimes/python").display());
    assert!(run("python", &["wardian", "doctor"]).stdout.contains(&runtime));

    let (template, version) = (root.join("template"), env!("CARGO_PKG_VERSION"));
    let alone = |line: &[&str]| Running::start(&mut command(&cli, &[], "by-plugin", line)).finish().assert_ok();
    alone(&["pulumi", "plugin", "install", "language", "wasm", version, "--file", plugin]);
    alone(&["pulumi", "new", template.to_str().unwrap(), "--yes", "--name", "By.Plugin"]);
    let deployed = alone(&["pulumi", "up", "--yes"]);
    assert!(deployed.stdout.contains("Hello, world!") && !deployed.text().contains("warning"), "{deployed}");

    for language in ["typescript", "python"] {
        succeed(&mut command(&cli, &[], language, &["pulumi", "stack", "init", "dev"]));
        let deployed = succeed(&mut command(&cli, &[], language, &["pulumi", "up", "--yes"]));
        assert!(deployed.stdout.contains("Hello, world!") && !deployed.text().contains("Building"), "{deployed}");
    }
}
