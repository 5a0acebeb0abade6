//! A project's archive. Any bytes are refused or read, and the checkout of what was read has nothing that leads out of it.

#![no_main]

use std::path::Path;

use arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;
use serde_json::{Value as Json, json};
use wardian_project_archive::{Digest, Entry, Manifest, Objects, Tree, check_out, decompress};

const NAMES: [&str; 9] = ["a", "b", "shop", "..", ".", "", "a\0", "/", "\\"];

fuzz_target!(|bytes: &[u8]| {
    assert!(decompress(bytes, &Digest::of(b"never in a corpus")).is_err());
    let manifest = Manifest::parse(bytes).unwrap_or_else(|_| usual_manifest());
    if let Ok(tree) = Tree::read(&manifest, [Ok(bytes.to_vec())]) {
        assert_contained(&tree);
    }
    if let Ok(listing) = listing(&mut Unstructured::new(bytes))
        && let Ok(tree) = Tree::read(&manifest, [Ok(listing)])
    {
        assert_contained(&tree);
    }
});

fn usual_manifest() -> Manifest {
    let manifest = json!({
        "wardian-project": 1, "name": "shop", "root": "shop", "entry": "shop", "source-root": "shop", "config": null,
        "allow-incomplete": false, "listings": [],
        "program": {"interpreted": {"language": "python", "code": [], "settings": {}}},
    });
    Manifest::parse(manifest.to_string().as_bytes()).unwrap()
}

fn listing(input: &mut Unstructured) -> Result<Vec<u8>> {
    let mut entries = vec![json!(["shop", "folder"])];
    while !input.is_empty() {
        let kind = match input.int_in_range(0..=2)? {
            0 => json!("folder"),
            1 => json!({"link": path(input)?}),
            _ => json!({"file": {"content": Digest::of(b""), "length": 0, "executable": input.arbitrary::<bool>()?}}),
        };
        entries.push(json!([path(input)?, kind]));
    }
    Ok(Json::from(entries).to_string().into_bytes())
}

fn path(input: &mut Unstructured) -> Result<String> {
    let names: Result<Vec<_>> = (0..input.int_in_range(1..=4)?).map(|_| input.choose(&NAMES).copied()).collect();
    Ok(names?.join("/"))
}

fn assert_contained(tree: &Tree) {
    let folder = tempfile::tempdir().unwrap();
    let objects = Objects::open(folder.path().join("objects")).unwrap();
    for (digest, executable) in objects.missing(tree).into_keys() {
        objects.add(&digest, executable, b"").unwrap();
    }
    let files = folder.path().canonicalize().unwrap().join("files");
    check_out(tree, &objects, &files).unwrap();
    for Entry(path, _) in tree.entries() {
        assert!(files.join(Path::new(path)).canonicalize().unwrap().starts_with(&files), "{path:?}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}
