//! What the disk answers, in a form that a tape can hold.

use std::io;
use std::path::Path;

use cap_std::fs::{FileType, FileTypeExt, Metadata, MetadataExt};
use serde::{Deserialize, Serialize};
use wardian_grants::Denial;
use wasmtime_wasi::p2::bindings::clocks::wall_clock::Datetime;
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorStat, DescriptorType, ErrorCode, MetadataHashValue};

/// Why an operation on a file failed.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Fault {
    /// An ordinary error, by its place in [`CODES`].
    Code(u8),
    Refused(Refusal),
}

/// A path that no grant covers.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Refusal {
    Read(String),
    Write(String),
    Hidden(String),
    WriteHidden(String),
}

/// The errors that a file can give, numbered alike on every system. The first stands for any other.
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

impl Fault {
    pub(crate) fn code(&self) -> ErrorCode {
        match self {
            Self::Code(place) => CODES.get(usize::from(*place)).copied().unwrap_or(ErrorCode::Io),
            Self::Refused(_) => ErrorCode::Access,
        }
    }
}

impl From<ErrorCode> for Fault {
    fn from(code: ErrorCode) -> Self {
        Self::Code(CODES.iter().position(|known| *known == code).unwrap_or(0) as u8)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::CrossesDevices => ErrorCode::CrossDevice,
            io::ErrorKind::ReadOnlyFilesystem => ErrorCode::ReadOnly,
            _ => ErrorCode::from(error),
        }
        .into()
    }
}

impl Refusal {
    pub(crate) fn denial(&self) -> Denial {
        match self {
            Self::Read(path) => Denial::read(path.as_ref()),
            Self::Write(path) => Denial::write(path.as_ref()),
            Self::Hidden(path) => Denial::hidden(path.as_ref()),
            // A grant of its folder would leave it hidden.
            Self::WriteHidden(path) => Denial { entry: path.clone(), ..Denial::write(path.as_ref()) },
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    #[default]
    Directory,
    File,
    Symlink,
    Fifo,
    /// A device or a socket.
    Special,
}

impl From<FileType> for Kind {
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

impl From<Kind> for DescriptorType {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Directory => Self::Directory,
            Kind::File => Self::RegularFile,
            Kind::Symlink => Self::SymbolicLink,
            Kind::Fifo => Self::Fifo,
            Kind::Special => Self::Unknown,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Stat {
    pub kind: Kind,
    links: u64,
    size: u64,
    /// Of access, modification and change, as seconds and nanoseconds.
    times: [(i64, i64); 3],
    /// Equal for two names of one file.
    pub identity: (u64, u64),
}

impl Stat {
    /// A directory on the way to a grant, of which the guest learns nothing more.
    pub(crate) fn passage(path: &Path) -> Self {
        Self { links: 1, identity: identity(path.as_os_str().as_encoded_bytes()), ..Self::default() }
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
    fn from(it: Metadata) -> Self {
        Self {
            kind: it.file_type().into(),
            links: it.nlink(),
            size: it.len(),
            times: [(it.atime(), it.atime_nsec()), (it.mtime(), it.mtime_nsec()), (it.ctime(), it.ctime_nsec())],
            identity: identity([it.dev().to_le_bytes(), it.ino().to_le_bytes()].as_flattened()),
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
