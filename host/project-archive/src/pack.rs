//! Makes an archive of a project on this machine.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};
use wardian_project::input_file::InputError;
use wardian_project::{LanguageName, Plugin, Program, Project, ProjectFile, Shipment};

use crate::manifest::{ARCHIVE_FOLDER, VERSION};
use crate::selection::{Choice, Selection};
use crate::tree::{MAX_ENTRIES, MAX_TOTAL_BYTES};
use crate::{AbsentNames, ArchiveError, Digest, Entry, EntryKind, MAX_FILE_BYTES, Manifest, ProgramKind, Tree};

/// The archive's folder for the code whose place does not matter. No project's name starts with a dot.
const PACKAGES: &str = ".packages";

/// A listing ends at each path whose digest has this prefix, which is one path in 256. So a new file changes only its
/// own listing.
const LISTING_END: &str = "00";

pub enum ProgramSource<'a> {
    Built(&'a Program),
    Interpreted(LanguageName, Shipment),
}

/// An archive whose files are still where the project has them.
pub struct Packed {
    pub manifest: Vec<u8>,
    /// The files and folders of the project's own that stay behind, relative to it.
    pub left_behind: Vec<PathBuf>,
    files: HashMap<Digest, PathBuf>,
    listings: HashMap<Digest, Vec<u8>>,
}

/// Each message is complete.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("the name of {} is not UTF-8; rename it, or list it in a file `.wardianignore`", .0.display())]
    NotUnicode(PathBuf),
    #[error(
        "{} is a link to {}, which is outside the project; copy that in, or list the link in a file `.wardianignore`",
        link.display(),
        target.display()
    )]
    LinkOut { link: PathBuf, target: PathBuf },
    #[error("{} changed while the project was being uploaded; try again", .0.display())]
    Changed(PathBuf),
    #[error("cannot use {}: {problem}", path.display())]
    Pattern { path: PathBuf, problem: String },
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("the project's archive {0}")]
    Archive(#[from] ArchiveError),
}

/// Where the real paths are in the archive.
struct Layout {
    /// Each real folder or file, with its path in the archive. The longest real path that fits is the one that counts.
    places: Vec<(PathBuf, PathBuf)>,
}

struct Packer {
    layout: Layout,
    selection: Selection,
    root: PathBuf,
    /// By their paths in the archive. A folder sorts before all that is in it.
    entries: BTreeMap<OsString, EntryKind>,
    /// Each link's real path, and whether it is in a package.
    links: Vec<(PathBuf, bool)>,
    total_bytes: u64,
    /// The real path of each file that has yet to be read, and whether it is executable.
    unread: Vec<(PathBuf, bool)>,
    files: HashMap<Digest, PathBuf>,
    left_behind: Vec<PathBuf>,
    /// The paths in the archive of what is [`Choice::Withheld`].
    withheld: Vec<String>,
}

/// The files in `private` stay behind, whatever the project says.
pub fn pack(
    project: &Project,
    file: &ProjectFile,
    source: ProgramSource,
    plugins: Vec<Plugin>,
    private: &[PathBuf],
) -> Result<Packed, PackError> {
    let root = project.root_directory();
    let entry = project.program_directory();
    let shipment = match &source {
        ProgramSource::Built(program) => Shipment { source_root: real(&program.files.root)?, ..Shipment::default() },
        ProgramSource::Interpreted(_, shipment) => shipment.clone(),
    };
    let Shipment { source_root, beside, apart, mut skipped, settings } = shipment;
    let options = project.options();
    let outputs =
        options.report_dir.iter().chain(&options.answers_dir).chain(options.record.as_ref().map(|record| &record.dir));
    skipped.extend(outputs.chain(private).filter_map(|path| path.canonicalize().ok()));

    let near = [root, entry, &source_root].into_iter().chain(beside.iter().map(PathBuf::as_path));
    let mut packer = Packer {
        layout: Layout::new(file.name(), near, &apart),
        selection: Selection::new(root, skipped)?,
        root: root.to_owned(),
        entries: BTreeMap::new(),
        links: Vec::new(),
        total_bytes: 0,
        unread: Vec::new(),
        files: HashMap::new(),
        left_behind: Vec::new(),
        withheld: Vec::new(),
    };
    for top in [&root.to_owned()].into_iter().chain(&beside).chain(&apart) {
        packer.walk(top, apart.contains(top))?;
    }
    for folder in [entry, &source_root] {
        packer.add_with_folders(folder, EntryKind::Folder);
    }
    packer.read_files()?;
    packer.add_links()?;

    let program = match source {
        ProgramSource::Built(program) => {
            let path = &program.component;
            packer.count(path, &fs::metadata(path).map_err(unreadable(path))?)?;
            let (content, _) = read_content(path)?;
            packer.files.insert(content.clone(), path.clone());
            ProgramKind::Component { content, is_prebuilt: program.files.is_prebuilt }
        }
        ProgramSource::Interpreted(language, _) => ProgramKind::Interpreted {
            language: language.key().into(),
            code: beside.iter().chain(&apart).map(|path| packer.layout.text(path)).collect::<Result<_, _>>()?,
            settings: settings.into_iter().map(|(name, value)| (name, packer.layout.relocate(&value))).collect(),
        },
    };
    let absent = &options.permissions.absent;
    // A path that is not near the project has no place in the archive, and is a denial there.
    let absent_files = absent.files.iter().filter_map(|path| packer.layout.text(&wardian_grants::normalize(path)).ok());
    let manifest = Manifest {
        absent: AbsentNames { env: absent.env.clone(), files: absent_files.collect() },
        withheld: std::mem::take(&mut packer.withheld),
        wardian_project: VERSION,
        name: file.name().into(),
        plugins,
        root: packer.layout.text(root)?,
        entry: packer.layout.text(entry)?,
        source_root: packer.layout.text(&source_root)?,
        config: file.declarations().clone(),
        allow_incomplete: options.allow_incomplete,
        program,
        listings: Vec::new(),
    };
    packer.finish(manifest)
}

impl Packed {
    /// The bytes of one of the archive's contents. `None` if it has no such content.
    pub fn content(&self, digest: &Digest) -> Result<Option<Vec<u8>>, PackError> {
        let Some(path) = self.files.get(digest) else { return Ok(self.listings.get(digest).cloned()) };
        let bytes = fs::read(path).map_err(unreadable(path))?;
        if Digest::of(&bytes) == *digest { Ok(Some(bytes)) } else { Err(PackError::Changed(path.clone())) }
    }
}

impl Layout {
    /// The `near` paths keep their places relative to each other, in a folder with the project's name.
    fn new<'a>(name: &str, near: impl Iterator<Item = &'a Path>, apart: &[PathBuf]) -> Self {
        let base = near.reduce(|base, path| base.ancestors().find(|it| path.starts_with(it)).unwrap_or(base));
        let mut places = Vec::from_iter(base.map(|base| (base.to_owned(), PathBuf::from(name))));
        for (index, path) in apart.iter().enumerate() {
            let place = Path::new(PACKAGES).join(index.to_string()).join(path.file_name().unwrap_or_default());
            places.push((path.clone(), place));
        }
        Self { places }
    }

    fn place(&self, real: &Path) -> Option<PathBuf> {
        let fitting = self.places.iter().filter_map(|(top, place)| Some((real.strip_prefix(top).ok()?, place)));
        let (rest, place) = fitting.min_by_key(|(rest, _)| rest.as_os_str().len())?;
        Some(place.components().chain(rest.components()).collect())
    }

    fn text(&self, real: &Path) -> Result<String, PackError> {
        let place = self.place(real).and_then(|place| place.into_os_string().into_string().ok());
        place.ok_or_else(|| PackError::NotUnicode(real.to_owned()))
    }

    /// Rewrites the real paths in a setting, in which a NUL ends each entry of a list.
    fn relocate(&self, value: &str) -> String {
        let relocate = |entry: &str| match self.place(Path::new(entry)) {
            Some(place) => format!("{ARCHIVE_FOLDER}/{}", place.display()),
            None => entry.to_owned(),
        };
        Vec::from_iter(value.split('\0').map(relocate)).join("\0")
    }
}

impl Packer {
    fn walk(&mut self, top: &Path, is_package: bool) -> Result<(), PackError> {
        let mut walk = WalkDir::new(top).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|error| unreadable(error.path().unwrap_or(top))(error.into()))?;
            let path = entry.path();
            let is_in_package =
                is_package || path.strip_prefix(top.parent().unwrap_or(top)).is_ok_and(is_in_node_modules);
            let has_own_place = self.layout.places.iter().skip(1).any(|(real, _)| real == path);
            let choice = match entry.depth() {
                0 => Choice::Taken,
                _ if has_own_place => Choice::Omitted,
                _ => self.selection.choose(&entry, is_in_package),
            };
            if choice == Choice::Taken {
                self.add(&entry, is_in_package)?;
                continue;
            }
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            if choice == Choice::Withheld {
                self.withheld.extend(self.layout.text(path));
            }
            if !is_in_package && !has_own_place {
                self.left_behind.extend(path.strip_prefix(&self.root).ok().map(Path::to_owned));
            }
        }
        Ok(())
    }

    /// Skips a socket, a pipe or a device, which no program could deploy.
    fn add(&mut self, entry: &DirEntry, is_in_package: bool) -> Result<(), PackError> {
        let path = entry.path();
        self.layout.text(path)?;
        if entry.file_type().is_symlink() {
            self.links.push((path.to_owned(), is_in_package));
        } else if entry.file_type().is_dir() {
            self.add_with_folders(path, EntryKind::Folder);
        } else if entry.file_type().is_file() {
            let metadata = fs::metadata(path).map_err(unreadable(path))?;
            self.count(path, &metadata)?;
            self.unread.push((path.to_owned(), metadata.permissions().mode() & 0o100 != 0));
        }
        if self.entries.len() + self.unread.len() + self.links.len() > MAX_ENTRIES {
            return Err(ArchiveError::TooManyFiles.into());
        }
        Ok(())
    }

    /// Holds a file to the limits on size, before any file is read.
    fn count(&mut self, path: &Path, metadata: &fs::Metadata) -> Result<(), PackError> {
        self.total_bytes += metadata.len();
        if metadata.len() > MAX_FILE_BYTES {
            return Err(ArchiveError::FileTooLarge(path.display().to_string()).into());
        }
        if self.total_bytes > MAX_TOTAL_BYTES {
            return Err(ArchiveError::TooLarge.into());
        }
        Ok(())
    }

    /// Uses every core, since a project's packages have tens of thousands of files.
    fn read_files(&mut self) -> Result<(), PackError> {
        let unread = std::mem::take(&mut self.unread);
        let contents: Vec<_> = unread.par_iter().map(|(path, _)| read_content(path)).collect::<Result<_, _>>()?;
        for ((path, executable), (content, length)) in unread.into_iter().zip(contents) {
            self.add_with_folders(&path, EntryKind::File { content: content.clone(), length, executable });
            self.files.insert(content, path);
        }
        Ok(())
    }

    fn add_with_folders(&mut self, real: &Path, kind: EntryKind) {
        let Some(place) = self.layout.place(real) else { return };
        for folder in place.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty()) {
            if self.entries.insert(folder.into(), EntryKind::Folder).is_some() {
                break;
            }
        }
        self.entries.insert(place.into(), kind);
    }

    /// A link stays behind with its target, and so does one that leads nowhere. Packages have links to the system's
    /// files, which no program could read.
    fn add_links(&mut self) -> Result<(), PackError> {
        for (link, is_in_package) in std::mem::take(&mut self.links) {
            let Ok(target) = link.canonicalize() else { continue };
            if self.layout.place(&target).is_some_and(|place| self.entries.contains_key(place.as_os_str())) {
                self.add_with_folders(&link, EntryKind::Link(self.layout.text(&target)?));
            } else if !is_in_package && !target.starts_with(&self.root) {
                return Err(PackError::LinkOut { link, target });
            } else if !is_in_package {
                self.left_behind.extend(link.strip_prefix(&self.root).ok().map(Path::to_owned));
            }
        }
        Ok(())
    }

    fn finish(self, mut manifest: Manifest) -> Result<Packed, PackError> {
        let entries = self.entries.into_iter().map(|(path, kind)| Entry(path.to_string_lossy().into_owned(), kind));
        let tree = Tree::new(&manifest, entries.collect())?;
        let mut listings = HashMap::new();
        let ends_listing = |Entry(path, _): &Entry| Digest::of(path.as_bytes()).as_str().starts_with(LISTING_END);
        for entries in tree.entries().split_inclusive(ends_listing) {
            let listing = serde_json::to_vec(entries).map_err(ArchiveError::from)?;
            let digest = Digest::of(&listing);
            manifest.listings.push(digest.clone());
            listings.insert(digest, listing);
        }
        let manifest = serde_json::to_vec(&manifest).map_err(ArchiveError::from)?;
        Ok(Packed { manifest, left_behind: self.left_behind, files: self.files, listings })
    }
}

/// A file's digest and length.
fn read_content(path: &Path) -> Result<(Digest, u64), PackError> {
    let bytes = fs::read(path).map_err(unreadable(path))?;
    Ok((Digest::of(&bytes), bytes.len() as u64))
}

fn is_in_node_modules(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.iter().any(|name| name == "node_modules"))
}

fn real(path: &Path) -> Result<PathBuf, PackError> {
    path.canonicalize().map_err(unreadable(path))
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> PackError + use<> {
    let path = path.to_owned();
    |cause| PackError::Unreadable { path, cause }
}
