//! Zips a folder for a guest, which may not write. The same files give the same bytes on any machine.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, File, PermissionsExt};
use ring::digest::{Context, SHA256, digest};
use wardian_grants::{Denial, is_hidden};
use wardian_run::host_call::{HostCallError, HostCallOutput, hex};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

/// The subfolder of the program's folder that holds the zip files. It has one subfolder for each zipped folder, with
/// that folder's latest zip file.
const OUTPUT: &str = ".wardian";

/// The most files and folders in one zipped folder. It also ends a loop of links.
const MAX_ENTRIES: usize = 250_000;

/// What each entry counts for besides its contents, so that empty files use up a run's allowance too.
const ENTRY_BYTES: u64 = 256;

/// Makes the zip files of one run.
pub struct Zipper {
    /// The program's folder. With `None` a file's path and digest are worked out, and nothing is written.
    destination: Option<PathBuf>,
    /// How many more bytes the run may have zipped.
    allowance: AtomicU64,
}

impl Zipper {
    pub fn new(destination: Option<PathBuf>, allowance: u64) -> Self {
        Self { destination, allowance: allowance.into() }
    }

    /// `folder` is the real path of what the guest calls `name`. The result's path is relative to the program's folder.
    pub fn zip(&self, name: &str, folder: &Path) -> Result<HostCallOutput, HostCallError> {
        let source = Dir::open_ambient_dir(folder, ambient_authority()).map_err(|error| unreadable(name, error))?;
        let files = self.list(&source, name, folder)?;
        let own_folder = format!("{OUTPUT}/{}", hex(&digest(&SHA256, name.as_bytes()).as_ref()[..8]));
        let zipped = match &self.destination {
            Some(destination) => save(&source, &files, destination, &own_folder),
            None => write_zip(&source, &files, io::sink()),
        };
        let sha256 = zipped.map_err(|error| HostCallError::Failed(format!("cannot zip `{name}`: {error}")))?;
        Ok(HostCallOutput::Zipped { path: format!("{own_folder}/{}", file_name(&sha256)), sha256 })
    }

    /// The paths of the files in `source`, sorted. No link may lead out of it.
    fn list(&self, source: &Dir, name: &str, folder: &Path) -> Result<Vec<String>, HostCallError> {
        let mut files = Vec::new();
        let mut pending = vec![String::new()];
        let mut entries = 0;
        while let Some(prefix) = pending.pop() {
            let failed = |path: &str, error| unreadable(&format!("{name}/{path}"), error);
            for entry in source.read_dir(format!("./{prefix}")).map_err(|error| failed(&prefix, error))? {
                let entry_name = entry.map_err(|error| failed(&prefix, error))?.file_name();
                let entry_name =
                    entry_name.to_str().ok_or_else(|| failed(&prefix, io::Error::other("a name is not UTF-8")))?;
                if entry_name == OUTPUT {
                    continue;
                }
                let path = format!("{prefix}{entry_name}");
                let real = source.canonicalize(&path).map_err(|error| failed(&path, error))?;
                if is_hidden(Path::new(&path)) || is_hidden(&real) {
                    return Err(HostCallError::Denied(Denial::hidden(&folder.join(real))));
                }
                entries += 1;
                if entries > MAX_ENTRIES {
                    return Err(HostCallError::Failed(format!("`{name}` has over {MAX_ENTRIES} files and folders")));
                }
                let metadata = source.metadata(&path).map_err(|error| failed(&path, error))?;
                self.charge(ENTRY_BYTES + if metadata.is_file() { metadata.len() } else { 0 })?;
                if metadata.is_dir() {
                    pending.push(path + "/");
                } else if metadata.is_file() {
                    files.push(path);
                }
            }
        }
        files.sort();
        Ok(files)
    }

    fn charge(&self, bytes: u64) -> Result<(), HostCallError> {
        match self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes)) {
            Ok(_) => Ok(()),
            Err(_) => Err(HostCallError::Failed("a run may zip no more bytes than its `limits.memory`".into())),
        }
    }
}

fn unreadable(path: &str, error: io::Error) -> HostCallError {
    HostCallError::Failed(format!("cannot read `{}`: {error}", path.trim_end_matches('/')))
}

fn file_name(sha256: &[u8]) -> String {
    format!("{}.zip", hex(&sha256[..16]))
}

/// Writes the zip file into `own_folder`, in place of any earlier one, and returns its SHA-256.
fn save(source: &Dir, files: &[String], destination: &Path, own_folder: &str) -> io::Result<Vec<u8>> {
    let destination = Dir::open_ambient_dir(destination, ambient_authority())?;
    destination.create_dir_all(own_folder)?;
    let mut only_new = cap_std::fs::OpenOptions::new();
    only_new.write(true).create_new(true);
    if let Ok(mut ignored) = destination.open_with(format!("{OUTPUT}/.gitignore"), &only_new) {
        ignored.write_all(b"*\n")?;
    }
    let folder = destination.open_dir(own_folder)?;
    let mut temporary = cap_tempfile::TempFile::new(&folder)?;
    let sha256 = write_zip(source, files, BufWriter::new(temporary.as_file_mut()))?;
    let name = file_name(&sha256);
    temporary.replace(&name)?;
    for entry in folder.entries()?.flatten() {
        if entry.file_name() != *name && Path::new(&entry.file_name()).extension().is_some_and(|it| it == "zip") {
            // Another stack's run may have removed it already.
            _ = entry.remove_file();
        }
    }
    Ok(sha256)
}

/// Returns the SHA-256 of what it wrote.
fn write_zip(source: &Dir, files: &[String], output: impl Write) -> io::Result<Vec<u8>> {
    let mut hashing = Hashing { output, sha256: Context::new(&SHA256) };
    let mut writer = ZipWriter::new_stream(&mut hashing);
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    let options = options.last_modified_time(DateTime::default());
    for path in files {
        let mut file: File = source.open(path)?;
        let is_executable = file.metadata()?.permissions().mode() & 0o100 != 0;
        writer.start_file(path, options.unix_permissions(if is_executable { 0o755 } else { 0o644 }))?;
        io::copy(&mut file, &mut writer)?;
    }
    writer.finish()?;
    hashing.flush()?;
    Ok(hashing.sha256.finish().as_ref().to_vec())
}

struct Hashing<W> {
    output: W,
    sha256: Context,
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.output.write(bytes)?;
        self.sha256.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
