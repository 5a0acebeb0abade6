//! The results of file operations, in a form that a tape can hold.
//!
//! They are stored with postcard, so the order of their fields and variants is part of the tape's format.

use std::io;
use std::path::Path;

use cap_std::fs::{FileType, FileTypeExt, Metadata, MetadataExt};
use serde::{Deserialize, Serialize};
use wardian_grants::Denial;
use wasmtime_wasi::p2::bindings::clocks::wall_clock::Datetime;
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorStat, DescriptorType, ErrorCode, MetadataHashValue};

use super::NULL_DEVICE;

/// Why an operation on a file failed.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum FileError {
    /// An ordinary error, by its index in [`CODES`].
    Code(u8),
    Denied(DeniedPath),
}

/// A path that no grant covers.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum DeniedPath {
    Read(String),
    Write(String),
    Hidden(String),
    WriteHidden(String),
    /// The path is relative to the upload.
    NotUploaded(String),
}

/// The errors that a file can give, numbered alike on every system. The first stands for any unlisted error.
const CODES: [ErrorCode; 22] = {
    use ErrorCode::*;
    [
        Io,
        Access,
        BadDescriptor,
        Busy,
        CrossDevice,
        Exist,
        FileTooLarge,
        IllegalByteSequence,
        InsufficientSpace,
        Interrupted,
        Invalid,
        IsDirectory,
        Loop,
        NameTooLong,
        NoEntry,
        NotDirectory,
        NotEmpty,
        NotPermitted,
        Overflow,
        ReadOnly,
        TooManyLinks,
        Unsupported,
    ]
};

impl FileError {
    pub(crate) fn code(&self) -> ErrorCode {
        match self {
            Self::Code(index) => CODES.get(usize::from(*index)).copied().unwrap_or(ErrorCode::Io),
            Self::Denied(_) => ErrorCode::Access,
        }
    }
}

impl From<ErrorCode> for FileError {
    fn from(code: ErrorCode) -> Self {
        Self::Code(CODES.iter().position(|known| *known == code).unwrap_or(0) as u8)
    }
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        let code = match error.kind() {
            io::ErrorKind::CrossesDevices => ErrorCode::CrossDevice,
            io::ErrorKind::ReadOnlyFilesystem => ErrorCode::ReadOnly,
            _ => ErrorCode::from(error),
        };
        code.into()
    }
}

impl DeniedPath {
    pub(crate) fn denial(&self) -> Denial {
        match self {
            Self::Read(path) => Denial::read(path.as_ref()),
            Self::Write(path) => Denial::write(path.as_ref()),
            Self::Hidden(path) => Denial::hidden(path.as_ref()),
            Self::NotUploaded(path) => Denial::not_uploaded(path.as_ref()),
            // The entry to grant is the path itself, since a grant of its folder would leave it hidden.
            Self::WriteHidden(path) => Denial { entry: path.clone(), ..Denial::write(path.as_ref()) },
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FileKind {
    #[default]
    Directory,
    File,
    Symlink,
    Fifo,
    /// A device or a socket.
    Special,
}

impl From<FileType> for FileKind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_dir() => Self::Directory,
            _ if kind.is_file() => Self::File,
            _ if kind.is_symlink() => Self::Symlink,
            _ if kind.is_fifo() => Self::Fifo,
            _ => Self::Special,
        }
    }
}

impl From<FileKind> for DescriptorType {
    fn from(kind: FileKind) -> Self {
        match kind {
            FileKind::Directory => Self::Directory,
            FileKind::File => Self::RegularFile,
            FileKind::Symlink => Self::SymbolicLink,
            FileKind::Fifo => Self::Fifo,
            FileKind::Special => Self::Unknown,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Stat {
    pub kind: FileKind,
    links: u64,
    size: u64,
    /// The times of access, modification and status change, as seconds and nanoseconds.
    times: [(i64, i64); 3],
    /// Equal for two names of one file.
    pub identity: (u64, u64),
}

impl Stat {
    /// A stand-in for a directory above a grant. The guest learns only that it is a directory.
    pub(crate) fn ancestor(path: &Path) -> Self {
        Self { links: 1, identity: identity(path.as_os_str().as_encoded_bytes()), ..Self::default() }
    }

    /// A stand-in for `/dev/null`, whose real times would tell of other users of the machine.
    pub(crate) fn null_device() -> Self {
        Self { kind: FileKind::Special, ..Self::ancestor(Path::new(NULL_DEVICE)) }
    }

    pub(crate) fn hash(&self) -> MetadataHashValue {
        MetadataHashValue { lower: self.identity.0, upper: self.identity.1 }
    }
}

fn identity(bytes: &[u8]) -> (u64, u64) {
    let mut hash = [0; 16];
    blake3::Hasher::new().update(bytes).finalize_xof().fill(&mut hash);
    let hash = u128::from_le_bytes(hash);
    (hash as u64, (hash >> 64) as u64)
}

impl From<Metadata> for Stat {
    fn from(metadata: Metadata) -> Self {
        Self {
            kind: metadata.file_type().into(),
            links: metadata.nlink(),
            size: metadata.len(),
            times: [
                (metadata.atime(), metadata.atime_nsec()),
                (metadata.mtime(), metadata.mtime_nsec()),
                (metadata.ctime(), metadata.ctime_nsec()),
            ],
            identity: identity([metadata.dev().to_le_bytes(), metadata.ino().to_le_bytes()].as_flattened()),
        }
    }
}

impl From<Stat> for DescriptorStat {
    fn from(stat: Stat) -> Self {
        let [accessed, modified, changed] = stat.times.map(|(seconds, nanoseconds)| {
            Some(Datetime { seconds: seconds.try_into().ok()?, nanoseconds: nanoseconds.try_into().ok()? })
        });
        Self {
            type_: stat.kind.into(),
            link_count: stat.links,
            size: stat.size,
            data_access_timestamp: accessed,
            data_modification_timestamp: modified,
            status_change_timestamp: changed,
        }
    }
}
