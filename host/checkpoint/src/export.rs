//! The resources in a file that `pulumi stack export` wrote. Keys that are not named here are ignored.

use serde::Deserialize;
use serde_json::{Map, Value as Json};

const KNOWN_VERSIONS: [u32; 2] = [3, 4];

pub struct ExportedStack {
    /// The stack's `encryptionsalt`, if it keeps its secrets under a passphrase.
    pub salt: Option<String>,
    pub resources: Vec<StoredResource>,
}

#[derive(Debug)]
pub enum ExportError {
    /// serde's message may quote a value of the file.
    Json(serde_json::Error),
    UnknownVersion(u32),
}

#[derive(Deserialize)]
#[serde(expecting = "struct Stored")]
pub struct StoredResource {
    pub urn: String,
    #[serde(rename = "type")]
    pub type_token: String,
    #[serde(flatten)]
    pub attributes: ResourceAttributes,
}

/// The keys that a stored resource may leave out. [`read_value`](crate::read_value) reads the values among them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceAttributes {
    pub custom: bool,
    pub id: String,
    pub parent: String,
    pub provider: String,
    pub inputs: Option<Map<String, Json>>,
    pub outputs: Option<Map<String, Json>>,
    pub protect: bool,
    pub retain_on_delete: bool,
    pub external: bool,
    /// The resource has been replaced, and waits to be deleted.
    pub delete: bool,
    pub init_errors: Vec<String>,
    pub replacement_trigger: Json,
}

#[derive(Deserialize)]
struct Export {
    version: u32,
    deployment: Deployment,
}

#[derive(Deserialize)]
struct Deployment {
    #[serde(default)]
    secrets_providers: Json,
    resources: Option<Vec<StoredResource>>,
}

impl ExportedStack {
    pub fn parse(text: &str) -> Result<Self, ExportError> {
        let Export { version, deployment } = serde_json::from_str(text).map_err(ExportError::Json)?;
        if !KNOWN_VERSIONS.contains(&version) {
            return Err(ExportError::UnknownVersion(version));
        }
        let salt = deployment.secrets_providers["state"]["salt"].as_str().map(str::to_owned);
        Ok(Self { salt, resources: deployment.resources.unwrap_or_default() })
    }
}
