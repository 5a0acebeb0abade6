//! An archive's manifest: what the program is, and where its files are listed.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use wardian_project::Plugin;

use crate::{ArchiveError, Digest};

const MAX_MANIFEST_BYTES: usize = 1 << 20;

/// The version of the format, which covers the listings too.
pub(crate) const VERSION: u32 = 1;

/// In a setting, this stands for the folder that the archive is checked out in.
pub(crate) const ARCHIVE_FOLDER: &str = "${archive}";

/// Its paths are relative to the archive, with `/` between their names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Manifest {
    pub(crate) wardian_project: u32,
    /// The `name` in `Pulumi.yaml`.
    pub name: String,
    /// The folder of `Pulumi.yaml`.
    pub root: String,
    /// The folder in which the program starts.
    pub entry: String,
    /// The folder that the paths in the program's sites are relative to.
    pub source_root: String,
    /// The key `config` of `Pulumi.yaml`.
    pub config: Json,
    pub allow_incomplete: bool,
    pub program: ProgramKind,
    /// The plugins of the packages that the project has, whether or not it uses them.
    #[serde(default)]
    pub plugins: Vec<Plugin>,
    /// The paths that stayed behind although a program might read them. Looking for one is a denial.
    #[serde(default)]
    pub withheld: Vec<String>,
    #[serde(default)]
    pub absent: AbsentNames,
    pub listings: Vec<Digest>,
}

/// The runtime option `absent`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AbsentNames {
    pub env: Vec<String>,
    pub files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", rename_all_fields = "kebab-case")]
pub enum ProgramKind {
    Component {
        content: Digest,
        /// Whether it was built elsewhere, so that `source-root` is only a guess.
        is_prebuilt: bool,
    },
    /// The service has the runtime.
    Interpreted {
        language: String,
        /// The paths besides `root` that the program may read.
        code: Vec<String>,
        /// What the runtime reads through `interpreter.setting`.
        settings: BTreeMap<String, String>,
    },
}

impl Manifest {
    /// The paths in the result are checked only by [`Tree::read`](crate::Tree::read).
    pub fn parse(bytes: &[u8]) -> Result<Self, ArchiveError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "kebab-case")]
        struct Versioned {
            wardian_project: u32,
        }
        if bytes.len() > MAX_MANIFEST_BYTES {
            return Err(ArchiveError::ListingsTooLarge);
        }
        match serde_json::from_slice::<Versioned>(bytes)?.wardian_project {
            VERSION => Ok(serde_json::from_slice(bytes)?),
            other => Err(ArchiveError::UnknownVersion(other)),
        }
    }

    /// The runtime's settings, for an archive that is checked out in `folder`.
    pub fn settings_in(&self, folder: &Path) -> BTreeMap<String, String> {
        let ProgramKind::Interpreted { settings, .. } = &self.program else { return BTreeMap::new() };
        let folder = folder.to_string_lossy();
        settings.iter().map(|(name, value)| (name.clone(), value.replace(ARCHIVE_FOLDER, &folder))).collect()
    }
}
