//! What a package depends on, from its manifests and its lock file.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use toml_edit::{DocumentMut, Item, Table};

use crate::manifest::{Manifest, Package};
use crate::sdk;

/// A crate that the program uses directly.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub name: String,
    /// The version in use, or before the first build the one asked for. Empty if neither is known.
    pub version: String,
}

pub(crate) fn direct(package: &Package) -> Vec<Dependency> {
    let lock = fs::read_to_string(package.workspace_root().join("Cargo.lock")).ok();
    let lock = lock.and_then(|text| text.parse::<DocumentMut>().ok());
    let sorted: BTreeSet<_> = declarations(package, "dependencies")
        .map(|declaration| {
            let name = declaration.text("package").unwrap_or(declaration.key);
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

/// The folders named `sdks/wardian` that cargo will look for when it loads the package's workspace.
pub(crate) fn sdk_directories(package: &Package) -> BTreeSet<PathBuf> {
    let own = ["dependencies", "dev-dependencies"].into_iter().flat_map(|section| declarations(package, section));
    let workspace = package.workspace();
    let shared = entries(workspace.get(&["workspace", "dependencies"]));
    own.chain(shared.map(|(key, item)| Declaration { key, item, manifest: workspace }))
        .filter_map(|declaration| declaration.path())
        .filter(|path| path.ends_with(sdk::DIRECTORY))
        .collect()
}

/// A dependency's entry, in the manifest that spells it out.
struct Declaration<'a> {
    key: &'a str,
    item: &'a Item,
    manifest: &'a Manifest,
}

impl<'a> Declaration<'a> {
    fn text(&self, key: &str) -> Option<&'a str> {
        self.item.get(key)?.as_str()
    }

    fn path(&self) -> Option<PathBuf> {
        Some(self.manifest.resolve(self.text("path")?))
    }
}

/// The entries of `[section]` and of each `[target.*.section]`, with `workspace = true` followed.
fn declarations<'a>(package: &'a Package, section: &'a str) -> impl Iterator<Item = Declaration<'a>> {
    let for_targets = entries(package.manifest.get(&["target"])).map(move |(_, target)| target.get(section));
    [package.manifest.get(&[section])].into_iter().chain(for_targets).flat_map(entries).map(|(key, item)| {
        let inherited = item.get("workspace").and(package.workspace().get(&["workspace", "dependencies", key]));
        match inherited {
            Some(item) => Declaration { key, item, manifest: package.workspace() },
            None => Declaration { key, item, manifest: &package.manifest },
        }
    })
}

fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}

/// A lock file lists a dependency as `name`, or as `name version` when it holds several of that name.
fn locked_version<'a>(lock: &'a DocumentMut, user: &str, dependency: &str) -> Option<&'a str> {
    let packages = lock.get("package")?.as_array_of_tables()?;
    let is_named = |package: &Table, name| package.get("name").and_then(Item::as_str) == Some(name);
    let user = packages.iter().find(|package| is_named(package, user) && !package.contains_key("source"))?;
    let mut entries = user.get("dependencies")?.as_array()?.iter().filter_map(|entry| entry.as_str());
    let entry = entries.find(|entry| entry.split(' ').next() == Some(dependency))?;
    entry.split(' ').nth(1).or_else(|| packages.iter().find(|it| is_named(it, dependency))?.get("version")?.as_str())
}
