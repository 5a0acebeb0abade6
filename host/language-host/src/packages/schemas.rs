//! The schemas of the packages that a package refers to, which the CLI loads for us.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use wardian_engine_grpc::grpc;
use wardian_proto::loader::{GetSchemaRequest, Parameterization};

use self::service::loader_client::LoaderClient;

mod service {
    include!(concat!(env!("OUT_DIR"), "/codegen.rs"));
}

/// How to get a package's schema. An entry of a schema's `dependencies` has this form.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Source {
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
pub(crate) struct Header {
    dependencies: Option<Vec<Source>>,
}

impl Header {
    /// A package that `dependencies` does not list is served by the plugin of its own name.
    pub(crate) fn source_of(&self, name: &str, version: Option<&str>) -> Source {
        let is_wanted = |source: &&Source| {
            let (listed_name, listed_version) = match &source.parameterization {
                Some(package) => (&package.name, Some(package.version.as_str())),
                None => (&source.name, source.version.as_deref()),
            };
            listed_name == name && (version.is_none() || listed_version == version)
        };
        let plain = || Source { name: name.to_owned(), version: version.map(Into::into), ..Source::default() };
        self.dependencies.iter().flatten().find(is_wanted).cloned().unwrap_or_else(plain)
    }
}

/// Asks the loader at `target`. The error says why there is no schema.
pub(crate) async fn load(target: &str, source: &Source) -> Result<String, String> {
    let parameterization = source.parameterization.clone().map(|Parameters { name, version, value }| {
        BASE64_STANDARD.decode(value.unwrap_or_default()).map(|value| Parameterization { name, version, value })
    });
    let request = GetSchemaRequest {
        package: source.name.clone(),
        version: source.version.clone().unwrap_or_default(),
        download_url: source.download_url.clone().unwrap_or_default(),
        parameterization: parameterization
            .transpose()
            .map_err(|error| format!("its parameters are damaged: {error}"))?,
    };
    fetch(target, request).await
}

pub(crate) async fn fetch(target: &str, request: GetSchemaRequest) -> Result<String, String> {
    if target.is_empty() {
        return Err("this command cannot load schemas; run `pulumi package add` on the file instead".into());
    }
    let channel = grpc::channel(target).map_err(|error| error.to_string())?;
    let mut loader = LoaderClient::new(channel).max_decoding_message_size(grpc::MAX_MESSAGE_BYTES);
    let response = loader.get_schema(request).await.map_err(|status| match status.message() {
        "" => status.code().description().to_lowercase(),
        message => message.to_owned(),
    })?;
    String::from_utf8(response.into_inner().schema).map_err(|error| error.to_string())
}
