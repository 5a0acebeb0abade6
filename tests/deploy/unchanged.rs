//! What is built is what the sources say now, and cargo is skipped while nothing has changed.
//!
//! The packages here do not use the SDK, so each builds in a moment.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

use tempfile::TempDir;
use wardian_harness::{Running, Tools};

const MANIFEST: &str = "[lib]\ncrate-type = [\"cdylib\"]\n[package]\nname = \"app\"\nedition = \"2024\"\n";

/// Notes that it ran, and afterwards does what a test has left for it.
const CARGO: &str = "#!/bin/sh\nhere=$(dirname \"$0\")\ntouch \"$here/ran\"\ncargo \"$@\" || exit\n\
                     [ \"$1\" = build ] || exit 0\n\
                     if [ -f \"$here/afterwards\" ]; then . \"$here/afterwards\"; rm \"$here/afterwards\"; fi\n";

struct Site {
    folder: TempDir,
    environment: Vec<(&'static str, String)>,
}

struct Build {
    ran_cargo: bool,
    component: String,
    stderr: String,
}

/// A library whose component holds the text of each of these expressions.
fn holding(texts: &[&str]) -> String {
    let joined = texts.join(", ");
    format!("#[unsafe(no_mangle)] pub extern \"C\" fn texts() {{ std::hint::black_box([{joined}]); }}\n")
}

impl Site {
    fn with(files: &[(&str, &str)]) -> Self {
        let site = Self { folder: TempDir::with_prefix("my projects ").unwrap(), environment: Vec::new() };
        files.iter().chain(&[("cargo", CARGO)]).for_each(|(name, text)| site.write(name, text));
        fs::set_permissions(site.path("cargo"), Permissions::from_mode(0o755)).unwrap();
        site
    }

    fn plain(text: &str) -> Self {
        Self::with(&[("app/Cargo.toml", MANIFEST), ("app/src/lib.rs", &holding(&[text]))])
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Writes a file whose time is far in the past, as `mv`, `cp -p` and an archive leave one.
    fn restore(&self, name: &str, text: &str) {
        self.write(name, text);
        File::open(self.path(name)).unwrap().set_modified(UNIX_EPOCH + Duration::from_secs(1 << 30)).unwrap();
    }

    fn build(&self, project: &str) -> Build {
        let mut command = Command::new(Tools::wardian());
        command.arg("build").arg(self.path(project)).envs(self.environment.clone());
        let places = [("CARGO", "cargo"), ("CARGO_HOME", "home"), ("CARGO_TARGET_DIR", "target")];
        command.envs(places.map(|(name, place)| (name, self.path(place)))).env("WARDIAN_CACHE_DIR", self.path("cache"));
        let finished = Running::start(&mut command).finish().assert_ok();
        let component = String::from_utf8_lossy(&fs::read(finished.stdout.trim_end()).unwrap()).into_owned();
        Build { ran_cargo: fs::remove_file(self.path("ran")).is_ok(), component, stderr: finished.stderr }
    }

    /// Builds until cargo is skipped, which takes two runs of it at most.
    #[track_caller]
    fn settle(&self) -> Build {
        (0..3).map(|_| self.build("app")).find(|build| !build.ran_cargo).expect("cargo is never skipped")
    }

    /// Makes a change to a settled project. Cargo must then run, and give a component that holds `expected`.
    #[track_caller]
    fn notices(&mut self, expected: &str, change: impl FnOnce(&mut Self)) {
        self.settle();
        change(self);
        let build = self.build("app");
        assert!(build.ran_cargo, "cargo was skipped");
        assert!(build.component.contains(expected), "the component lacks {expected:?}");
    }
}

#[test]
fn a_change_to_any_source_is_built() {
    let manifest = format!("{MANIFEST}[dependencies]\npart = {{ path = \"../parts/part\" }}\n");
    let texts = ["own::TEXT", "include_str!(\"linked.txt\")", "part::TEXT", "part::AUTHORS"];
    let part =
        |text| format!("pub const TEXT: &str = {text:?}; pub const AUTHORS: &str = env!(\"CARGO_PKG_AUTHORS\");");
    let workspace = |author| format!("[workspace]\nmembers = [\"part\"]\npackage.authors = [{author:?}]\n");
    let mut site = Site::with(&[
        ("app/Cargo.toml", &manifest),
        ("app/src/lib.rs", &format!("mod own;\n{}", holding(&texts))),
        ("app/src/own.rs", "pub const TEXT: &str = \"own-1\";"),
        ("a text.txt", "text-1"),
        ("parts/Cargo.toml", &workspace("author-1")),
        ("parts/part/Cargo.toml", "[package]\nname = \"part\"\nedition = \"2024\"\nauthors.workspace = true\n"),
        ("parts/part/src/lib.rs", &part("part-1")),
    ]);
    symlink(site.path("a text.txt"), site.path("app/src/linked.txt")).unwrap();

    site.notices("own-2", |site| site.write("app/src/own.rs", "pub const TEXT: &str = \"own-2\";"));
    site.notices("text-2", |site| site.write("a text.txt", "text-2"));
    site.notices("part-2", |site| site.write("parts/part/src/lib.rs", &part("part-2")));
    site.notices("author-2", |site| site.write("parts/Cargo.toml", &workspace("author-2")));
    assert!(site.settle().component.contains("author-2"));
}

#[test]
fn a_change_to_how_it_is_built_runs_cargo() {
    let mut site = Site::plain("option_env!(\"COLOUR\").unwrap_or(\"no-colour\")");
    site.notices("from-the-shell", |site| site.environment.push(("COLOUR", "from-the-shell".into())));
    site.notices("no-colour", |site| site.environment.clear());
    site.notices("from-above", |site| site.write(".cargo/config.toml", "env.COLOUR = \"from-above\""));
    site.notices("no-colour", |site| fs::remove_file(site.path(".cargo/config.toml")).unwrap());
    site.notices("from-home", |site| site.write("home/config.toml", "env.COLOUR = \"from-home\""));
    site.notices("from-home", |site| site.write("app/Cargo.toml", &format!("{MANIFEST}version = \"1.0.0\"\n")));
    site.notices("from-home", |site| fs::remove_file(site.path("app/Cargo.lock")).unwrap());
    site.notices("from-home", |site| site.write("rust-toolchain.toml", "toolchain.components = []"));
    site.notices("from-home", |site| site.write("cargo", &format!("{CARGO}# upgraded\n")));
    site.notices("from-home", |site| fs::remove_dir_all(site.path("target")).unwrap());
}

#[test]
fn an_edit_that_keeps_its_size_and_time_is_built() {
    Site::plain("\"first\"").notices("later", |site| {
        let time = site.path("app/src/lib.rs").metadata().unwrap().modified().unwrap();
        site.write("app/src/lib.rs", &holding(&["\"later\""]));
        File::open(site.path("app/src/lib.rs")).unwrap().set_modified(time).unwrap();
    });
}

#[test]
fn a_file_that_comes_back_with_an_old_time_is_built() {
    let manifest = format!("{MANIFEST}[dependencies]\npart.path = \"../part\"\nmacros.path = \"../macros\"\n");
    let texts = ["include_str!(\"names.txt\")", "part::TEXT", "macros::text!()", "part::WATCHED", "env!(\"FOUND\")"];
    let part = |text| format!("pub const TEXT: &str = {text:?}; pub const WATCHED: &str = env!(\"FOUND\");");
    let macros = |text| {
        format!(
            "use proc_macro::TokenStream as T; #[proc_macro] pub fn text(_: T) -> T {{ r#\"{text:?}\"#.parse().unwrap() }}"
        )
    };
    let script = |more: &str| {
        let text = "std::fs::read_to_string(\"data/found.txt\").unwrap()";
        format!("fn main() {{ {more} println!(\"cargo::rustc-env=FOUND={{}}\", {text}); }}")
    };
    let site = Site::with(&[
        ("app/Cargo.toml", &manifest),
        ("app/src/lib.rs", &holding(&texts)),
        ("app/src/names.txt", "names-1"),
        ("app/build.rs", &script("")),
        ("app/data/found.txt", "unwatched-1"),
        ("part/Cargo.toml", "[package]\nname = \"part\"\nedition = \"2024\"\n"),
        ("part/src/lib.rs", &part("part-1")),
        ("part/build.rs", &script("println!(\"cargo::rerun-if-changed=data\");")),
        ("part/data/found.txt", "watched-1"),
        ("macros/Cargo.toml", "lib.proc-macro = true\n[package]\nname = \"macros\"\nedition = \"2024\"\n"),
        ("macros/src/lib.rs", &macros("macro-1")),
    ]);
    site.build("app");
    for (file, text, expected) in [
        ("app/src/names.txt", "names-2", "names-2"),
        ("part/src/lib.rs", &part("part-2"), "part-2"),
        ("macros/src/lib.rs", &macros("macro-2"), "macro-2"),
        ("part/data/found.txt", "watched-2", "watched-2"),
        ("app/data/found.txt", "unwatched-2", "unwatched-2"),
        ("part/build.rs", "fn main() { println!(\"cargo::rustc-env=FOUND=script-2\"); }", "script-2"),
    ] {
        site.restore(file, text);
        assert!(site.build("app").component.contains(expected), "the component lacks {expected:?}");
    }
    let again = site.build("app");
    assert!(!again.stderr.contains("Compiling"), "{}", again.stderr);
}

#[test]
fn projects_that_share_a_target_directory_each_get_their_own_crates() {
    let site = Site::with(&[]);
    for name in ["red", "blue"] {
        let dependencies = "[dependencies]\ncommon.path = \"common\"\nsame.path = \"same\"\n";
        site.write(&format!("{name}/Cargo.toml"), &format!("{MANIFEST}{dependencies}"));
        // Neither compiles against the other's `common`.
        site.write(&format!("{name}/src/lib.rs"), &holding(&[&format!("common::{}", name.to_uppercase())]));
        let common = format!("pub const {}: &str = \"{name}s-own\";", name.to_uppercase());
        for (part, source) in [("common", &*common), ("same", "")] {
            site.write(&format!("{name}/{part}/Cargo.toml"), &format!("[package]\nname = {part:?}\n"));
            site.write(&format!("{name}/{part}/src/lib.rs"), source);
        }
    }
    assert!(site.build("red").component.contains("reds-own"));
    let blue = site.build("blue");
    assert!(blue.component.contains("blues-own") && !blue.stderr.contains("Compiling same"), "{}", blue.stderr);

    thread::scope(|scope| {
        for name in ["red", "blue"] {
            let site = &site;
            scope.spawn(move || (0..3).for_each(|_| assert!(site.build(name).component.contains(name))));
        }
    });
}

#[test]
fn a_component_that_cargo_built_by_hand_for_another_project_is_not_trusted() {
    let site = Site::plain("\"our-own\"");
    site.write("other/Cargo.toml", MANIFEST);
    for _ in 0..2 {
        site.write("other/src/lib.rs", &holding(&["\"the-others\""]));
        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--release", "--target", "wasm32-wasip2"]).current_dir(site.path("other"));
        cargo.env("CARGO_TARGET_DIR", site.path("target")).env("CARGO_HOME", site.path("home"));
        Running::start(&mut cargo).finish().assert_ok();
        assert!(site.build("app").component.contains("our-own"));
    }
}

#[test]
fn an_edit_during_a_build_is_in_the_next() {
    let mut site = Site::plain("\"edit-1\"");
    site.notices("edit-2", |site| {
        site.write("app/src/lib.rs", &holding(&["\"edit-2\""]));
        site.write("next.rs", &holding(&["\"edit-3\""]));
        site.write("afterwards", "cat \"$here/next.rs\" >src/lib.rs");
    });
    assert!(site.build("app").component.contains("edit-3"));
}

#[test]
fn a_build_script_of_the_users_always_runs_cargo() {
    let mut site = Site::plain("option_env!(\"FILES\").unwrap_or(\"none\")");
    let script = r#"fn main() {
        println!("cargo::rustc-env=FILES=files-{}", std::fs::read_dir("src").unwrap().count());
    }"#;
    site.notices("files-1", |site| site.write("app/build.rs", script));
    assert!((0..2).all(|_| site.build("app").ran_cargo));
    site.write("app/src/unused.txt", "");
    assert!(site.build("app").component.contains("files-2"));
}

#[test]
fn what_a_downloaded_package_reads_outside_itself_counts() {
    let script = r#"fn main() { println!("cargo::rerun-if-changed={}", option_env!("WATCH").unwrap_or("build.rs")); }"#;
    let mut site = Site::with(&[
        ("app/Cargo.toml", &format!("{MANIFEST}[dependencies]\npart = \"1\"\n")),
        ("app/src/lib.rs", &holding(&["part::TEXT"])),
        ("home/config.toml", "source.crates-io.replace-with = \"here\"\nsource.here.directory = \"vendor\"\n"),
        ("vendor/part/.cargo-checksum.json", r#"{"files": {}}"#),
        ("vendor/part/Cargo.toml", "[package]\nname = \"part\"\nversion = \"1.0.0\"\n"),
        ("vendor/part/build.rs", script),
        ("vendor/part/src/lib.rs", "pub const TEXT: &str = include_str!(env!(\"OUTSIDE\"));"),
        ("outside.txt", "outside-1"),
    ]);
    let outside = site.path("outside.txt").display().to_string();
    site.environment.push(("OUTSIDE", outside.clone()));
    site.notices("outside-2", |site| site.write("outside.txt", "outside-2"));

    site.environment.push(("WATCH", outside));
    assert!((0..3).all(|_| site.build("app").ran_cargo));
}

#[test]
fn a_skipped_build_repeats_its_warnings_whatever_pulumis_variables_are() {
    let mut site =
        Site::plain("option_env!(\"PULUMI_CONFIG_PASSPHRASE\").unwrap_or(\"withheld\"), { fn idle() {} \"\" }");
    site.environment.push(("PULUMI_CONFIG_PASSPHRASE", "first".into()));
    site.settle();
    site.environment.push(("PULUMI_CONFIG_PASSPHRASE", "second".into()));
    let build = site.build("app");
    assert!(!build.ran_cargo && build.component.contains("withheld"));
    assert_eq!(build.stderr.matches("warning: function `idle` is never used").count(), 1, "{}", build.stderr);
}

#[test]
fn a_fingerprint_that_is_damaged_or_open_to_others_is_not_believed() {
    let fingerprint = |site: &Site| fs::read_dir(site.path("cache/builds")).unwrap().next().unwrap().unwrap().path();
    let mut site = Site::plain("\"sound\"");
    site.notices("sound", |site| fs::write(fingerprint(site), "{").unwrap());
    site.notices("sound", |site| fs::set_permissions(fingerprint(site), Permissions::from_mode(0o666)).unwrap());
}
