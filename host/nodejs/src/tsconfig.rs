//! The files that a `tsconfig` extends.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use wardian_project::input_file;

use crate::manifest::{Manifest, find_package};

/// A file of JSON with none of these keys is not a tsconfig, and may well hold credentials.
const KEYS: [&str; 7] = ["compilerOptions", "exclude", "extends", "files", "include", "references", "ts-node"];

/// The real paths of a tsconfig and of all that it extends. The runtime reports one that is absent or damaged.
pub(crate) fn with_bases(tsconfig: &Path) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    let mut pending = vec![tsconfig.to_owned()];
    while let Some(path) = pending.pop() {
        let Ok(real) = path.canonicalize() else { continue };
        let Some(keys) = read(&real) else { continue };
        if !found.insert(real) {
            continue;
        }
        let bases = match keys.get("extends") {
            Some(Value::Array(bases)) => bases.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(base)) => vec![base.as_str()],
            _ => Vec::new(),
        };
        let folder = path.parent().unwrap_or(&path);
        pending.extend(bases.into_iter().filter_map(|base| resolve(folder, &base.replace('\\', "/"))));
    }
    found
}

fn read(path: &Path) -> Option<Map<String, Value>> {
    // Opening a pipe would block.
    if !path.is_file() {
        return None;
    }
    let text = input_file::text(path).ok()?;
    let keys: Map<String, Value> = jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()?;
    let is_tsconfig = keys.keys().all(|key| key == "$schema") || KEYS.iter().any(|key| keys.contains_key(*key));
    if is_tsconfig { Some(keys) } else { None }
}

/// The file that an `extends` in `folder` names: a path, a package, or a file in a package.
fn resolve(folder: &Path, base: &str) -> Option<PathBuf> {
    let path = if base.starts_with(['.', '/']) {
        folder.join(base)
    } else {
        let parts_in_name = if base.starts_with('@') { 2 } else { 1 };
        let (name, file) = match base.match_indices('/').nth(parts_in_name - 1) {
            Some((at, _)) => (&base[..at], Some(&base[at + 1..])),
            None => (base, None),
        };
        let manifest = Manifest::in_folder(&find_package(folder, name)?)?;
        manifest.folder().join(file.or(manifest.text("tsconfig")).unwrap_or("tsconfig.json"))
    };
    let with_extension = path.with_added_extension("json");
    let in_folder = path.join("tsconfig.json");
    [path, with_extension, in_folder].into_iter().find(|path| path.is_file())
}
