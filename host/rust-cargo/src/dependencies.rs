//! What a package depends on, from its manifests and its lock file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use toml_edit::{DocumentMut, Item, Table, Value};
use wardian_project::Dependency;

use crate::manifest::{Manifest, Package};
use crate::sdk;

pub(crate) fn direct(package: &Package) -> Vec<Dependency> {
    let lock = read_lock(package);
    let mut sorted = BTreeSet::new();
    for declaration in declarations(package, "dependencies") {
        let version = version_of(&declaration, package, lock.as_ref()).unwrap_or_default();
        sorted.insert(Dependency { name: declaration.name().to_owned(), version });
    }
    sorted.into_iter().collect()
}

/// The version in a path dependency's own manifest, or else the locked version, or else the requested version.
fn version_of(declaration: &Declaration<'_>, dependent: &Package, lock: Option<&DocumentMut>) -> Option<String> {
    if let Some(path) = declaration.path()
        && let Ok(local) = Package::read(&path)
        && let Some(version) = local.version()
    {
        return Some(version.to_owned());
    }
    let locked = lock.and_then(|lock| locked_version(lock, &dependent.name, declaration.name()));
    let requested = declaration.item.as_str().or(declaration.text("version"));
    locked.or(requested).map(str::to_owned)
}

/// The [`direct`] dependencies and all that they depend on in turn, as far as manifests and the lock file tell.
pub(crate) fn transitive(package: &Package) -> Vec<Dependency> {
    let mut all = BTreeSet::from_iter(direct(package));
    for dependency in by_path(package) {
        if let Ok(local) = Package::read(&dependency.directory) {
            let version = local.version().unwrap_or_default().to_owned();
            all.insert(Dependency { name: local.name, version });
        }
    }

    if let Some(lock) = read_lock(package) {
        let mut pending = Vec::from_iter(all.iter().cloned());
        while let Some(dependent) = pending.pop() {
            for dependency in locked_dependencies(&lock, &dependent) {
                if all.insert(dependency.clone()) {
                    pending.push(dependency);
                }
            }
        }
    }
    all.into_iter().collect()
}

/// A crate that a package reaches by `path`, directly or through other crates. Its folder may be absent.
pub(crate) struct PathDependency {
    pub(crate) directory: PathBuf,
    /// Whether every chain of dependencies that leads to the crate has an optional dependency in it.
    pub(crate) optional: bool,
}

pub(crate) fn by_path(package: &Package) -> Vec<PathDependency> {
    let mut found = BTreeMap::new();
    let mut pending = direct_by_path(package, false);
    while let Some(PathDependency { directory, optional }) = pending.pop() {
        if found.get(&directory).is_none_or(|was_optional| *was_optional && !optional) {
            if let Ok(next) = Package::read(&directory) {
                pending.extend(direct_by_path(&next, optional));
            }
            found.insert(directory, optional);
        }
    }
    found.into_iter().map(|(directory, optional)| PathDependency { directory, optional }).collect()
}

/// If the package itself `is_optional`, so are all of its dependencies.
fn direct_by_path(package: &Package, is_optional: bool) -> Vec<PathDependency> {
    let mut found = Vec::new();
    for declaration in declarations(package, "dependencies") {
        if let Some(directory) = declaration.path() {
            found.push(PathDependency { directory, optional: is_optional || declaration.optional });
        }
    }
    found
}

/// The folders named `sdks/wardian` that cargo will look for when it loads the package's workspace.
pub(crate) fn sdk_directories(package: &Package) -> BTreeSet<PathBuf> {
    let own = ["dependencies", "dev-dependencies"].into_iter().flat_map(|section| declarations(package, section));
    let paths = own.chain(workspace_declarations(package)).filter_map(|declaration| declaration.path());
    paths.filter(|path| path.ends_with(sdk::DIRECTORY)).collect()
}

/// A dependency's entry, in the manifest that spells it out.
pub(crate) struct Declaration<'a> {
    pub(crate) manifest: &'a Manifest,
    /// The keys that lead to the entry's table.
    pub(crate) section: Vec<&'a str>,
    pub(crate) key: &'a str,
    pub(crate) item: &'a Item,
    /// For an inherited entry, the member's features too.
    pub(crate) features: Vec<&'a str>,
    optional: bool,
}

impl<'a> Declaration<'a> {
    fn text(&self, key: &str) -> Option<&'a str> {
        self.item.get(key)?.as_str()
    }

    /// The crate's own name, whatever the entry calls it.
    pub(crate) fn name(&self) -> &'a str {
        self.text("package").unwrap_or(self.key)
    }

    pub(crate) fn path(&self) -> Option<PathBuf> {
        Some(self.manifest.resolve(self.text("path")?))
    }
}

/// The entries of `[section]` and of each `[target.*.section]`, with `workspace = true` followed.
pub(crate) fn declarations<'a>(package: &'a Package, section: &'a str) -> impl Iterator<Item = Declaration<'a>> {
    let for_targets = entries(package.manifest.get(&["target"])).map(move |(name, _)| vec!["target", name, section]);
    let sections = [vec![section]].into_iter().chain(for_targets);
    let declared = sections.flat_map(|section| declarations_in(&package.manifest, section));
    declared.map(|own| {
        if own.item.get("workspace").is_some()
            && let Some(inherited) = workspace_declarations(package).find(|shared| shared.key == own.key)
        {
            let features = [own.features, inherited.features].concat();
            return Declaration { optional: own.optional, features, ..inherited };
        }
        own
    })
}

/// The entries of `[workspace.dependencies]`.
pub(crate) fn workspace_declarations(package: &Package) -> impl Iterator<Item = Declaration<'_>> {
    declarations_in(package.workspace(), vec!["workspace", "dependencies"])
}

fn declarations_in<'a>(manifest: &'a Manifest, section: Vec<&'a str>) -> impl Iterator<Item = Declaration<'a>> {
    entries(manifest.get(&section)).map(move |(key, item)| {
        let optional = item.get("optional").and_then(Item::as_bool).unwrap_or(false);
        let features = item.get("features").and_then(Item::as_array).into_iter().flatten();
        let features = features.filter_map(Value::as_str).collect();
        Declaration { manifest, section: section.clone(), key, item, features, optional }
    })
}

fn read_lock(package: &Package) -> Option<DocumentMut> {
    fs::read_to_string(package.workspace_root().join("Cargo.lock")).ok()?.parse().ok()
}

fn is_locked_as(entry: &Table, name: &str, version: Option<&str>) -> bool {
    let has = |key, wanted| entry.get(key).and_then(Item::as_str) == Some(wanted);
    has("name", name) && version.is_none_or(|version| has("version", version))
}

pub(crate) fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}

/// The first package in the lock file that has this name and, if one is given, this version.
fn find_locked<'a>(lock: &'a DocumentMut, name: &str, version: Option<&str>) -> Option<&'a Table> {
    let packages = lock.get("package")?.as_array_of_tables()?;
    packages.iter().find(|package| is_locked_as(package, name, version))
}

/// A lock file lists a dependency as `name`, or as `name version` when it holds several packages of that name.
fn split_listed(listed: &str) -> (&str, Option<&str>) {
    let mut words = listed.split(' ');
    let name = words.next().unwrap_or_default();
    (name, words.next())
}

/// The direct dependencies that the lock file lists for `dependent`.
fn locked_dependencies(lock: &DocumentMut, dependent: &Dependency) -> Vec<Dependency> {
    let entry = find_locked(lock, &dependent.name, Some(&dependent.version));
    let Some(list) = entry.and_then(|entry| entry.get("dependencies")?.as_array()) else { return Vec::new() };
    let mut dependencies = Vec::new();
    for listed in list {
        let (name, version) = split_listed(listed.as_str().unwrap_or_default());
        if let Some(entry) = find_locked(lock, name, version)
            && let Some(version) = entry.get("version").and_then(Item::as_str)
        {
            dependencies.push(Dependency { name: name.to_owned(), version: version.to_owned() });
        }
    }
    dependencies
}

/// The version of `dependency` that the lock file gives to the local package `dependent`.
fn locked_version<'a>(lock: &'a DocumentMut, dependent: &str, dependency: &str) -> Option<&'a str> {
    let packages = lock.get("package")?.as_array_of_tables()?;
    let entry =
        packages.iter().find(|package| is_locked_as(package, dependent, None) && !package.contains_key("source"))?;
    let list = entry.get("dependencies")?.as_array()?;
    let mut listed = list.iter().filter_map(Value::as_str).map(split_listed);
    let (_, version) = listed.find(|(name, _)| *name == dependency)?;
    version.or_else(|| find_locked(lock, dependency, None)?.get("version")?.as_str())
}
