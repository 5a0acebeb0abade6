//! A provider plugin that a program needs, and the JSON record that names one.

use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const FORMAT: u32 = 1;

/// A provider plugin, with the parameters that make it serve one package.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Plugin {
    pub name: String,
    pub version: Option<String>,
    /// Where to download the plugin from.
    pub server: Option<String>,
    pub parameterization: Option<Parameterization>,
    pub extension: Option<Parameterization>,
}

/// What a generated SDK says of its plugin: the key `pulumi` of a package.json, or a `pulumi-plugin.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PluginRecord {
    resource: bool,
    name: String,
    version: String,
    server: String,
    parameterization: Option<Parameterization>,
    extension_parameterization: Option<Parameterization>,
}

impl PluginRecord {
    /// The arguments are what the package itself implies, for a record that leaves its name or its version out.
    pub fn into_plugin(self, implied_name: Option<&str>, implied_version: Option<&str>) -> Option<Plugin> {
        if !self.resource {
            return None;
        }
        let name = if self.name.is_empty() { implied_name? } else { &self.name };
        let version = if self.version.is_empty() { implied_version? } else { &self.version };
        // An SDK that was never published has a placeholder for its version.
        let version = semver::Version::parse(version.trim_start_matches('v')).ok();
        Some(Plugin {
            name: name.to_owned(),
            version: version.map(|version| version.to_string()),
            server: Some(self.server).filter(|server| !server.is_empty()),
            parameterization: self.parameterization,
            extension: self.extension_parameterization,
        })
    }
}

/// The package that a plugin serves once it is given `value`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Parameterization {
    pub name: String,
    pub version: String,
    #[serde(default, serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub value: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PluginError {
    #[error("{} names a package in format {format}, which this Wardian cannot read; upgrade Wardian", path.display())]
    Newer { path: PathBuf, format: u32 },
    #[error("{} has a damaged record of a package: {cause}; run `pulumi install` and build again", path.display())]
    Damaged { path: PathBuf, cause: serde_json::Error },
}

impl Plugin {
    /// Reads a generated package's record of its plugin. An error names `path` as the record's source.
    pub fn from_record(record: &[u8], path: &Path) -> Result<Self, PluginError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let record = record.strip_prefix("\u{feff}".as_bytes()).unwrap_or(record);
        let damaged = |cause| PluginError::Damaged { path: path.to_owned(), cause };
        match serde_json::from_slice::<Versioned>(record).map_err(damaged)?.format {
            FORMAT => serde_json::from_slice(record).map_err(damaged),
            format => Err(PluginError::Newer { path: path.to_owned(), format }),
        }
    }
}

fn to_base64<S: Serializer>(value: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(value))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
}
