//! The packages that use a crate whose code is written on demand, and what they ask of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use toml_edit::Value;
use walkdir::{DirEntry, WalkDir};

use crate::dependencies::{self, Declaration};
use crate::manifest::{MANIFEST, Package};
use crate::plugins;

/// The file that only a crate which is written on demand has.
pub const KEPT_SCHEMA: &str = "schema.json.gz";

/// Tells such a crate's build script that Wardian has done its work.
pub(crate) const CRATES_WRITTEN: &str = "WARDIAN_CRATES_WRITTEN";

/// The manifests and source files that decide which of one crate's code is written.
#[derive(Debug)]
pub struct CrateUsers {
    /// The crate's own folder.
    pub directory: PathBuf,
    /// The features of the crate that any manifest names.
    pub features: BTreeSet<String>,
    /// The Rust files of the packages that depend on the crate, directly or not.
    pub sources: BTreeSet<PathBuf>,
    pub manifests: BTreeSet<PathBuf>,
}

pub(crate) fn is_written_on_demand(directory: &Path) -> bool {
    directory.join(KEPT_SCHEMA).is_file() && plugins::is_generated(directory)
}

/// The users of each crate that the program reaches and that is written on demand. A workspace's members share such a
/// crate, so all of them count.
pub(crate) fn of_program(program: &Package) -> Vec<CrateUsers> {
    let mut crates = BTreeSet::from_iter(dependencies::by_path(program).into_iter().map(|found| found.directory));
    crates.extend(path_dependencies(program).map(|(directory, _)| directory));
    crates.retain(|directory| is_written_on_demand(directory));
    if crates.is_empty() {
        return Vec::new();
    }
    let packages = local_packages(&[program.workspace_root(), &program.manifest.directory]);
    crates.into_iter().map(|directory| CrateUsers::among(&packages, directory)).collect()
}

impl CrateUsers {
    /// For the crate's build script, which is not told what is being built. It looks in the workspaces around the crate
    /// and around the script's output.
    pub fn around(directory: &Path, output: &Path) -> Self {
        let workspaces = Vec::from_iter([directory, output].into_iter().filter_map(workspace_above));
        let roots = Vec::from_iter(workspaces.iter().map(PathBuf::as_path));
        Self::among(&local_packages(&roots), directory.to_owned())
    }

    fn among(packages: &BTreeMap<PathBuf, Package>, directory: PathBuf) -> Self {
        let mut users =
            Self { directory, features: BTreeSet::new(), sources: BTreeSet::new(), manifests: BTreeSet::new() };
        let mut dependents = BTreeMap::<PathBuf, Vec<&Package>>::new();
        for package in packages.values() {
            for (dependency, declaration) in path_dependencies(package) {
                if dependency == users.directory {
                    users.features.extend(named_features(package, &declaration).map(str::to_owned));
                }
                dependents.entry(dependency).or_default().push(package);
            }
        }
        let mut pending = dependents.remove(&users.directory).unwrap_or_default();
        while let Some(package) = pending.pop() {
            let folder = &package.manifest.directory;
            pending.extend(dependents.remove(folder).unwrap_or_default());
            users.manifests.extend([package.manifest.path(), package.workspace().path()]);
            // A generated crate's manifest names all that it needs.
            if !plugins::is_generated(folder) {
                users.sources.extend(rust_files(folder));
            }
        }
        users
    }
}

fn workspace_above(path: &Path) -> Option<PathBuf> {
    let has_project = |folder: &&Path| [MANIFEST, "Pulumi.yaml"].iter().any(|name| folder.join(name).is_file());
    let folder = path.ancestors().skip(1).find(has_project)?;
    Some(Package::read(folder).map_or(folder.to_owned(), |package| package.workspace_root().to_owned()))
}

/// The packages below these folders, and those that they reach by path.
fn local_packages(roots: &[&Path]) -> BTreeMap<PathBuf, Package> {
    let mut pending = Vec::new();
    for root in roots {
        let may_hold_packages = |entry: &DirEntry| {
            let is_in_generated_crate = entry.depth() > 0 && entry.path().parent().is_some_and(plugins::is_generated);
            entry.file_type().is_dir() && is_users_own(entry) && !is_in_generated_crate
        };
        let folders = WalkDir::new(root).into_iter().filter_entry(may_hold_packages).flatten();
        pending.extend(folders.map(DirEntry::into_path).filter(|folder| folder.join(MANIFEST).is_file()));
    }
    let mut packages = BTreeMap::new();
    while let Some(folder) = pending.pop() {
        if !packages.contains_key(&folder)
            && let Ok(package) = Package::read(&folder)
        {
            pending.extend(path_dependencies(&package).map(|(directory, _)| directory));
            packages.insert(folder, package);
        }
    }
    packages
}

fn path_dependencies(package: &Package) -> impl Iterator<Item = (PathBuf, Declaration<'_>)> {
    let sections = ["dependencies", "dev-dependencies"].into_iter();
    let declarations = sections.flat_map(|section| dependencies::declarations(package, section));
    declarations.filter_map(|declaration| Some((declaration.path()?, declaration)))
}

/// The features in a dependency's entry, and those that the package's own features pass on to it.
fn named_features<'a>(package: &'a Package, declaration: &Declaration<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let key = declaration.key;
    let own = dependencies::entries(package.manifest.get(&["features"]));
    let implied = own.filter_map(|(_, list)| list.as_array()).flatten().filter_map(Value::as_str);
    let passed_on = implied.filter_map(move |entry| entry.strip_prefix(key)?.trim_start_matches('?').strip_prefix('/'));
    declaration.features.clone().into_iter().chain(passed_on)
}

/// The Rust files of a package, without those of the packages inside it.
fn rust_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_of_package =
        |entry: &DirEntry| is_users_own(entry) && (entry.depth() == 0 || !entry.path().join(MANIFEST).exists());
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_of_package).flatten();
    entries.map(DirEntry::into_path).filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
}

/// Whether an entry is the user's own, and not hidden, `node_modules` or a tool's cache folder.
fn is_users_own(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    let is_a_tools = name.starts_with(b".") || name == b"node_modules" || entry.path().join("CACHEDIR.TAG").exists();
    entry.depth() == 0 || !is_a_tools
}
