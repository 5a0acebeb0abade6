//! Whether what cargo calls fresh was made from the sources as they are now.
//!
//! Cargo goes by the times of files, and in a shared target directory it takes two packages of one name and relative
//! path for one. So it may hand back an old program or another project's, and deploying that would delete resources.
//! A note for each product says what text it was made from, and a product that has no such note is made again.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use walkdir::{DirEntry, WalkDir};

use super::dep_info::{DepInfo, is_within, watched_by};
use super::target::Target;
use super::transcript::{Products, Script, Unit};
use crate::files;
use crate::manifest::MANIFEST;

/// One run of cargo.
pub(super) struct Audit<'a> {
    pub(super) target: &'a Target,
    pub(super) workspace_root: &'a Path,
    pub(super) started: SystemTime,
}

/// What has to go, for cargo to make it again.
#[derive(Default)]
pub(super) struct Stale<'a> {
    /// The files of libraries. To clean their packages would cost other projects their builds of the same names too.
    pub(super) libraries: Vec<&'a Path>,
    /// The ids of packages whose products cargo keeps in more than one place.
    pub(super) packages: BTreeSet<&'a str>,
}

/// What one product was made from.
#[derive(Default)]
struct Sources {
    /// As their list names them, and where they are.
    files: BTreeSet<(PathBuf, PathBuf)>,
    /// The package's folder, if the same text in another folder could give another product.
    folder: Option<PathBuf>,
}

impl Audit<'_> {
    /// Notes what this run has made, and gives what it has wrongly left as it was.
    pub(super) fn stale<'p>(&self, products: &'p Products) -> Stale<'p> {
        let mut stale = Stale::default();
        for unit in &products.units {
            let Some(product) = unit.filenames.first() else { continue };
            if self.is_sound(product, !unit.fresh, self.sources_of_crate(unit, products)) {
                continue;
            }
            if product.parent().is_some_and(|folder| folder.ends_with("deps")) {
                stale.libraries.extend(unit.filenames.iter().map(PathBuf::as_path));
            } else {
                stale.packages.insert(&unit.package_id);
            }
        }
        for script in &products.scripts {
            let Some(unit) = products.units.iter().find(|unit| unit.package_id == script.package_id) else { continue };
            let product = script.transcript();
            let has_run = product.metadata().and_then(|it| it.modified()).is_ok_and(|time| time >= self.started);
            if !self.is_sound(&product, has_run, self.sources_of_run(script, unit)) {
                stale.packages.insert(&script.package_id);
            }
        }
        stale
    }

    fn is_sound(&self, product: &Path, is_new: bool, sources: Option<Sources>) -> bool {
        if sources.as_ref().is_some_and(|sources| sources.files.is_empty() && sources.folder.is_none()) {
            return true;
        }
        let path = self.target.note_for(product);
        if !is_new {
            let noted = fs::read_to_string(path).ok();
            return noted.is_some() && noted == sources.and_then(|sources| sources.note(product));
        }
        // The product may have either text of a file that was edited during the build. With no note it is made again.
        let note = sources.and_then(|sources| sources.note(product).filter(|_| !sources.changed_since(self.started)));
        _ = match note {
            Some(note) => files::replace(&path, note.as_bytes()),
            None => fs::remove_file(path),
        };
        true
    }

    fn sources_of_crate(&self, unit: &Unit, products: &Products) -> Option<Sources> {
        let list = match products.component.as_ref().filter(|component| unit.filenames.contains(component)) {
            Some(component) => DepInfo::of_component(component)?,
            None => DepInfo::of(unit)?,
        };
        let folder = (list.knows_its_folder && unit.is_local()).then(|| unit.folder().to_owned());
        Some(Sources { files: self.expand(unit, self.workspace_root, list.files), folder })
    }

    fn sources_of_run(&self, script: &Script, unit: &Unit) -> Option<Sources> {
        let mut watched = watched_by(script)?;
        // Cargo then watches the whole package.
        if watched.is_empty() {
            watched.push(PathBuf::from("."));
        }
        let folder = unit.is_local().then(|| unit.folder().to_owned());
        Some(Sources { files: self.expand(unit, unit.folder(), watched), folder })
    }

    /// The files at and below these paths, but for those of a downloaded package, which never change.
    fn expand(&self, unit: &Unit, base: &Path, listed: Vec<PathBuf>) -> BTreeSet<(PathBuf, PathBuf)> {
        let mut files = BTreeSet::new();
        for name in listed {
            let path = base.join(&name);
            if self.target.holds(&path) || !unit.is_local() && is_within(&path, unit.folder()) {
                continue;
            }
            if !path.is_dir() {
                files.insert((name, path));
                continue;
            }
            let is_package = path.join(MANIFEST).exists();
            let is_source = |entry: &DirEntry| entry.depth() == 0 || !is_package || self.is_of_package(entry);
            let entries = WalkDir::new(&path).follow_links(true).into_iter().filter_entry(is_source).flatten();
            let paths = entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path);
            files.extend(paths.map(|path| (path.clone(), path)));
        }
        files
    }

    /// As cargo has it, a package's folder also holds what is not its own.
    fn is_of_package(&self, entry: &DirEntry) -> bool {
        let (path, name) = (entry.path(), entry.file_name().as_encoded_bytes());
        let is_apart = path.join(MANIFEST).exists() || path.join("CACHEDIR.TAG").exists();
        !(is_apart || name.starts_with(b".") || name == b"Cargo.lock" || self.target.holds(path))
    }
}

impl Sources {
    /// Says which product it is about, since cargo may since have been run by hand.
    fn note(&self, product: &Path) -> Option<String> {
        let mut digest = blake3::Hasher::new();
        digest.update(self.folder.clone().unwrap_or_default().as_os_str().as_encoded_bytes());
        for (name, path) in &self.files {
            digest.update(b"\0").update(name.as_os_str().as_encoded_bytes()).update(b"\0");
            // A build script may watch a file that does not exist.
            if let Ok(file) = File::open(path) {
                digest.update(blake3::Hasher::new().update_reader(file).ok()?.finalize().as_bytes());
            }
        }
        let product = product.metadata().ok()?;
        Some(format!("1 {} {}.{} {}\n", product.len(), product.mtime(), product.mtime_nsec(), digest.finalize()))
    }

    fn changed_since(&self, time: SystemTime) -> bool {
        let changed = |it: Metadata| UNIX_EPOCH + Duration::new(it.ctime() as u64, it.ctime_nsec() as u32);
        let file_and_link = |path: &PathBuf| [path.metadata(), path.symlink_metadata()];
        self.files.iter().flat_map(|(_, path)| file_and_link(path)).flatten().any(|it| changed(it) >= time)
    }
}
