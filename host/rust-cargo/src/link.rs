//! Making a program depend on generated crates.

use std::path::{Path, PathBuf};

use toml_edit::InlineTable;

use crate::dependencies::{self, Declaration};
use crate::edit::{self, ManifestEditor};
use crate::manifest::{self, Manifest, Package};
use crate::{ManifestError, WriteError, plugins, sdk};

/// A crate that the program now depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkedCrate {
    /// Its key in `[dependencies]`, which is also the name to `use`, with `_` for `-`.
    pub key: String,
    /// Whether the program already depended on the crate.
    pub was_present: bool,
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

/// Adds the crate in `directory` to the program's dependencies, or points the existing entry at that folder.
///
/// A member of a workspace gets the crate through `[workspace.dependencies]`, because cargo refuses two crates of one
/// name in a workspace, and another member may add the same package.
pub(crate) fn link(program: &Package, directory: &Path) -> Result<LinkedCrate, LinkError> {
    let library = Package::read(directory)?;
    let name = library.name.as_str();
    let is_library = |declaration: &Declaration<'_>| declaration.name().replace('_', "-") == name.replace('_', "-");
    let own = dependencies::declarations(program, "dependencies").find(is_library);
    let was_present = own.is_some();
    let existing = own.or_else(|| dependencies::workspace_declarations(program).find(is_library));
    let key = existing.as_ref().map_or(name, |declaration| declaration.key);

    // The manifest and the table that will hold the crate's path.
    let (manifest, section) = match &existing {
        Some(declaration) => (declaration.manifest, declaration.section.clone()),
        None if program.is_member() => (program.workspace(), vec!["workspace", "dependencies"]),
        None => (&program.manifest, vec!["dependencies"]),
    };
    let is_shared = section[0] == "workspace";
    if existing.is_none() {
        require_free_key(manifest, &section, key)?;
    }
    if !was_present {
        require_free_key(&program.manifest, &["dependencies"], key)?;
    }

    let mut editor = ManifestEditor::open(&manifest.directory)?;
    let current_path = existing.as_ref().and_then(Declaration::path);
    let is_up_to_date =
        current_path.is_some_and(|path| path == directory || (is_shared && plugins::are_same(&path, directory)));
    if !is_up_to_date {
        editor.set_source(&section, key, &path_source(directory, &manifest.directory, program))?;
    }
    let mut member_editor = None;
    if is_shared && !was_present {
        let program_editor = if manifest.directory == program.manifest.directory {
            &mut editor
        } else {
            member_editor.insert(ManifestEditor::open(&program.manifest.directory)?)
        };
        program_editor.set_source(&["dependencies"], key, &InlineTable::from_iter([("workspace", true)]))?;
    }
    editor.save()?;
    if let Some(member_editor) = member_editor {
        member_editor.save()?;
    }
    Ok(LinkedCrate { key: key.to_owned(), was_present })
}

fn require_free_key(manifest: &Manifest, section: &[&str], key: &str) -> Result<(), LinkError> {
    if manifest.get(&[section, &[key]].concat()).is_some() {
        return Err(LinkError::NameTaken { path: manifest.path(), name: key.to_owned() });
    }
    Ok(())
}

/// Makes the generated crate in `directory` use the program's SDK. With a second copy, cargo would refuse to build.
pub(crate) fn share_sdk(program: &Package, directory: &Path) -> Result<(), LinkError> {
    let library = Package::read(directory)?;
    let Some(wanted) = sdk_of(program) else { return Ok(()) };
    let Some(used) = sdk_of(&library) else { return Ok(()) };
    let source = match wanted.path() {
        Some(path) if Some(&path) == used.path().as_ref() => return Ok(()),
        Some(path) => path_source(&path, directory, program),
        None => edit::source_of(wanted.item),
    };
    let mut editor = ManifestEditor::open(&used.manifest.directory)?;
    editor.set_source(&used.section, used.key, &source)?;
    Ok(editor.save()?)
}

pub(crate) fn sdk_of(package: &Package) -> Option<Declaration<'_>> {
    dependencies::declarations(package, "dependencies").find(|declaration| declaration.name() == sdk::NAME)
}

/// The source `{ path = ... }` that leads from the folder `from` to `target`.
///
/// The path is relative if `target` and the workspace have a common folder other than the file system's root, since
/// they can then be expected to move together.
fn path_source(target: &Path, from: &Path, program: &Package) -> InlineTable {
    let parts = target.iter().zip(program.workspace_root());
    let common_prefix: PathBuf = parts.take_while(|(left, right)| left == right).map(|(part, _)| part).collect();
    let path = match pathdiff::diff_paths(target, from) {
        Some(relative) if common_prefix.parent().is_some() => relative,
        _ => manifest::normal(target),
    };
    InlineTable::from_iter([("path", &*path.to_string_lossy())])
}
