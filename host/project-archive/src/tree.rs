//! The files of an archive, and the checks that make them safe to put on a disk.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Digest, MAX_FILE_BYTES, Manifest, ProgramKind};

pub(crate) const MAX_ENTRIES: usize = 250_000;
pub(crate) const MAX_TOTAL_BYTES: u64 = 2 << 30;

/// The most bytes that an archive's listings have together.
pub const MAX_LISTED_BYTES: u64 = 64 << 20;

/// Linux takes 4,096 bytes in a path, which must also hold the folder of the checkout.
const MAX_PATH_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 255;

/// One item of a listing, which is a JSON list. A folder comes before all that is in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry(pub String, pub EntryKind);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum EntryKind {
    Folder,
    File {
        content: Digest,
        length: u64,
        executable: bool,
    },
    /// A symbolic link, with the path in the archive of the file or the folder that it leads to.
    Link(String),
}

/// Each message is complete, and reads after "the project's archive".
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("is not as Wardian writes one: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("has version {0}, which this Wardian does not know; upgrade the service")]
    UnknownVersion(u32),
    #[error("has a digest that is not 64 hexadecimal digits in lower case")]
    NotADigest,
    #[error("has a content that is not gzip of the bytes with the digest {0}")]
    WrongContent(Digest),
    #[error("has the path {0:?}, which is absolute, is too long, or has `..`, `.` or an empty name")]
    BadPath(String),
    #[error("has {0:?} twice, or does not have its folder before it")]
    Misplaced(String),
    #[error("has the link {0:?}, which leads to no file or folder of the archive")]
    BadLink(String),
    #[error("names {0:?}, which it does not have")]
    Lacks(String),
    #[error("has more than {MAX_ENTRIES} files and folders; leave some out with a file `.wardianignore`")]
    TooManyFiles,
    #[error("has more than {} GiB; leave some files out with a file `.wardianignore`", MAX_TOTAL_BYTES >> 30)]
    TooLarge,
    #[error("has {0:?}, which is larger than {mib} MiB; leave it out with a file `.wardianignore`", mib = MAX_FILE_BYTES >> 20)]
    FileTooLarge(String),
    #[error("has too long a list of its files; leave some out with a file `.wardianignore`")]
    ListingsTooLarge,
}

/// An archive's entries, in order. None is outside the archive, is below a link, or links out of the archive.
#[derive(Debug)]
pub struct Tree(Vec<Entry>);

impl Tree {
    /// `listings` has the bytes of the manifest's listings, in order. It is read no further than its first fault.
    pub fn read(
        manifest: &Manifest,
        listings: impl IntoIterator<Item = Result<Vec<u8>, ArchiveError>>,
    ) -> Result<Self, ArchiveError> {
        let mut entries = Vec::new();
        let mut listed_bytes = 0;
        for listing in listings {
            let listing = listing?;
            listed_bytes += listing.len() as u64;
            if listed_bytes > MAX_LISTED_BYTES {
                return Err(ArchiveError::ListingsTooLarge);
            }
            entries.extend(serde_json::from_slice::<Vec<Entry>>(&listing)?);
            if entries.len() > MAX_ENTRIES {
                return Err(ArchiveError::TooManyFiles);
            }
        }
        Self::new(manifest, entries)
    }

    pub(crate) fn new(manifest: &Manifest, entries: Vec<Entry>) -> Result<Self, ArchiveError> {
        let mut kinds = HashMap::new();
        let mut total_bytes = 0;
        for Entry(path, kind) in &entries {
            check_path(path)?;
            let has_folder =
                path.rsplit_once('/').is_none_or(|(folder, _)| kinds.get(folder) == Some(&&EntryKind::Folder));
            if !has_folder || kinds.insert(path.as_str(), kind).is_some() {
                return Err(ArchiveError::Misplaced(path.clone()));
            }
            if let EntryKind::File { length, .. } = kind {
                if *length > MAX_FILE_BYTES {
                    return Err(ArchiveError::FileTooLarge(path.clone()));
                }
                total_bytes += length;
                if total_bytes > MAX_TOTAL_BYTES {
                    return Err(ArchiveError::TooLarge);
                }
            }
        }
        let is_real = |path: &str| matches!(kinds.get(path), Some(EntryKind::Folder | EntryKind::File { .. }));
        for Entry(path, kind) in &entries {
            if matches!(kind, EntryKind::Link(target) if !is_real(target)) {
                return Err(ArchiveError::BadLink(path.clone()));
            }
        }
        for path in manifest.withheld.iter().chain(&manifest.absent.files) {
            check_path(path)?;
        }
        let lacks = |path: &String| ArchiveError::Lacks(shortened(path));
        for folder in [&manifest.root, &manifest.entry, &manifest.source_root] {
            if kinds.get(folder.as_str()) != Some(&&EntryKind::Folder) {
                return Err(lacks(folder));
            }
        }
        if let ProgramKind::Interpreted { code, .. } = &manifest.program
            && let Some(path) = code.iter().find(|path| !is_real(path))
        {
            return Err(lacks(path));
        }
        Ok(Self(entries))
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// The content of each file, with the length that the listing gives it.
    pub fn files(&self) -> impl Iterator<Item = (&Digest, u64)> {
        self.0.iter().filter_map(|Entry(_, kind)| match kind {
            EntryKind::File { content, length, .. } => Some((content, *length)),
            _ => None,
        })
    }
}

fn check_path(path: &str) -> Result<(), ArchiveError> {
    let is_name = |name: &str| !matches!(name, "" | "." | "..") && name.len() <= MAX_NAME_BYTES && !name.contains('\0');
    if path.len() <= MAX_PATH_BYTES && path.split('/').all(is_name) {
        return Ok(());
    }
    Err(ArchiveError::BadPath(shortened(path)))
}

fn shortened(path: &str) -> String {
    path[..path.floor_char_boundary(MAX_PATH_BYTES)].to_owned()
}
