//! The provider plugins that a program needs, as its generated crates record them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use wasmparser::{Parser, Payload};

use crate::dependencies;
use crate::manifest::Package;

/// The file at the root of a generated crate.
pub(crate) const RECORD: &str = "wardian-package.json";

/// The custom section that holds one record a line, for each generated crate in a component.
const SECTION: &str = "wardian-packages";

const FORMAT: u32 = 1;

/// A provider plugin, and how it is made to serve one package.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Plugin {
    pub name: String,
    pub version: Option<String>,
    /// Where to download it from.
    pub server: Option<String>,
    pub parameterization: Option<Parameterization>,
    pub extension: Option<Parameterization>,
}

/// The package that a plugin serves once it is given `value`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Parameterization {
    pub name: String,
    pub version: String,
    #[serde(default, deserialize_with = "from_base64")]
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

/// Those of the crates that the package reaches by path. A crate that is absent is for the build to report.
pub(crate) fn of_package(package: &Package) -> Result<BTreeSet<Plugin>, PluginError> {
    let crates = dependencies::by_path(package).into_iter().filter(|found| !found.optional);
    let records = crates.map(|found| found.directory.join(RECORD));
    records.filter_map(|path| Some(parse(&fs::read(&path).ok()?, &path))).collect()
}

/// Those that a component carries. A file that is absent or no component is for the run to report.
pub(crate) fn of_component(path: &Path) -> Result<BTreeSet<Plugin>, PluginError> {
    let bytes = fs::read(path).unwrap_or_default();
    let sections = Parser::new(0).parse_all(&bytes).map_while(Result::ok).filter_map(|payload| match payload {
        Payload::CustomSection(section) if section.name() == SECTION => Some(section.data()),
        _ => None,
    });
    let lines = sections.flat_map(|section| section.split(|byte| *byte == b'\n'));
    lines.filter(|line| !line.trim_ascii().is_empty()).map(|line| parse(line, path)).collect()
}

/// Whether both folders hold a crate that was generated for the same package.
pub(crate) fn are_same(one: &Path, other: &Path) -> bool {
    let read = |directory: &Path| parse(&fs::read(directory.join(RECORD)).ok()?, directory).ok();
    read(one).is_some_and(|plugin| Some(plugin) == read(other))
}

fn parse(record: &[u8], path: &Path) -> Result<Plugin, PluginError> {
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

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
}
