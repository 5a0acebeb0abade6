use std::fs;
use std::path::{Path, PathBuf};

use wardian_project::BuildEvent;

use crate::build::Build;
use crate::{Runtime, RuntimeError};

const RUNTIME: Runtime = Runtime { name: "toy", title: "Toy", build_tools: &[] };

/// Counts its runs in a file of the cache, and makes a runtime from the WIT that lies beside it.
const SCRIPT: &str = r#"
echo run >>../../runs
echo '   Compiling toy' >&2
mkdir -p "$1"
cp "$(dirname "$0")/../../wit/toy.wit" "$1/engine.wasm"
echo "$3" >"$1/VERSION"
"#;

async fn build(cache: &Path, script: &str) -> (Result<PathBuf, RuntimeError>, Vec<BuildEvent>) {
    let files = [("runtimes/toy/build.sh", script), ("wit/toy.wit", "world")];
    let files = files.map(|(name, text)| (name.to_owned(), text.into()));
    let mut events = Vec::new();
    let build = Build { runtime: RUNTIME, cache, version: "v1", files: &files };
    let built = build.run(&mut |event| events.push(event)).await;
    (built, events)
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[tokio::test]
async fn two_builds_at_once_run_the_script_once() {
    let cache = tempfile::tempdir().unwrap();
    let ((first, progress), (second, waiting)) =
        tokio::join!(biased; build(cache.path(), SCRIPT), build(cache.path(), SCRIPT));
    let folder = first.unwrap();
    assert_eq!(second.unwrap(), folder);
    assert_eq!(fs::read_to_string(folder.join("engine.wasm")).unwrap(), "world");
    assert_eq!(fs::read_to_string(cache.path().join("runs")).unwrap(), "run\n");
    assert_eq!(progress.last(), Some(&BuildEvent::Status("Compiling toy".into())));
    assert_eq!(waiting, [BuildEvent::Status("Waiting for another process to build the Toy runtime".into())]);
    assert_eq!(names_in(&cache.path().join("runtimes")), ["toy-v1", "toy.lock"]);
}

#[tokio::test]
async fn a_failed_build_gives_the_scripts_words_and_leaves_nothing() {
    let cache = tempfile::tempdir().unwrap();
    fs::create_dir_all(cache.path().join("runtimes/toy.building-killed/out")).unwrap();
    let (built, _) = build(cache.path(), "mkdir \"$1\"; echo 'error: npm is missing' >&2; exit 1").await;
    let message = built.unwrap_err().to_string();
    assert!(message.starts_with("cannot build the Toy runtime") && message.ends_with("npm is missing"), "{message}");
    assert_eq!(names_in(&cache.path().join("runtimes")), ["toy.lock"]);
}

#[tokio::test]
async fn a_runtime_that_has_lost_its_component_is_built_again() {
    let cache = tempfile::tempdir().unwrap();
    let component = build(cache.path(), SCRIPT).await.0.unwrap().join("engine.wasm");
    fs::remove_file(&component).unwrap();
    build(cache.path(), SCRIPT).await.0.unwrap();
    assert!(component.is_file());
}

#[test]
fn only_a_runtime_of_the_same_sources_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    fs::create_dir(root.join("bin")).unwrap();
    let find = |version| RUNTIME.find_version(version, Some(&root.join("bin/wardian")), Some(&root.join("cache")));
    for place in ["cache/runtimes/toy-v1", "bin/runtimes/toy", "lib/wardian/runtimes/toy"] {
        let runtime = root.join(place);
        fs::create_dir_all(&runtime).unwrap();
        fs::write(runtime.join("engine.wasm"), "").unwrap();
        fs::write(runtime.join("VERSION"), "v1\n").unwrap();
        assert_eq!(find("v1"), Some(runtime));
        assert_eq!(find("v2"), None);
    }
}

#[test]
fn the_sources_have_the_build_script_and_the_wit() {
    let files = crate::sources::files().unwrap();
    for wanted in ["runtimes/nodejs/build.sh", "wit/interpreter.wit"] {
        assert!(files.iter().any(|(name, _)| name == wanted), "{wanted}");
    }
}
