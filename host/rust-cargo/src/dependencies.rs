//! What a package depends on, from its manifests and its lock file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use toml_edit::{DocumentMut, Item, Table};
use wardian_project::Dependency;

use crate::manifest::{Manifest, Package};
use crate::sdk;

pub(crate) fn direct(package: &Package) -> Vec<Dependency> {
    let lock = read_lock(package);
    let sorted: BTreeSet<_> = declarations(package, "dependencies")
        .map(|declaration| {
            let name = declaration.name();
            let version = declaration
                .path()
                .and_then(|path| Some(Package::read(&path).ok()?.version()?.to_owned()))
                .or_else(|| Some(locked_version(lock.as_ref()?, &package.name, name)?.to_owned()))
                .or_else(|| Some(declaration.item.as_str().or(declaration.text("version"))?.to_owned()));
            Dependency { name: name.to_owned(), version: version.unwrap_or_default() }
        })
        .collect();
    sorted.into_iter().collect()
}

/// Those of [`direct`], and all that they depend on in turn, as far as manifests and the lock file tell.
pub(crate) fn transitive(package: &Package) -> Vec<Dependency> {
    let mut all = BTreeSet::from_iter(direct(package));
    let local = by_path(package).into_iter().filter_map(|found| Package::read(&found.directory).ok());
    all.extend(local.map(|it| Dependency { version: it.version().unwrap_or_default().to_owned(), name: it.name }));

    let lock = read_lock(package);
    let locked: Vec<_> = lock.iter().filter_map(|lock| lock.get("package")?.as_array_of_tables()).flatten().collect();
    let mut pending = Vec::from_iter(all.iter().cloned());
    while let Some(user) = pending.pop() {
        let entry = locked.iter().find(|it| is_locked_as(it, &user.name, Some(&user.version)));
        for listed in entry.and_then(|it| it.get("dependencies")?.as_array()).into_iter().flatten() {
            let mut words = listed.as_str().unwrap_or_default().split(' ');
            let (name, version) = (words.next().unwrap_or_default(), words.next());
            let entry = locked.iter().find(|it| is_locked_as(it, name, version));
            let Some(version) = entry.and_then(|it| it.get("version")?.as_str()) else { continue };
            let dependency = Dependency { name: name.to_owned(), version: version.to_owned() };
            if all.insert(dependency.clone()) {
                pending.push(dependency);
            }
        }
    }
    all.into_iter().collect()
}

/// A crate that a package reaches by `path`, directly or through others. Its folder may be absent.
pub(crate) struct Local {
    pub(crate) directory: PathBuf,
    /// Whether every way to it passes an optional dependency.
    pub(crate) optional: bool,
}

pub(crate) fn by_path(package: &Package) -> Vec<Local> {
    let steps = |package: &Package, optional: bool| -> Vec<Local> {
        let step = |it: Declaration<'_>| Some(Local { directory: it.path()?, optional: optional || it.optional });
        declarations(package, "dependencies").filter_map(step).collect()
    };
    let mut found = BTreeMap::new();
    let mut pending = steps(package, false);
    while let Some(Local { directory, optional }) = pending.pop() {
        if found.get(&directory).is_none_or(|was_optional| *was_optional && !optional) {
            pending.extend(Package::read(&directory).iter().flat_map(|next| steps(next, optional)));
            found.insert(directory, optional);
        }
    }
    found.into_iter().map(|(directory, optional)| Local { directory, optional }).collect()
}

/// The folders named `sdks/wardian` that cargo will look for when it loads the package's workspace.
pub(crate) fn sdk_directories(package: &Package) -> BTreeSet<PathBuf> {
    let own = ["dependencies", "dev-dependencies"].into_iter().flat_map(|section| declarations(package, section));
    let paths = own.chain(shared(package)).filter_map(|declaration| declaration.path());
    paths.filter(|path| path.ends_with(sdk::DIRECTORY)).collect()
}

/// A dependency's entry, in the manifest that spells it out.
pub(crate) struct Declaration<'a> {
    pub(crate) manifest: &'a Manifest,
    /// The keys that lead to the entry's table.
    pub(crate) section: Vec<&'a str>,
    pub(crate) key: &'a str,
    pub(crate) item: &'a Item,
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
    sections.flat_map(|section| listed(&package.manifest, section)).map(|own| {
        let inherited = own.item.get("workspace").and_then(|_| shared(package).find(|it| it.key == own.key));
        Declaration { optional: own.optional, ..inherited.unwrap_or(own) }
    })
}

/// The entries of `[workspace.dependencies]`.
pub(crate) fn shared(package: &Package) -> impl Iterator<Item = Declaration<'_>> {
    listed(package.workspace(), vec!["workspace", "dependencies"])
}

fn listed<'a>(manifest: &'a Manifest, section: Vec<&'a str>) -> impl Iterator<Item = Declaration<'a>> {
    entries(manifest.get(&section)).map(move |(key, item)| {
        let optional = item.get("optional").and_then(Item::as_bool).unwrap_or(false);
        Declaration { manifest, section: section.clone(), key, item, optional }
    })
}

fn read_lock(package: &Package) -> Option<DocumentMut> {
    fs::read_to_string(package.workspace_root().join("Cargo.lock")).ok()?.parse().ok()
}

fn is_locked_as(entry: &Table, name: &str, version: Option<&str>) -> bool {
    let has = |key, wanted| entry.get(key).and_then(Item::as_str) == Some(wanted);
    has("name", name) && version.is_none_or(|version| has("version", version))
}

fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}

/// A lock file lists a dependency as `name`, or as `name version` when it holds several of that name.
fn locked_version<'a>(lock: &'a DocumentMut, user: &str, dependency: &str) -> Option<&'a str> {
    let packages = lock.get("package")?.as_array_of_tables()?;
    let is_named = |package, name| is_locked_as(package, name, None);
    let user = packages.iter().find(|package| is_named(package, user) && !package.contains_key("source"))?;
    let mut entries = user.get("dependencies")?.as_array()?.iter().filter_map(|entry| entry.as_str());
    let entry = entries.find(|entry| entry.split(' ').next() == Some(dependency))?;
    entry.split(' ').nth(1).or_else(|| packages.iter().find(|it| is_named(it, dependency))?.get("version")?.as_str())
}
