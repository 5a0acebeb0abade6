//! The files that a confined tree sees.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Programs, libraries, and what they need to look up names and check certificates. The rest of `/etc` has keys in it.
const SYSTEM: [&str; 20] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/etc/alternatives",
    "/etc/ca-certificates",
    "/etc/group",
    "/etc/hosts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/resolv.conf",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
];

/// Each file or folder has the same path inside as outside. A path that does not exist is left out.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct JailView {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Folders that can be listed. Only the entries that are in `read` or `write` can be opened.
    pub list: Vec<PathBuf>,
    /// The tree's own folder for temporary files, which is in one of `write`.
    pub temporary: PathBuf,
    /// Whether the tree shares the machine's network.
    pub networked: bool,
}

impl JailView {
    /// What every tree sees.
    pub fn system() -> impl Iterator<Item = PathBuf> {
        SYSTEM.iter().map(PathBuf::from)
    }

    /// Whether showing one of these paths would show some of the other.
    pub fn overlap(one: &Path, other: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let one = real(one);
        let other = real(other);
        one.starts_with(&other) || other.starts_with(&one)
    }
}
