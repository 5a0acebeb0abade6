//! Packages: which plugin, at which version and with which parameters, serves a resource.

use serde::{Serialize, Serializer};

use super::{Draft, InputLabels};
use crate::data::{ByteString, Data, Properties, serialize_data};
use crate::executor::Site;
use crate::object;

/// A provider's package. Pass it as the option [`package`](crate::Options::package).
///
/// A parameterized package, such as a Terraform provider behind the bridge, must be declared in this way:
///
/// ```no_run
/// # use wardian::prelude::*;
/// # let parameters = Vec::new();
/// let tls = Package::new("terraform-provider").version("1.0.0").parameterized("tls", "4.3.0", parameters).register();
/// let key = Resource::custom("tls:index/privateKey:PrivateKey", "key")
///     .input("algorithm", "ED25519")
///     .options(|o| o.package(&tls))
///     .create();
/// ```
#[derive(Clone, Debug)]
pub struct Package(u32);

/// A builder for a [`Package`]. Finish with [`register`](Self::register).
#[must_use = "finish it with `.register()`: a package that is declared and dropped fails the run"]
pub struct PackageBuilder {
    draft: Draft,
    details: Properties,
}

impl Package {
    /// Declares a package by the name of its plugin.
    #[track_caller]
    #[allow(clippy::new_ret_no_self)]
    pub fn new(plugin: &str) -> PackageBuilder {
        Self::declare(plugin, Site::caller())
    }

    pub(crate) fn declare(plugin: &str, site: Site) -> PackageBuilder {
        let draft = Draft::skippable(site, |host, origin| host.declare_package(plugin, origin));
        PackageBuilder { draft, details: Properties::new() }
    }
}

impl Serialize for Package {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_data(Data::Entity(self.0), serializer)
    }
}

impl PackageBuilder {
    /// Sets the plugin's version.
    pub fn version(self, version: &str) -> Self {
        self.with("version", version)
    }

    /// Sets the URL from which the engine downloads the plugin, if the plugin is not installed.
    pub fn plugin_download_url(self, url: &str) -> Self {
        self.with("pluginDownloadURL", url)
    }

    /// Sets the SHA-256 checksum that the plugin's download must have on a platform, such as `linux-amd64`.
    pub fn plugin_checksum(mut self, platform: &str, sha256: impl Into<Vec<u8>>) -> Self {
        if let Some(checksums) = self.details.map_mut("pluginChecksums") {
            checksums.set(platform, ByteString(sha256.into()));
        }
        self
    }

    /// Makes the plugin serve another package instead of its own. `pulumi package get-schema` shows the parameters.
    pub fn parameterized(self, name: &str, version: &str, parameters: impl Into<Vec<u8>>) -> Self {
        self.with("parameterization", parameterization(name, version, parameters.into()))
    }

    /// Makes the plugin serve another package in addition to its own.
    pub fn extended(self, name: &str, version: &str, parameters: impl Into<Vec<u8>>) -> Self {
        self.with("extension", parameterization(name, version, parameters.into()))
    }

    /// Finishes the declaration, without waiting.
    pub fn register(self) -> Package {
        let package = Package(self.draft.id);
        self.draft.submit(Data::Map(self.details), Properties::new(), InputLabels::ByKey);
        package
    }

    fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.set(key, value);
        self
    }
}

fn parameterization(name: &str, version: &str, parameters: Vec<u8>) -> Properties {
    object! { "name" => name, "version" => version, "value" => ByteString(parameters) }
}
