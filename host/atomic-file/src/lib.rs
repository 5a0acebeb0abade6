//! Replaces a file in one step, so that a reader sees the old contents or the new ones and never a part.
//!
//! The contents go to a temporary file, which is renamed over the destination, or removed if it is never committed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};

/// Who may read the new file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// Only its owner: the mode is 0600.
    Owner,
    /// Whoever could read the file that it replaces, or else whoever the umask allows.
    Usual,
    /// Whoever this mode lets, whatever the umask.
    Mode(u32),
}

/// A file that is being written, and that nobody sees until it is committed.
pub struct AtomicFile {
    file: File,
    /// Holds the temporary file. Both paths are relative to it.
    folder: Dir,
    temporary: String,
    destination: PathBuf,
}

/// Replaces the file at `path`, whose folder must exist. A crash of the machine may lose the new contents.
pub fn write(path: &Path, contents: &[u8], readers: Readers) -> io::Result<()> {
    let mut file = AtomicFile::create(path, readers)?;
    file.write_all(contents)?;
    file.commit()
}

impl AtomicFile {
    /// Starts a replacement for the file at `path`, whose folder must exist.
    pub fn create(path: &Path, readers: Readers) -> io::Result<Self> {
        let name = path.file_name().ok_or(io::ErrorKind::InvalidInput)?;
        let folder = Dir::open_ambient_dir(path.with_file_name("."), ambient_authority())?;
        Self::create_in(folder, Path::new(name), readers)
    }

    /// Starts a replacement for a file below `folder`. No link can lead the write out of that folder.
    pub fn create_in(folder: Dir, path: &Path, readers: Readers) -> io::Result<Self> {
        let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let temporary = format!(".wardian-{random:016x}");
        let mode = match readers {
            Readers::Owner | Readers::Mode(_) => 0o600,
            Readers::Usual => 0o666,
        };
        let file = folder.open_with(&temporary, OpenOptions::new().write(true).create_new(true).mode(mode))?;
        let created = Self { file, folder, temporary, destination: path.to_owned() };
        let permissions = match readers {
            Readers::Owner => None,
            Readers::Usual => created.old_permissions(),
            Readers::Mode(mode) => Some(Permissions::from_mode(mode)),
        };
        if let Some(permissions) = permissions {
            created.file.set_permissions(permissions)?;
        }
        Ok(created)
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        self.rename()
    }

    /// Puts the file in its place, and returns only when the disk has its contents and its name.
    pub fn commit_durably(self) -> io::Result<()> {
        self.file.sync_all()?;
        self.rename()?;
        self.folder.open(self.destination.with_file_name("."))?.sync_all()
    }

    fn rename(&self) -> io::Result<()> {
        self.folder.rename(&self.temporary, &self.folder, &self.destination)
    }

    fn old_permissions(&self) -> Option<Permissions> {
        let old = self.folder.metadata(&self.destination).ok()?;
        Some(old.permissions())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        // After a commit there is no such file.
        _ = self.folder.remove_file(&self.temporary);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn mode(path: &Path) -> u32 {
        path.metadata().unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn a_reader_sees_the_old_file_until_the_commit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("notes");
        write(&path, b"old", Readers::Usual).unwrap();

        let mut abandoned = AtomicFile::create(&path, Readers::Usual).unwrap();
        abandoned.write_all(b"half").unwrap();
        drop(abandoned);
        let mut file = AtomicFile::create(&path, Readers::Usual).unwrap();
        file.write_all(b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");

        file.commit_durably().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn keeps_the_old_mode_unless_the_file_is_private() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("notes");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o754)).unwrap();
        write(&path, b"new", Readers::Usual).unwrap();
        assert_eq!(mode(&path), 0o754);
        write(&path, b"secret", Readers::Owner).unwrap();
        assert_eq!(mode(&path), 0o600);
    }

    #[test]
    fn a_link_cannot_lead_out_of_the_folder() {
        let inside = tempfile::tempdir().unwrap();
        let outside = tempfile::tempdir().unwrap();
        symlink(outside.path(), inside.path().join("link")).unwrap();
        let folder = Dir::open_ambient_dir(inside.path(), ambient_authority()).unwrap();
        let file = AtomicFile::create_in(folder, Path::new("link/notes"), Readers::Usual).unwrap();
        assert!(file.commit().is_err());
        assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
    }
}
