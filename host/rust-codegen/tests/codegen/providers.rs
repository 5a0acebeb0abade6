//! Real providers' schemas give crates that compile without a warning, with everything enabled.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use wardian_rust_codegen::Layout;

use crate::succeed;
use crate::workspace::{Workspace, cache, kubernetes_schema};

/// Runs clippy on the schemas' crates, and returns the generator's warnings. Clippy runs every lint of rustc's too.
fn check(name: &str, schemas: Vec<(String, String)>) -> Vec<String> {
    let mut workspace = Workspace::at(cache().join("sdks").join(name)).with_sdk();
    let mut warnings = Vec::new();
    for (name, schema) in &schemas {
        warnings.extend(workspace.sdk(name, schema, &Layout::default()).warnings);
    }
    workspace.write();
    let mut command = workspace.command("cargo", "clippy --workspace --all-features");
    command.env("CARGO_INCREMENTAL", "0");
    succeed(command);
    warnings
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

#[test]
fn kubernetes() {
    let warnings = check("kubernetes", vec![("kubernetes".into(), kubernetes_schema())]);
    assert!(matches!(&warnings[..], [overlays] if overlays.contains("kubernetes:yaml:ConfigFile")), "{warnings:?}");
}

#[test]
#[ignore = "needs published schemas in WARDIAN_SCHEMAS; `make test` runs it when they are there"]
fn published_providers() {
    let folder = PathBuf::from(std::env::var_os("WARDIAN_SCHEMAS").unwrap_or_default());
    let unpack = |path: &PathBuf| {
        let name = path.file_name()?.to_str()?.strip_suffix(".json.gz")?;
        let mut gzip = Command::new("gzip");
        gzip.arg("-dc").arg(path);
        Some((name.into(), succeed(gzip)))
    };
    let schemas: Vec<_> = files_in(&folder).iter().filter_map(unpack).collect();
    assert!(!schemas.is_empty(), "WARDIAN_SCHEMAS names no folder that holds a NAME.json.gz");
    let untyped =
        |name| format!("`awsx` refers to the package `{name}`, which is not available, so its types are untyped");
    assert_eq!(check("published", schemas), ["aws", "docker"].map(untyped));
}

#[test]
fn bridged_providers() {
    let schema = |name: &str| {
        let cache = cache();
        let home = tempfile::tempdir().unwrap();
        let plugin = home.path().join("plugins/resource-terraform-provider-v0.0.0-dev");
        let bridge = "pulumi-resource-terraform-provider";
        fs::create_dir_all(&plugin).unwrap();
        std::os::unix::fs::symlink(cache.join("bin").join(bridge), plugin.join(bridge)).unwrap();

        let mut pulumi = Command::new(cache.join("bin/pulumi"));
        pulumi.args(["package", "get-schema", "terraform-provider@0.0.0-dev"]);
        pulumi.arg(cache.join(format!("bin/terraform-provider-{name}"))).current_dir(home.path());
        pulumi.env("PULUMI_HOME", home.path()).env("PULUMI_BACKEND_URL", format!("file://{}", home.path().display()));
        for offline in ["SKIP_UPDATE_CHECK", "DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "DISABLE_REGISTRY_RESOLVE"] {
            pulumi.env(format!("PULUMI_{offline}"), "true");
        }
        (name.into(), succeed(pulumi))
    };
    assert_eq!(check("bridged", ["local", "random", "tls"].map(schema).into()), [""; 0]);
}
