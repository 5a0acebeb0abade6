//! The schemas of the packages that a package refers to, which the Pulumi CLI loads.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use wardian_proto::loader::{GetSchemaRequest, Parameterization};

/// Fetches packages' schemas, as the Pulumi CLI does for its language plugins.
pub trait SchemaLoader: Sync {
    /// The schema's JSON, or the reason why there is none.
    fn load(&self, request: GetSchemaRequest) -> Result<String, String>;
}

/// How to get a package's schema. An entry of a schema's `dependencies` has this form.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, expecting = "struct Source")]
pub(crate) struct SchemaSource {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    #[serde(rename = "downloadURL", skip_serializing_if = "Option::is_none")]
    download_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parameterization: Option<Parameters>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Parameters {
    name: String,
    version: String,
    /// Base64.
    value: Option<String>,
}

/// The key of a schema that says where the packages that it refers to come from.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct SchemaDependencies {
    dependencies: Option<Vec<SchemaSource>>,
}

impl SchemaDependencies {
    /// A package that `dependencies` does not list is served by the plugin of its own name.
    pub(crate) fn source_of(&self, name: &str, version: Option<&str>) -> SchemaSource {
        for source in self.dependencies.iter().flatten() {
            let (listed_name, listed_version) = match &source.parameterization {
                Some(package) => (&package.name, Some(package.version.as_str())),
                None => (&source.name, source.version.as_deref()),
            };
            if listed_name == name && (version.is_none() || listed_version == version) {
                return source.clone();
            }
        }
        SchemaSource { name: name.to_owned(), version: version.map(Into::into), ..SchemaSource::default() }
    }
}

/// Returns the schema's JSON, or the reason why there is none.
pub(crate) fn load(loader: &dyn SchemaLoader, source: &SchemaSource) -> Result<String, String> {
    let mut parameterization = None;
    if let Some(Parameters { name, version, value }) = source.parameterization.clone() {
        let value = BASE64_STANDARD
            .decode(value.unwrap_or_default())
            .map_err(|error| format!("its parameters are damaged: {error}"))?;
        parameterization = Some(Parameterization { name, version, value });
    }
    let request = GetSchemaRequest {
        package: source.name.clone(),
        version: source.version.clone().unwrap_or_default(),
        download_url: source.download_url.clone().unwrap_or_default(),
        parameterization,
    };
    loader.load(request)
}
