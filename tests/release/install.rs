//! `make dist`, and each of its archives as all that a machine has of Wardian.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use wardian_harness::{Cli, Finished, Tools};

use crate::{INTERPRETED, link_packages, succeed};

/// Opens as many files as a program may, which with the host's own is more than macOS allows a process at first.
const OPENS_MANY_FILES: &str = "files = [open('Pulumi.yaml') for _ in range(250)]\n";

/// A user with a new Pulumi home and empty caches, whose `PATH` has Pulumi and nothing of the checkout.
struct User(Cli);

impl User {
    fn new() -> Self {
        let cli = Cli::for_runtime("outside", "wasm".into());
        fs::create_dir(cli.scratch("on path")).unwrap();
        symlink(Tools::pinned("pulumi"), cli.scratch("on path/pulumi")).unwrap();
        Self(cli)
    }

    /// A command under the limit on descriptors that macOS has. `PATH` has no compiler and no interpreter.
    fn command(&self, folder: &str, line: &[&str]) -> Command {
        let folder = self.0.scratch(folder);
        fs::create_dir_all(&folder).unwrap();
        let mut command = self.0.command("/bin/sh");
        command.args(["-c", r#"ulimit -S -n 256 && exec "$@""#, "sh"]).args(line).current_dir(folder);
        command.env_remove("WARDIAN_RUNTIMES").env("WARDIAN_CACHE_DIR", self.0.scratch("empty cache"));
        command.env("PATH", self.0.scratch("on path"));
        command
    }

    #[track_caller]
    fn run(&self, folder: &str, line: &[&str]) -> Finished {
        succeed(&mut self.command(folder, line))
    }

    #[track_caller]
    fn run_with_rust(&self, folder: &str, line: &[&str]) -> Finished {
        let usual = self.0.command("sh");
        let usual = usual.get_envs().find(|(name, _)| *name == "PATH").and_then(|(_, value)| value).unwrap();
        // The first folder has the checkout's executables.
        let path = [self.0.scratch("on path")].into_iter().chain(env::split_paths(usual).skip(1));
        succeed(self.command(folder, line).env("PATH", env::join_paths(path).unwrap()))
    }

    /// Deploys a new project, which must build no runtime and draw no warning.
    #[track_caller]
    fn deploys(&self, folder: &str) {
        self.run(folder, &["pulumi", "stack", "init", "dev"]);
        assert_greets(&self.run(folder, &["pulumi", "up", "--yes"]));
    }
}

#[track_caller]
fn assert_greets(deployed: &Finished) {
    assert!(deployed.stdout.contains("Hello, world!"), "{deployed}");
    assert!(!deployed.text().contains("warning") && !deployed.text().contains("Building"), "{deployed}");
}

/// Returns the folder that the whole archive unpacks to, and the plugin's archive.
fn make_dist(dist: &Path) -> (PathBuf, String) {
    let mut make = Command::new("make");
    make.current_dir(Tools::checkout()).env("BUILT", Tools::wardian().parent().unwrap());
    make.env("WARDIAN_RUNTIMES", Tools::runtimes());
    let made = succeed(make.args(["--silent", "dist", &format!("DIST={}", dist.display())])).stdout;
    let [whole, plugin] = Vec::from_iter(made.lines())[..] else { panic!("{made}") };
    let checked = succeed(Command::new("sh").args(["-c", "sha256sum -c *.tar.gz.sha256"]).current_dir(dist));
    assert_eq!(checked.stdout.matches(": OK").count(), 2);

    succeed(Command::new("tar").args(["-xf", whole]).current_dir(dist));
    let root = PathBuf::from(whole.strip_suffix(".tar.gz").unwrap());
    let name = root.file_name().unwrap().to_str().unwrap();
    assert!(name.starts_with(concat!("wardian-", env!("CARGO_PKG_VERSION"), "-")), "{name}");
    for file in ["LICENSE", "docs/sdk.md", "completions/_wardian", "wardian.service"] {
        assert!(root.join(file).is_file(), "{file}");
    }
    assert!(fs::read_to_string(root.join("THIRD-PARTY")).unwrap().contains("Tokio Contributors"));
    (root, plugin.to_owned())
}

#[test]
fn each_archive_makes_and_deploys_a_project() {
    let user = User::new();
    let (root, plugin) = make_dist(&user.0.scratch("the dist"));
    let on_path = user.0.scratch("on path");
    user.run("", &[root.join("bin/wardian").to_str().unwrap(), "setup", "--bin-dir", on_path.to_str().unwrap()]);
    without_rust(&user, &root);
    with_rust(&user);

    let other = User::new();
    other.run("", &["pulumi", "plugin", "install", "language", "wasm", env!("CARGO_PKG_VERSION"), "--file", &plugin]);
    let template = root.join("template");
    other.run_with_rust("rust", &["pulumi", "new", template.to_str().unwrap(), "--yes", "--name", "By.Plugin"]);
    assert_greets(&other.run_with_rust("rust", &["pulumi", "up", "--yes"]));
    for language in INTERPRETED {
        other.deploys(user.0.scratch(language).to_str().unwrap());
    }
}

fn without_rust(user: &User, root: &Path) {
    let examined = user.run("", &["wardian", "doctor"]).stdout;
    for runtime in ["nodejs", "python"] {
        let found = format!("runtime, at {}\n", root.join("lib/wardian/runtimes").join(runtime).display());
        assert!(examined.contains(&found), "{examined}");
    }
    for language in INTERPRETED {
        user.run("", &["wardian", "new", language, "--language", language]);
        link_packages(language, &user.0.scratch(language));
    }
    let program = user.0.scratch("python/__main__.py");
    fs::write(&program, fs::read_to_string(&program).unwrap() + OPENS_MANY_FILES).unwrap();
    for language in INTERPRETED {
        user.run(language, &["wardian", "check"]).assert_says("Passed");
        user.deploys(language);
    }

    // The cache has the archive's machine code. Code that was compiled here would be for this processor.
    let sizes = |folder: PathBuf| {
        let mut sizes = Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().metadata().unwrap().len()));
        sizes.sort_unstable();
        sizes
    };
    assert_eq!(sizes(user.0.scratch("empty cache/compiled")), sizes(root.join("lib/wardian/compiled")));
}

fn with_rust(user: &User) {
    let run = |line: &[&str]| user.run_with_rust("rust", line);
    run(&["wardian", "new", "."]);
    let healthy = run(&["wardian", "doctor"]);
    assert!(healthy.stdout.lines().count() == 7 && healthy.stdout.lines().all(|it| it.starts_with("ok ")), "{healthy}");
    run(&["pulumi", "stack", "init", "dev"]);
    assert_greets(&run(&["pulumi", "up", "--yes"]));

    // An older SDK may have a module that is a file where this one has a folder.
    let stray = user.0.scratch("rust/sdks/wardian/src/output.rs");
    fs::write(&stray, "").unwrap();
    run(&["wardian", "doctor"]).assert_says("is not this Wardian's SDK");
    run(&["pulumi", "install"]);
    assert!(!stray.exists() && run(&["wardian", "doctor"]).stdout == healthy.stdout);
}
