//! The one check of all that is done on a guest's behalf.

use std::path::Path;

use url::Url;

use crate::{Denial, Destination, Grant, Grants};

/// One thing that a request would have the engine or the host do.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Permission {
    /// Open this path, as the guest wrote it, and all below it if it is a folder.
    Path(String),
    /// Open or fetch this location of an asset or an archive.
    Location(String),
    /// Send an HTTP request there.
    Http(Destination),
    /// Use what this entry of a grant names.
    Named(Grant, String),
}

impl Permission {
    /// A package's parameters may name any program for its plugin to start, so they are granted by their digest.
    pub fn parameters(package: &str, value: &[u8]) -> Self {
        let digest = blake3::hash(value).to_hex();
        Permission::Named(Grant::ProviderParameters, format!("{package}#{}", &digest[..32]))
    }
}

/// Decides what may be done for a guest. A run asks before it sends anything.
pub trait Authorizer: Send + Sync {
    fn check(&self, permission: &Permission) -> Result<(), Denial>;

    /// Called for each variable or file that the guest looked for without a denial. `entry` is the grant entry for it.
    fn probed(&self, _grant: Grant, _entry: &str) {}
}

impl Authorizer for Grants {
    fn check(&self, permission: &Permission) -> Result<(), Denial> {
        match permission {
            Permission::Path(path) => self.check_tree(Path::new(path)),
            Permission::Location(location) => self.check_location(location),
            Permission::Http(destination) => self.require_host(Grant::Http, destination),
            Permission::Named(grant, entry) => self.require(*grant, entry),
        }
    }
}

impl Grants {
    /// Checks an asset's or an archive's URL. The engine parses URLs by other rules than the `url` crate, so the parsed
    /// host or path is trusted only if the URL is spelled plainly.
    fn check_location(&self, location: &str) -> Result<(), Denial> {
        let is_plain = !location.contains(|c: char| c == '\\' || c.is_control()) && location.trim() == location;
        let url = if is_plain { Url::parse(location).ok() } else { None };
        let scheme = location.split(':').next().unwrap_or_default().trim();
        if !scheme.eq_ignore_ascii_case("file") {
            let without_credentials = url.filter(|url| url.username().is_empty() && url.password().is_none());
            return match without_credentials.as_ref().and_then(Destination::of) {
                Some(destination) => self.require_host(Grant::AssetHosts, &destination),
                // Any host could be behind a URL that is not plain.
                None => self.require(Grant::AssetHosts, "*"),
            };
        }
        // The system resolves `..` after symbolic links, and a URL's parser before them.
        let has_dot_dot = location.to_ascii_lowercase().replace("%2e", ".").contains("..");
        if let Some(url) = url
            && !has_dot_dot
            && location[scheme.len()..].starts_with(":/")
            && let Ok(path) = url.to_file_path()
        {
            return self.check_tree(&path);
        }
        let what = format!("have the engine open `{location}`, which is not a plain, absolute `file:` URL");
        Err(Denial { what, ..Denial::new(Grant::Read, location) })
    }
}
