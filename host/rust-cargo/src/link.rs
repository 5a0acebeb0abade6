//! Making a program depend on generated crates.

use std::path::{Path, PathBuf};

use toml_edit::{InlineTable, Item, Value};

use crate::dependencies::{self, Declaration};
use crate::edit::{self, Draft};
use crate::manifest::{self, Package};
use crate::{ManifestError, WriteError, plugins, sdk};

/// A crate that the program now depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linked {
    /// Its key in `[dependencies]`, which is also the name to `use`, but for dashes.
    pub key: String,
    /// Whether the program depended on it already.
    pub was_there: bool,
    /// Its features that are off unless they are asked for, in the order of its manifest.
    pub features: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    #[error("{} has a dependency `{name}` that is another crate; rename that one", path.display())]
    NameTaken { path: PathBuf, name: String },
    #[error(transparent)]
    Manifest(#[from] ManifestError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// Adds the crate in `directory` to the program's dependencies, or points the entry that is there at it.
///
/// A member of a workspace gets it through `[workspace.dependencies]`, because cargo refuses two crates of one name
/// in a workspace, and another member may add the same package.
pub(crate) fn link(program: &Package, directory: &Path) -> Result<Linked, LinkError> {
    let library = Package::read(directory)?;
    let name = library.name.as_str();
    let is_it = |declaration: &Declaration<'_>| declaration.name().replace('_', "-") == name.replace('_', "-");
    let own = dependencies::declarations(program, "dependencies").find(is_it);
    let was_there = own.is_some();
    let spelled = own.or_else(|| dependencies::shared(program).find(is_it));
    let key = spelled.as_ref().map_or(name, |declaration| declaration.key);

    let (home, section) = match &spelled {
        Some(declaration) => (declaration.manifest, declaration.section.clone()),
        None if program.is_member() => (program.workspace(), vec!["workspace", "dependencies"]),
        None => (&program.manifest, vec!["dependencies"]),
    };
    let is_shared = section[0] == "workspace";
    let taken = [(spelled.is_none(), home, &section[..]), (!was_there, &program.manifest, &["dependencies"][..])];
    for (is_new, manifest, section) in taken {
        if is_new && manifest.get(&[section, &[key]].concat()).is_some() {
            return Err(LinkError::NameTaken { path: manifest.path(), name: key.to_owned() });
        }
    }

    let mut drafts = vec![Draft::open(&home.directory)?];
    let current = spelled.as_ref().and_then(Declaration::path);
    if !current.is_some_and(|current| current == directory || (is_shared && plugins::are_same(&current, directory))) {
        drafts[0].set_source(&section, key, &path_source(directory, &home.directory, program))?;
    }
    if is_shared && !was_there {
        if home.directory != program.manifest.directory {
            drafts.push(Draft::open(&program.manifest.directory)?);
        }
        let last = drafts.len() - 1;
        drafts[last].set_source(&["dependencies"], key, &InlineTable::from_iter([("workspace", true)]))?;
    }
    drafts.iter().try_for_each(Draft::save)?;
    Ok(Linked { key: key.to_owned(), was_there, features: optional_features(&library) })
}

/// Makes the generated crate in `directory` use the program's SDK. With a second copy, cargo would refuse to build.
pub(crate) fn share_sdk(program: &Package, directory: &Path) -> Result<(), LinkError> {
    let library = Package::read(directory)?;
    let (Some(wanted), Some(used)) = (sdk_of(program), sdk_of(&library)) else { return Ok(()) };
    let source = match wanted.path() {
        Some(path) if Some(&path) == used.path().as_ref() => return Ok(()),
        Some(path) => path_source(&path, directory, program),
        None => edit::source_of(wanted.item),
    };
    let mut draft = Draft::open(&used.manifest.directory)?;
    draft.set_source(&used.section, used.key, &source)?;
    Ok(draft.save()?)
}

pub(crate) fn sdk_of(package: &Package) -> Option<Declaration<'_>> {
    dependencies::declarations(package, "dependencies").find(|declaration| declaration.name() == sdk::NAME)
}

/// The path is relative wherever the two folders can be expected to move together.
fn path_source(target: &Path, from: &Path, program: &Package) -> InlineTable {
    let shared: PathBuf =
        target.iter().zip(program.workspace_root()).take_while(|(a, b)| a == b).map(|it| it.0).collect();
    let relative = pathdiff::diff_paths(target, from).filter(|_| shared.parent().is_some());
    InlineTable::from_iter([("path", &*relative.unwrap_or_else(|| manifest::normal(target)).to_string_lossy())])
}

fn optional_features(library: &Package) -> Vec<String> {
    let Some(features) = library.manifest.get(&["features"]).and_then(Item::as_table_like) else { return Vec::new() };
    let mut enabled = std::collections::BTreeSet::new();
    let mut pending = vec!["default"];
    while let Some(feature) = pending.pop() {
        if enabled.insert(feature) {
            pending
                .extend(features.get(feature).and_then(Item::as_array).into_iter().flatten().filter_map(Value::as_str));
        }
    }
    features.iter().map(|(feature, _)| feature).filter(|feature| !enabled.contains(feature)).map(Into::into).collect()
}
