//! The code outside a project's folder that its program may read without a grant.
//!
//! A stranger may have written the project's links and its tsconfig. So a link opens only a package, never a folder
//! that holds the user's home, and an `extends` opens only a tsconfig.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use wardian_grants::Policy;

use crate::manifest::{MANIFESTS, MODULES, Manifest};
use crate::project::NodeProject;
use crate::tsconfig;

/// Real paths, of which none is inside another or inside the project.
///
/// The `node_modules` and manifests above the project are always among them. All else is there because the project
/// points at it, so under an operator's policy it must be a path that the project could be granted.
pub(crate) fn outside_project(node: &NodeProject, policy: Option<&Policy>, home: Option<&Path>) -> Vec<PathBuf> {
    let root = node.project.root_directory();
    let program = node.project.program_directory();
    let mut search = Search { home: home.and_then(|home| home.canonicalize().ok()), ..Search::default() };
    search.visit(program);
    // `main` may lead out of the project.
    if !program.starts_with(root) && search.is_package(node.manifest.folder()) {
        search.found.insert(node.manifest.folder().to_owned());
    }
    search.found.extend(tsconfig::with_bases(&node.tsconfig()));

    let is_above_project = |path: &Path| {
        let is_nodes_own = path.ends_with(MODULES) || MANIFESTS.iter().any(|name| path.ends_with(name));
        is_nodes_own && path.parent().is_some_and(|folder| root.starts_with(folder))
    };
    let mut paths: Vec<PathBuf> = Vec::new();
    // A folder sorts just before all that is in it.
    for path in search.found {
        let is_covered = path.starts_with(root) || paths.last().is_some_and(|last| path.starts_with(last));
        let is_allowed = || policy.is_none_or(|policy| is_above_project(&path) || policy.allows_reading(&path));
        if !is_covered && is_allowed() {
            paths.push(path);
        }
    }
    paths
}

#[derive(Default)]
struct Search {
    home: Option<PathBuf>,
    found: BTreeSet<PathBuf>,
    /// The folders whose `node_modules` has been looked for.
    visited: HashSet<PathBuf>,
}

impl Search {
    /// Adds what Node consults for a file in `start`, and the same for each package that is linked from there.
    fn visit(&mut self, start: &Path) {
        let mut pending = vec![start.to_owned()];
        while let Some(package) = pending.pop() {
            for folder in package.ancestors() {
                if !self.visited.insert(folder.to_owned()) {
                    break;
                }
                let manifests = MANIFESTS.iter().filter_map(|name| real_path_of_same_name(&folder.join(name)));
                self.found.extend(manifests.filter(|path| path.is_file()));
                let Some(modules) = real_path_of_same_name(&folder.join(MODULES)) else { continue };
                for target in links_in(&modules).iter().filter_map(|link| link.canonicalize().ok()) {
                    if !target.starts_with(&modules) && self.is_package(&target) && self.found.insert(target.clone()) {
                        pending.push(target);
                    }
                }
                self.found.insert(modules);
            }
        }
    }

    fn is_package(&self, folder: &Path) -> bool {
        let holds_home = folder.parent().is_none() || self.home.as_ref().is_some_and(|home| home.starts_with(folder));
        !holds_home && Manifest::path_in(folder).is_some()
    }
}

/// The path without symlinks, unless it is a link to something of another name.
fn real_path_of_same_name(path: &Path) -> Option<PathBuf> {
    // The path's folder is real already, and most such paths do not exist.
    if !path.symlink_metadata().ok()?.is_symlink() {
        return Some(path.to_owned());
    }
    path.canonicalize().ok().filter(|real| real.file_name() == path.file_name())
}

/// The symlinks that stand for packages in a `node_modules`. No package's own folder is listed.
fn links_in(modules: &Path) -> Vec<PathBuf> {
    let mut links = Vec::new();
    let mut folders = vec![modules.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in entries(&folder) {
            let Ok(kind) = entry.file_type() else { continue };
            let name = entry.file_name();
            let name = name.as_encoded_bytes();
            if kind.is_symlink() {
                links.push(entry.path());
            } else if name.starts_with(b"@") {
                folders.push(entry.path());
            } else if name == b".pnpm" {
                // pnpm copies a `file:` package into its store, and only such a package depends on a workspace's.
                let is_local = |copy: &DirEntry| copy.file_name().to_string_lossy().contains("file+");
                let copies = entries(&entry.path()).filter(is_local).map(|copy| copy.path().join(MODULES));
                folders.extend(copies.filter(|path| path.canonicalize().is_ok_and(|real| real == *path)));
            }
        }
    }
    links
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
