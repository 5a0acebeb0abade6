//! Puts an archive's files on a disk, as hard links to one copy of each content.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use walkdir::{DirEntryExt, WalkDir};
use wardian_atomic_file::Readers;

use crate::{Digest, Entry, EntryKind, Tree};

/// A folder with a file for each content. The same content is there twice if only one of its files is executable.
pub struct Objects(PathBuf);

impl Objects {
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self(folder))
    }

    /// The contents that the tree needs and the folder lacks, each with its length and whether it is executable.
    pub fn missing(&self, tree: &Tree) -> BTreeMap<(Digest, bool), u64> {
        let mut missing = BTreeMap::new();
        for Entry(_, kind) in tree.entries() {
            if let EntryKind::File { content, length, executable } = kind
                && !self.path(content, *executable).exists()
            {
                missing.insert((content.clone(), *executable), *length);
            }
        }
        missing
    }

    pub fn add(&self, content: &Digest, executable: bool, bytes: &[u8]) -> io::Result<()> {
        let mode = if executable { 0o755 } else { 0o644 };
        wardian_atomic_file::write(&self.path(content, executable), bytes, Readers::Mode(mode))
    }

    /// Removes the contents that no checkout has.
    pub fn prune(&self) -> io::Result<()> {
        for entry in self.0.read_dir()? {
            let entry = entry?;
            if entry.metadata()?.nlink() == 1 {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    fn path(&self, content: &Digest, executable: bool) -> PathBuf {
        self.0.join(format!("{content}{}", if executable { ".x" } else { "" }))
    }
}

/// Makes `folder` hold exactly the tree, and leaves alone what is right already. `objects` must lack nothing.
pub fn check_out(tree: &Tree, objects: &Objects, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut absent = HashMap::<_, _>::from_iter(tree.entries().iter().map(|entry| (Path::new(&entry.0), entry)));
    let mut walk = WalkDir::new(folder).min_depth(1).into_iter();
    while let Some(found) = walk.next() {
        let found = found?;
        let relative = found.path().strip_prefix(folder).map_err(io::Error::other)?;
        let is_right = match absent.get(relative) {
            Some(Entry(_, EntryKind::Folder)) => found.file_type().is_dir(),
            Some(Entry(_, EntryKind::File { content, executable, .. })) => {
                fs::metadata(objects.path(content, *executable))?.ino() == found.ino()
            }
            Some(Entry(path, EntryKind::Link(target))) => {
                fs::read_link(found.path()).is_ok_and(|found| found == link_text(path, target))
            }
            None => false,
        };
        if is_right {
            absent.remove(relative);
        } else if found.file_type().is_dir() {
            walk.skip_current_dir();
            fs::remove_dir_all(found.path())?;
        } else {
            fs::remove_file(found.path())?;
        }
    }
    for Entry(path, kind) in tree.entries().iter().filter(|entry| absent.contains_key(Path::new(&entry.0))) {
        let place = folder.join(path);
        match kind {
            EntryKind::Folder => fs::create_dir(place)?,
            EntryKind::Link(target) => symlink(link_text(path, target), place)?,
            EntryKind::File { content, executable, .. } => {
                let object = objects.path(content, *executable);
                match fs::hard_link(&object, &place) {
                    Err(error) if error.kind() == io::ErrorKind::TooManyLinks => _ = fs::copy(object, place)?,
                    linked => linked?,
                }
            }
        }
    }
    Ok(())
}

/// The shortest relative path from a link's folder to its target.
fn link_text(link: &str, target: &str) -> PathBuf {
    let folder = Vec::from_iter(Path::new(link).parent().into_iter().flatten());
    let target = Vec::from_iter(Path::new(target));
    let shared = folder.iter().zip(&target).take_while(|(one, other)| one == other).count();
    let up = std::iter::repeat_n("..".as_ref(), folder.len() - shared);
    let text = PathBuf::from_iter(up.chain(target[shared..].iter().copied()));
    if text.as_os_str().is_empty() { ".".into() } else { text }
}
