//! Where Poetry keeps a project's environment. Asking Poetry would start the environment's interpreter.

use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE;
use sha2::{Digest, Sha256};
use toml_edit::DocumentMut;
use wardian_project::input_file;

use crate::machine::{Variables, children};

/// The folders that may be the environment of the package in `package`, in the order in which Poetry prefers them.
pub(crate) fn environments(package: &Path, variables: &Variables) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(variables.path("VIRTUAL_ENV"));
    folders.push(package.join(".venv"));
    let Some(store) = store(package, variables) else { return folders };

    // An environment is named `PROJECT-HASH-py3.11`.
    let hash = BASE64_URL_SAFE.encode(Sha256::digest(package.as_os_str().as_encoded_bytes()));
    let suffix = format!("-{}", &hash[..8]);
    let chosen = document(&store.join("envs.toml"));
    for folder in children(&store).into_iter().rev() {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let Some((base, version)) = name.rsplit_once("-py").filter(|(base, _)| base.ends_with(&suffix)) else {
            continue;
        };
        // `poetry env use` records its choice among several.
        let choice = chosen.get(base).and_then(|entry| entry.get("minor")?.as_str());
        if choice.is_none_or(|choice| choice == version) {
            folders.push(folder);
        }
    }
    folders
}

/// The folder of all environments, which is Poetry's setting `virtualenvs.path`.
fn store(package: &Path, variables: &Variables) -> Option<PathBuf> {
    let home = variables.path("HOME")?;
    let (config, cache) = if cfg!(target_os = "macos") {
        (home.join("Library/Application Support"), home.join("Library/Caches"))
    } else {
        let xdg = |name, default| variables.path(name).unwrap_or_else(|| home.join(default));
        (xdg("XDG_CONFIG_HOME", ".config"), xdg("XDG_CACHE_HOME", ".cache"))
    };
    let config = variables.path("POETRY_CONFIG_DIR").unwrap_or_else(|| config.join("pypoetry"));
    let files = [package.join("poetry.toml"), config.join("config.toml")].map(|path| document(&path));
    let setting = |variable: &str, keys: &[&str]| {
        let in_file = |file: &DocumentMut| {
            keys.iter().try_fold(file.as_item(), |item, key| item.get(key))?.as_str().map(PathBuf::from)
        };
        variables.path(variable).or_else(|| files.iter().find_map(in_file))
    };
    let cache = setting("POETRY_CACHE_DIR", &["cache-dir"]).unwrap_or_else(|| cache.join("pypoetry"));
    let store = setting("POETRY_VIRTUALENVS_PATH", &["virtualenvs", "path"]);
    let store = store.unwrap_or_else(|| "{cache-dir}/virtualenvs".into());
    let expand = |path: PathBuf, name: &str, value: &Path| match path.strip_prefix(name) {
        Ok(rest) => value.join(rest),
        Err(_) => path,
    };
    Some(expand(expand(store, "{cache-dir}", &cache), "~", &home))
}

/// A file that is absent or invalid has no settings.
fn document(path: &Path) -> DocumentMut {
    input_file::text(path).ok().and_then(|text| text.parse().ok()).unwrap_or_default()
}
